#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "numerics/matrix.h"

namespace qlathe::frontend::data {

/// Reads the usual row, whose wanted cells are bare real numbers, in one pass and without splitting
/// it. It judges nothing: any other row is left to the caller.
class PlainRows {
 public:
  /// The rows are whole lines of `text`. Each has `width` cells, of which `columns` are wanted, in
  /// that order.
  PlainRows(std::string_view text, char delimiter, std::optional<char> decimal, std::size_t width,
            const std::vector<std::size_t>& columns);

  /// Writes one entry for each wanted column. False if the row is not plain.
  bool read(std::string_view row, numerics::Complex* entries) const;

 private:
  static constexpr std::uint32_t kUnwanted = UINT32_MAX;

  bool divides(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }
  /// The end of an unwanted cell, or null if it is not plain.
  const char* skip_cell(const char* start, const char* end) const;

  const char* text_end_;
  char delimiter_;
  char decimal_;
  bool applies_;
  std::vector<std::uint32_t> positions_;  ///< Of each column among the entries.
};

}  // namespace qlathe::frontend::data
