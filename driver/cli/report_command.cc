#include "driver/cli/commands.h"
#include "driver/cli/run_display.h"
#include "driver/cli/table.h"
#include "driver/json.h"
#include "driver/report.h"

namespace qlathe::driver::cli {

void report_command(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const std::filesystem::path& page = arguments.destination.path;
  if (page.empty()) throw InputError("the page needs a name", "write, for example, -o report.html");
  std::vector<std::string> notes;
  {
    RunDisplay display(err);
    notes = write_report(arguments.source(arguments.file), arguments.settings,
                         {page, !arguments.no_run, !arguments.no_layout, arguments.estimate,
                          [&](const frontend::Progress& progress) { display.show(progress); },
                          arguments.run_seconds.value_or(kReportSeconds)});
  }
  if (arguments.json) out << dump({{"files", Json::array({page.string()})}, {"notes", notes}});
  print_notes(notes, err);
}

}  // namespace qlathe::driver::cli
