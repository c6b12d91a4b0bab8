#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace qlathe::fuzz {

/// One reader, with the properties that its results must have.
struct Target {
  std::string_view name;
  void (*read)(const std::string& bytes);
  std::vector<std::string> (*seeds)();
};

const std::vector<Target>& targets();
/// Throws std::invalid_argument if there is none.
const Target& find_target(std::string_view name);

enum class Verdict { Accepted, Refused, Interrupted };

/// Refused means an Error with a message. A job that runs long is interrupted, as by Ctrl-C. Any
/// exception that leaves this function is a finding.
Verdict check(const Target& target, const std::string& bytes);

/// More seeds for the IR, which take seconds to make: the goals of the programs that seed .qla.
std::vector<std::string> goal_seeds();

}  // namespace qlathe::fuzz
