#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/cli/help.h"

namespace qlathe::driver::cli {

/// A script for "bash", "zsh" or "fish" that completes commands, flags and the names of files.
std::string completion_script(std::string_view shell, const std::vector<CommandHelp>& commands);

}  // namespace qlathe::driver::cli
