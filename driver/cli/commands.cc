#include "driver/cli/commands.h"

#include <fmt/core.h>

#include "driver/cli/print_counts.h"
#include "driver/cli/print_results.h"
#include "driver/cli/progress.h"
#include "driver/cli/run_display.h"
#include "driver/cli/saved_outputs.h"
#include "driver/cli/table.h"
#include "driver/estimate.h"
#include "driver/json.h"
#include "driver/verify_layout.h"
#include "ir/text/print.h"

namespace qlathe::driver::cli {
namespace {

Job load_file(const Arguments& arguments) {
  return load(arguments.source(arguments.file), arguments.settings);
}

Settings tuned(const Job& job, const Arguments& arguments) {
  if (!arguments.estimate.hardware) return arguments.settings;
  return settings_for_hardware(merge_repeats(job), arguments.settings, arguments.estimate);
}

template <class Report>
void print(const Report& report, const Arguments& arguments, std::ostream& out) {
  if (arguments.json) {
    out << dump(to_json(report));
  } else {
    print_results(report, out);
  }
}

RunReport run_showing_progress(const Source& program, const Arguments& arguments,
                               std::ostream& err) {
  RunDisplay display(err);
  const auto show = [&](const frontend::Progress& progress) { display.show(progress); };
  return run_program(program, arguments.settings, {arguments.checkpoint, show});
}

}  // namespace

Source Arguments::source(const std::filesystem::path& path) const {
  const auto given = caller.texts.find(path);
  return given == caller.texts.end() ? read_source(path) : source_of(path, given->second);
}

void compile_command(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Job job = load_file(arguments);
  if (const auto& hardware = arguments.estimate.hardware) job.files_read.emplace_back(*hardware);
  const std::vector<std::filesystem::path> files =
      compile(job, tuned(job, arguments), arguments.destination, out);
  if (arguments.json && !files.empty()) out << dump({{"files", files}, {"notes", job.notes}});
  print_notes(job.notes, err);
}

void count_command(const Arguments& arguments, std::ostream& out, std::ostream& /*err*/) {
  const Job job = load_file(arguments);
  const CountReport report = count(merge_repeats(job), tuned(job, arguments), arguments.per_pass);
  if (arguments.json) {
    out << dump(to_json(report));
  } else {
    print_counts(report, out);
  }
}

void opt_command(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const Job job = load_file(arguments);
  ir::Module module = only_circuit(job).module;
  run_passes(module, arguments.passes, arguments.settings.options);
  ir::print(module, out);
  print_notes(job.notes, err);
}

void verify_command(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const bool has_other = !arguments.other_file.empty();
  const Source source = arguments.source(arguments.file);
  if (has_other && source.language == Language::Qasm) {
    return compare_circuits_command(source, arguments, out, err);
  }
  const Job job = load(source, arguments.settings);
  if (has_other && job.circuits.size() == 1 && !ir::goal_operand(job.circuits[0].module.goal)) {
    return compare_circuits_command(source, arguments, out, err);
  }
  runtime::EquivalenceOptions comparison = arguments.comparison;
  comparison.memory_limit = arguments.simulation.options.memory_limit;
  VerifyReport report = with_progress(err, [&] {
    return has_other
               ? verify_against(job, arguments.source(arguments.other_file), arguments.settings)
               : verify_passes(merge_repeats(job), tuned(job, arguments), comparison);
  });
  if (arguments.estimate.hardware) {
    verify_layout(merge_repeats(job), arguments.settings, arguments.estimate, report);
  }
  print(report, arguments, out);
  for (const Check& check : report.checks) {
    if (check.verdict == Verdict::Passed) continue;
    throw CheckFailure(fmt::format("'{}' {} at '{}': {}", check.circuit,
                                   check.verdict == Verdict::Failed ? "fails" : "is undecided",
                                   check.stage, check.cause));
  }
}

void run_command(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const Settings& settings = arguments.settings;
  const Source source = arguments.source(arguments.file);
  if (source.language == Language::Qla) {
    SavedOutputs saved(arguments.saved);
    const RunReport report = run_showing_progress(source, arguments, err);
    print(report, arguments, out);
    return saved.write(report);
  }
  if (!arguments.saved.empty())
    throw InputError("a circuit file has no string to save", "leave --save out");
  if (!arguments.checkpoint.empty()) {
    throw InputError("a circuit file has no training to save", "leave --checkpoint out");
  }
  ir::Module module = with_gates(read_circuit(source, settings), settings);
  if (is_algorithm(module) && !arguments.simulation.state) {
    return print(with_progress(err, [&] { return run_algorithm(module, settings); }), arguments,
                 out);
  }
  run_circuit_command(std::move(module), arguments, out, err);
}

}  // namespace qlathe::driver::cli
