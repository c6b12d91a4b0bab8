#include "frontend/data/row.h"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "frontend/data/text.h"

namespace qlathe::frontend::data {

bool Row::split(std::string_view row, std::size_t most) {
  cells_.clear();
  if (row.find('"') != std::string_view::npos) return split_quoted(row, most);
  split_plain(row, most);
  return true;
}

std::size_t Row::filled_width() const {
  std::size_t filled = width();
  while (filled > 0 && cells_[filled - 1].empty()) --filled;
  return filled;
}

void Row::split_plain(std::string_view row, std::size_t most) {
  const bool blanks = delimiter_ == ' ';
  for (std::size_t start = 0; start <= row.size() && width() < most;) {
    const std::string_view rest = row.substr(start);
    const std::size_t size = blanks ? std::ranges::find_if(rest, is_blank) - rest.begin()
                                    : std::min(rest.find(delimiter_), rest.size());
    const std::string_view cell = trimmed(rest.substr(0, size));
    if (!cell.empty() || !blanks) cells_.push_back(cell);
    start += size + 1;
  }
}

bool Row::split_quoted(std::string_view row, std::size_t most) {
  constexpr std::size_t kBytesAtOnce = 4096;
  unquoted_.clear();
  unquoted_.reserve(row.size());  // It must not move while cells point into it.
  const auto on_cell = [](void* text, std::size_t size, void* context) {
    Row& self = *static_cast<Row*>(context);
    if (text == nullptr && self.delimiter_ == ' ') return;
    const std::size_t start = self.unquoted_.size();
    self.unquoted_ += trimmed({static_cast<const char*>(text), size});
    self.cells_.push_back(std::string_view(self.unquoted_).substr(start));
  };

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> closer(&parser, csv_free);
  csv_set_delim(&parser, delimiter_);
  csv_set_blk_size(&parser, row.size() + 2);
  for (std::string piece; !row.empty() && width() < most; row.remove_prefix(piece.size())) {
    piece = row.substr(0, kBytesAtOnce);
    if (delimiter_ == ' ') std::ranges::replace(piece, '\t', ' ');
    if (csv_parse(&parser, piece.data(), piece.size(), on_cell, nullptr, this) != piece.size()) {
      return false;
    }
  }
  if (width() < most) return csv_fini(&parser, on_cell, nullptr, this) == 0;
  cells_.resize(most);
  return true;
}

}  // namespace qlathe::frontend::data
