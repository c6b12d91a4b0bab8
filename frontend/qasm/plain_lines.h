#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "frontend/qasm/ast.h"
#include "frontend/qasm/source.h"

namespace qlathe::frontend::qasm {

/// `name`, `name[index]` or `$index`.
struct PlainOperand {
  static constexpr std::uint32_t kWhole = std::numeric_limits<std::uint32_t>::max();
  std::string_view name;
  std::uint32_t index = kWhole;
};

/// The kind of statement that large files are made of: a gate or a reset, whose angles are sums and
/// products of numbers and pi, or in version 2 any constants. At the top level it may also measure,
/// or have a condition on bits.
struct PlainLine {
  struct Condition {
    PlainOperand bits;
    std::optional<std::uint64_t> value;  ///< What they must equal. With none, they must not be 0.
  };

  std::optional<Condition> condition;
  std::string_view name;
  std::vector<double> angles;
  std::vector<PlainOperand> qubits;
  std::optional<PlainOperand> outcome;  ///< Set if the line measures.
};

enum class Level : std::uint8_t { Top, Block };

/// Reads the statement at `at` into `line`, and returns the start of the next one. Returns null if
/// it is anything but plain, and then the grammar decides what it means.
const char* scan_plain_line(const char* at, Version version, Level level, PlainLine& line);

/// The same for the statements that open a file: the version, an include or a bare register. A file
/// of only these and plain lines never starts the grammar, which takes milliseconds.
const char* scan_opening_line(const char* at, Version version, Statement& statement);

/// Visits each line of a text that holds only the plain lines of a block.
template <class Visit>
void for_each_plain_line(std::string_view text, Version version, Visit visit) {
  PlainLine line;
  for (const char* at = text.data(); at < text.data() + text.size();) {
    at = scan_plain_line(at, version, Level::Block, line);
    blaming(line.name, [&] { visit(std::as_const(line)); });
  }
}

}  // namespace qlathe::frontend::qasm
