#pragma once

#include <span>
#include <string>
#include <vector>

namespace qlathe::driver::cli {

/// A flag or a positional argument.
struct FlagHelp {
  std::string name;   ///< A flag's has its dashes.
  std::string value;  ///< What follows a flag, if anything.
  std::string summary;
  bool shared = false;
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::vector<FlagHelp> flags;
};

/// What `qlathe describe` prints. Throws InputError for an unknown topic.
std::string describe(std::span<const std::string> topics, const std::vector<CommandHelp>& commands);

}  // namespace qlathe::driver::cli
