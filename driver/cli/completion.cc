#include "driver/cli/completion.h"

#include <fmt/format.h>

namespace qlathe::driver::cli {
namespace {

std::vector<std::string> flag_names(const CommandHelp& command) {
  std::vector<std::string> names;
  for (const FlagHelp& flag : command.flags) {
    if (flag.name.starts_with('-')) names.push_back(flag.name);
  }
  return names;
}

std::string fish_script(const std::vector<CommandHelp>& commands) {
  std::string script;
  for (const CommandHelp& command : commands) {
    const std::string& name = command.name;
    script += fmt::format("complete -c qlathe -f -n __fish_use_subcommand -a {}\n", name);
    script += fmt::format("complete -c qlathe -n '__fish_seen_subcommand_from {}'", name);
    for (const std::string& flag : flag_names(command)) {
      script += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    }
    script += '\n';
  }
  return script;
}

std::string bash_script(const std::vector<CommandHelp>& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name);
    cases += fmt::format("      {}) choices='{}' ;;\n", command.name,
                         fmt::join(flag_names(command), " "));
  }
  return fmt::format(R"(_qlathe() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=
  if ((COMP_CWORD == 1)); then
    choices='{}'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _qlathe qlathe
)",
                     fmt::join(names, " "), cases);
}

}  // namespace

std::string completion_script(std::string_view shell, const std::vector<CommandHelp>& commands) {
  if (shell == "fish") return fish_script(commands);
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
         bash_script(commands);
}

}  // namespace qlathe::driver::cli
