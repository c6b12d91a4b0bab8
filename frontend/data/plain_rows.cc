#include "frontend/data/plain_rows.h"

#include <algorithm>
#include <utility>

#include "frontend/data/digits.h"
#include "frontend/data/text.h"

namespace qlathe::frontend::data {

PlainRows::PlainRows(std::string_view text, char delimiter, std::optional<char> decimal,
                     std::size_t width, const std::vector<std::size_t>& columns)
    : text_end_(text.data() + text.size()),
      delimiter_(delimiter),
      decimal_(decimal.value_or(delimiter)),
      applies_(decimal_ != delimiter &&
               std::string_view(",;|\t ").find(delimiter) != std::string_view::npos),
      positions_(width, kUnwanted) {
  for (std::uint32_t position = 0; const std::size_t column : columns) {
    if (std::exchange(positions_[column], position++) != kUnwanted) applies_ = false;
  }
}

const char* PlainRows::skip_cell(const char* start, const char* end) const {
  if (start != end && *start == '"') {
    const char* const close = std::find(start + 1, end, '"');
    return close == end ? nullptr : close + 1;
  }
  if (delimiter_ == ' ' && (start == end || *start == kNoBreakSpace[0])) return nullptr;
  return std::find_if(start, end, [&](char c) { return divides(c) || c == '"'; });
}

bool PlainRows::read(std::string_view row, numerics::Complex* entries) const {
  if (!applies_) return false;
  const char* at = row.data();
  const char* const end = at + row.size();
  const char tab = delimiter_ == ' ' ? '\t' : ' ';
  for (bool first = true; const std::uint32_t position : positions_) {
    if (!std::exchange(first, false)) {
      if (at == end || !divides(*at)) return false;
      ++at;
    }
    while (at != end && (*at == ' ' || *at == tab)) ++at;
    if (position == kUnwanted) {
      at = skip_cell(at, end);
      if (at == nullptr) return false;
      continue;
    }
    double value = 0;
    at = scan_real(at, text_end_, value, decimal_);
    if (at == nullptr || at[-1] == ',') return false;
    entries[position] = value;
  }
  return std::all_of(at, end, [&](char c) { return c == delimiter_ || is_blank(c); });
}

}  // namespace qlathe::frontend::data
