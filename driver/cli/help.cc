#include "driver/cli/help.h"

#include <fmt/core.h>

#include "driver/describe.h"

namespace qlathe::driver::cli {
namespace {

std::string flag_table(const CommandHelp& command, bool shared) {
  std::vector<std::vector<std::string>> rows{{"Argument", "Meaning"}};
  for (const FlagHelp& flag : command.flags) {
    if (flag.shared != shared) continue;
    rows.push_back({fmt::format("`{}{}{}`", flag.name, flag.value.empty() ? "" : " ", flag.value),
                    flag.summary});
  }
  return markdown_table(rows);
}

std::string describe_commands(const std::vector<CommandHelp>& commands) {
  std::string text = "## Shared flags\n\nEvery command that reads a FILE takes these.\n\n" +
                     flag_table(commands.front(), true);
  for (const CommandHelp& command : commands) {
    text += fmt::format("\n## `{}`\n\n{}.\n\n{}", command.name, command.summary,
                        flag_table(command, false));
  }
  return text;
}

}  // namespace

std::string describe(std::span<const std::string> topics,
                     const std::vector<CommandHelp>& commands) {
  if (topics.size() == 1 && topics.front() == "commands") return describe_commands(commands);
  if (topics.size() == 1 && topics.front() == "passes") return describe_passes();
  return describe_functions(topics);
}

}  // namespace qlathe::driver::cli
