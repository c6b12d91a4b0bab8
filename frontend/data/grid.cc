#include "frontend/data/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "frontend/data/dataset.h"
#include "frontend/data/text.h"

namespace qlathe::frontend::data {
namespace {

/// Leaves room for titles and a header.
constexpr std::size_t kMostRows = kMaxCells + 1000;

/// "#N/A" and "#1" are cells.
bool is_comment_line(std::string_view line) { return line == "#" || line.starts_with("# "); }

}  // namespace

Grid::Grid(const Document& document, char delimiter, std::optional<std::size_t> max_rows)
    : document_(document), delimiter_(delimiter) {
  if (max_rows) {
    rows_ = scan(document.text, *max_rows).rows;
  } else {
    scan_on_threads();
  }
}

/// A line break ends a row unless an odd number of quotes come before it.
Grid::Scan Grid::scan(std::string_view part, std::size_t max_rows) const {
  Scan found;
  const char* start = part.data();
  const auto keep = [&](const char* end) {
    if (is_empty({start, end})) return;
    found.rows.push_back({static_cast<std::uint32_t>(start - document_.text.data()),
                          static_cast<std::uint32_t>(end - start)});
  };
  for (std::string_view rest = part; !rest.empty() && found.rows.size() < max_rows;) {
    const std::string_view line = take_line(rest);
    if (!found.ends_in_quotes) {
      if (line.empty() || is_comment_line(line)) continue;
      start = line.data();
    }
    if (line.find('"') != std::string_view::npos && std::ranges::count(line, '"') % 2 == 1) {
      found.ends_in_quotes = !found.ends_in_quotes;
    }
    if (!found.ends_in_quotes) keep(line.data() + line.size());
  }
  if (found.ends_in_quotes) keep(part.data() + part.size());
  return found;
}

void Grid::scan_on_threads() {
  const auto check = [&](std::size_t rows) {
    if (rows < kMostRows) return;
    throw InputError(fmt::format("the file has more than the limit of {} rows", kMaxCells),
                     "use a smaller file", Place{document_.name});
  };
  const std::vector<std::string_view> parts = line_chunks(document_.text);
  std::vector<Scan> scans(parts.size());
  std::atomic<std::size_t> total = 0;
  for_each_index(parts.size(), [&](std::size_t i) {
    scans[i] = scan(parts[i], kMostRows);
    check(total += scans[i].rows.size());
  });
  if (std::ranges::any_of(scans, &Scan::ends_in_quotes)) {  // Then the next part began inside them.
    rows_ = scan(document_.text, kMostRows).rows;
    return check(rows());
  }
  rows_.reserve(total);
  for (const Scan& part : scans) rows_.insert(rows_.end(), part.rows.begin(), part.rows.end());
}

bool Grid::is_empty(std::string_view row) const {
  const auto* const first = std::ranges::find_if_not(
      row, [&](char c) { return c == delimiter_ || c == '"' || is_blank(c); });
  if (first != row.end() && *first != kNoBreakSpace[0]) return false;
  if (trimmed(row) == "\"\"") return false;  // That is how a file of one column marks a gap.
  Row cells(delimiter_);
  return cells.split(row, kMaxColumns) && cells.filled_width() == 0 && cells.width() < kMaxColumns;
}

void Grid::split(std::size_t row, Row& cells, std::optional<std::size_t> most) const {
  if (!cells.split(text(row), most.value_or(kMaxColumns + 1))) {
    throw InputError("a quote in this row is out of place or never closed",
                     "put the whole cell in quotes and double each quote inside it, or drop a "
                     "title with skip = ...",
                     line_place(row));
  }
  if (cells.width() > kMaxColumns) {
    throw InputError(fmt::format("this row has more than the limit of {} cells", kMaxColumns),
                     "write a long vector as one column", line_place(row));
  }
}

const Row& Grid::operator[](std::size_t row) const {
  const std::lock_guard lock(kept_mutex_);
  const auto [kept, fresh] = kept_.try_emplace(row, delimiter_);
  if (fresh && row < rows()) split(row, kept->second);
  return kept->second;
}

bool Grid::may_hold_comma(std::size_t row) const {
  std::string_view rest = text(row);
  if (delimiter_ != ',') return rest.find(',') != std::string_view::npos;
  for (std::size_t open = 0; (open = rest.find('"')) != std::string_view::npos;) {
    const std::size_t close = rest.find_first_of("\",", open + 1);
    if (close == std::string_view::npos || rest[close] == ',') return true;
    rest.remove_prefix(close + 1);
  }
  return false;
}

bool Grid::any_may_hold_comma(std::size_t first) const {
  if (!holds(document_.text.substr(rows_[first].start), delimiter_ == ',' ? '"' : ','))
    return false;
  struct Found {
    bool comma = false;
  };
  const auto look = [&](std::size_t row, Row&, Found& found) {
    found.comma = may_hold_comma(row);
    return !found.comma;
  };
  return std::ranges::any_of(survey<Found>(first, look), &Found::comma);
}

std::size_t Grid::line(std::size_t row) const {
  return document_.first_line +
         std::ranges::count(document_.text.substr(0, rows_[row].start), '\n');
}

Place Grid::line_place(std::size_t row) const {
  return {document_.name, line(row), 1, std::string(first_line(text(row)))};
}

Place Grid::place(std::size_t row, std::size_t column) const {
  const std::string_view line = text(row).substr(0, text(row).find('\n'));
  const Row& cells = (*this)[row];
  std::size_t start = 0;
  std::size_t end = 0;
  for (std::size_t i = 0; i <= column; ++i) {
    const std::size_t found = line.find(cells[i], end);
    if (found == std::string_view::npos) break;  // Quoting changed it.
    start = found;
    end = found + cells[i].size();
  }
  Place result = line_place(row);
  result.column += count_characters(line.substr(0, start));
  return result;
}

std::string_view Grid::leading_comment() const {
  std::string_view comment;
  for (std::string_view above = document_.text.substr(0, rows_.front().start); !above.empty();) {
    if (const std::string_view line = take_line(above); is_comment_line(line)) {
      comment = line.substr(1);
    }
  }
  return comment;
}

}  // namespace qlathe::frontend::data
