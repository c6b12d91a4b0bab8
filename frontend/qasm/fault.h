#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "support/error.h"

namespace qlathe::frontend::qasm {

/// An error whose place is still a pointer into the text. Finding the line takes a pass over the
/// file, and the evaluator catches some faults to try another way.
class Fault : public InputError {
 public:
  enum class Reason : std::uint8_t { Invalid, NotConstant, RepeatedQubit, NeedsEntry };

  Fault(const std::string& cause, std::string remedy, std::string_view place = {},
        Reason why = Reason::Invalid)
      : InputError(cause, std::move(remedy)), at(place.data()), reason(why) {}

  const char* at;
  Reason reason;
};

/// Runs `work`, and blames `at` for a fault that has no more exact place.
template <class Work>
decltype(auto) blaming(std::string_view at, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (Fault& fault) {
    if (!fault.at) fault.at = at.data();
    throw;
  }
}

/// "1 qubit", "2 qubits".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Gives a variable a value until the end of the C++ scope.
template <class Held>
class Temporarily {
 public:
  Temporarily(Held& variable, Held value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~Temporarily() { variable_ = std::move(saved_); }
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;

 private:
  Held& variable_;
  Held saved_;
};

}  // namespace qlathe::frontend::qasm
