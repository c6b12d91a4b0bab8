#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "numerics/matrix.h"
#include "support/buffer.h"

namespace qlathe::frontend::data {

// docs/limits.md lists these limits.
constexpr std::size_t kMaxCells = std::size_t{1} << 26;
constexpr std::size_t kMaxColumns = std::size_t{1} << 24;
constexpr std::size_t kMaxSparseSide = std::size_t{1} << 31;

/// A name from the header, or a position that counts from 0, or from the end if it is negative.
using Column = std::variant<std::string, std::int64_t>;

/// For delimited text. What is left unset is worked out from the file.
struct ReadOptions {
  std::vector<Column> columns;    ///< Empty for all.
  std::size_t skip = 0;           ///< Leading lines to drop.
  std::optional<char> delimiter;  ///< A space stands for any run of spaces and tabs.
  std::optional<char> decimal;
  std::optional<bool> header;
  bool triangle = false;  ///< The rows are those below the zero diagonal of a symmetric matrix.
  std::optional<std::size_t> footer;  ///< Last rows to drop.

  bool operator==(const ReadOptions&) const = default;
};

/// The numbers of one file.
struct Dataset {
  std::vector<std::size_t> shape;
  Buffer<numerics::Complex> values;  ///< By rows. NaN where a cell is missing.
  /// Set if the matrix is sparse: row * columns + column for each value, in any order. Values at
  /// one offset add up.
  std::optional<Buffer<std::size_t>> offsets;
  bool real = true;
  std::size_t bytes = 0;  ///< Of the file, once unpacked.
};

/// The number of entries of a dense array. Throws InputError past kMaxCells.
std::size_t dense_size(const std::vector<std::size_t>& shape, const std::string& name);

}  // namespace qlathe::frontend::data
