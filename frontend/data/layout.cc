#include "frontend/data/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/data/cell.h"
#include "frontend/data/text.h"

namespace qlathe::frontend::data {
namespace {

constexpr std::size_t kSampleRows = 100;
constexpr std::size_t kSampleColumns = 200;

/// How many cells of each CellType.
struct Tally {
  std::array<std::size_t, 4> counts{};

  void add(std::string_view cell) { ++counts[static_cast<std::size_t>(classify(cell))]; }
  std::size_t of(CellType type) const { return counts[static_cast<std::size_t>(type)]; }
  std::size_t numbers() const { return of(CellType::Number); }
  std::size_t texts() const { return of(CellType::Garbled) + of(CellType::Word); }
};

/// The cells of the rows that have numbers. Nothing if the delimiter does not split those rows.
std::optional<Tally> try_delimiter(const Document& document, char delimiter) {
  const Grid sample(document, delimiter, kSampleRows);
  Tally tally;
  std::size_t split = 0;
  std::size_t whole = 0;
  Row cells(delimiter);
  // The rows before a bad quote still tell. The quote is reported when the whole file is read.
  for (std::size_t row = 0; row < sample.rows() && cells.split(sample.text(row), kSampleColumns);
       ++row) {
    Tally with_row = tally;
    for (std::size_t column = 0; column < cells.width(); ++column) with_row.add(cells[column]);
    if (with_row.numbers() == tally.numbers()) continue;
    tally = with_row;
    ++(cells.width() > 1 ? split : whole);
  }
  return split > 0 && split >= whole ? std::optional(tally) : std::nullopt;
}

/// The columns that mostly hold numbers, judging by the last rows.
std::vector<std::size_t> numeric_columns(const Grid& grid) {
  std::vector<Tally> tallies;
  Row cells(grid.delimiter());
  for (std::size_t row = grid.rows() - std::min(kSampleRows, (grid.rows() + 1) / 2);
       row < grid.rows(); ++row) {
    grid.split(row, cells, kSampleColumns);
    tallies.resize(std::max(tallies.size(), cells.width()));
    for (std::size_t i = 0; i < tallies.size(); ++i) tallies[i].add(cells[i]);
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    if (tallies[i].numbers() > 0 && tallies[i].numbers() >= tallies[i].texts()) {
      columns.push_back(i);
    }
  }
  return columns;
}

Tally tally_of(const Grid& grid, std::size_t row, const std::vector<std::size_t>& columns) {
  Tally tally;
  for (const std::size_t column : columns) tally.add(grid[row][column]);
  return tally;
}

/// Of the rows before `end`, the first that has the most of the names asked for.
std::optional<std::size_t> row_with_names(const Grid& grid, std::size_t end,
                                          const ReadOptions& options) {
  std::vector<std::string> names;
  for (const Column& column : options.columns) {
    if (const auto* name = std::get_if<std::string>(&column)) names.push_back(folded_name(*name));
  }
  std::ranges::sort(names);
  std::optional<std::size_t> best;
  std::size_t most = 0;
  for (std::size_t row = 0; row < end && !names.empty(); ++row) {
    std::size_t found = 0;
    for (std::size_t column = 0; column < grid[row].width(); ++column) {
      found += std::ranges::binary_search(names, folded_name(grid[row][column])) ? 1 : 0;
    }
    if (found > most) best = row;
    most = std::max(most, found);
  }
  return best;
}

bool is_integer(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, [](char c) { return c >= '0' && c <= '9'; });
}

/// Whether the row is 0, 1, 2, ... above fractions, as pandas writes columns that have no names.
bool numbers_the_columns(const Grid& grid, std::size_t row) {
  const std::size_t start = grid[row][0].empty() ? 1 : 0;  // Above an index.
  if (grid[row].width() < 3) return false;
  for (std::size_t column = start; column < grid[row].width(); ++column) {
    if (grid[row][column] != std::to_string(column - start)) return false;
    const bool fraction = grid[row + 1][column].find_first_of(".,") != std::string_view::npos;
    if (start == 0 && !fraction) return false;
  }
  return true;
}

/// A file of one column has no other cell to tell a header from a damaged entry, as "ca. 1.5" is.
void check_lone_header(const Grid& grid, std::size_t row) {
  const std::string_view header = grid[row][0];
  const std::string_view below = grid[row + 1][0];
  const std::string_view last_word = header.substr(header.rfind(' ') + 1);
  const bool like_below =
      last_word.size() == below.size() || last_word.find('.') != std::string_view::npos;
  if (like_below && classify(last_word) == CellType::Number) {
    throw InputError(
        fmt::format("{} could be a header, or a number with words before it", quote(header)),
        "correct it, or say read(..., header = true)", grid.place(row, 0));
  }
  if (below.empty()) {
    throw InputError(
        "this could be a missing value, or an empty row below a title",
        fmt::format("keep it with header = true, or drop it with skip = {}", grid.line(row + 1)),
        grid.place(row + 1, 0));
  }
}

/// What some cells show of the decimal mark.
struct Marks {
  bool point = false;  ///< Some cell is a number only with this mark.
  bool comma = false;
  bool unsure_point = false;  ///< Some cell with this mark is a number both ways.
  bool unsure_comma = false;

  void add(std::string_view cell) {
    const bool has_comma = cell.find(',') != std::string_view::npos;
    if (!has_comma && (point || cell.find('.') == std::string_view::npos)) return;
    const bool with_point = parse_number(cell, '.').has_value();
    const bool with_comma = parse_number(cell, ',').has_value();
    point = point || (with_point && !with_comma);
    comma = comma || (with_comma && !with_point);
    if (with_point && with_comma) (has_comma ? unsure_comma : unsure_point) = true;
  }
};

/// Whether rows that were split at commas could be one column with decimal commas.
struct CommaPairs {
  bool refuted = false;
  bool suspect = false;  ///< Some row is unlikely as two whole numbers.
  std::optional<std::size_t> first;

  void add(std::size_t row, const Row& cells) {
    const std::string_view whole = cells[0];
    const std::string_view fraction = cells[1];
    if (cells.width() == 1 && is_missing(whole)) return;
    refuted = cells.width() > 2 || !is_integer(whole.substr(whole.starts_with('-') ? 1 : 0)) ||
              (cells.width() == 2 && !is_integer(fraction.substr(0, fraction.find_first_of("eE"))));
    if (cells.width() == 2 && !first) first = row;
    suspect = suspect || whole == "-0" || (fraction.size() > 1 && fraction[0] == '0');
  }
};

}  // namespace

std::string folded_name(std::string_view name) {
  std::string folded = lower_case(trimmed(name));
  std::ranges::replace(folded, '_', ' ');
  const auto doubled =
      std::ranges::unique(folded, [](char a, char b) { return a == ' ' && b == ' '; });
  folded.erase(doubled.begin(), doubled.end());
  return folded;
}

char find_delimiter(const Document& document, const ReadOptions& options) {
  if (options.delimiter) return *options.delimiter;
  const bool comma_is_decimal =
      options.decimal == ',' &&
      !(holds(document.text, '"') && (document.text.find(",\"") != std::string_view::npos ||
                                      document.text.find("\",") != std::string_view::npos));
  char best = comma_is_decimal ? ';' : ',';
  std::optional<Tally> most;
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    if (delimiter == ',' && comma_is_decimal) continue;
    const std::optional<Tally> tally = try_delimiter(document, delimiter);
    if (!tally) continue;
    if (most) {
      const bool better = tally->numbers() > most->numbers() ||
                          (tally->numbers() == most->numbers() && tally->texts() < most->texts());
      // Spaces also occur inside cells, between words.
      if (!better || (delimiter == ' ' && tally->texts() > most->texts())) continue;
    }
    best = delimiter;
    most = tally;
  }
  return best;
}

Layout find_layout(const Grid& grid, const ReadOptions& options) {
  if (options.header) return *options.header ? Layout{1, 0} : Layout{};
  const std::vector<std::size_t> numeric = numeric_columns(grid);
  if (grid.rows() == 1 && numeric.empty() && classify(grid[0][0]) == CellType::Word) return {1, 0};
  const std::size_t width = grid[grid.rows() - 1].width();

  Layout layout;
  bool titles_only = true;
  std::size_t row = 0;
  for (; row < std::min(grid.rows(), kSampleRows); ++row) {
    const Tally tally = tally_of(grid, row, numeric);
    const CellType first = classify(grid[row][0]);
    const bool words = tally.of(CellType::Word) > 0;
    const bool figures = tally.numbers() + tally.of(CellType::Garbled) > 0;
    const bool lone = first == CellType::Word && grid[row].width() < width;
    if (first == CellType::Number || (!words && !lone && (figures || layout.header_row))) break;

    // A header names every column of numbers, except perhaps an index in the first.
    const bool named = words && std::ranges::all_of(numeric, [&](std::size_t column) {
                         return column == 0 || !grid[row][column].empty();
                       });
    if (named && tally.numbers() == 0 && 2 * tally.of(CellType::Word) >= tally.texts() &&
        (!layout.header_row ||
         grid[*layout.header_row].filled_width() != grid[row].filled_width() ||
         grid[row].filled_width() == 1)) {
      layout = {row + 1, row};
    } else if (layout.header_row && grid[*layout.header_row].filled_width() <= width &&
               grid[*layout.header_row].width() >= width) {
      break;
    } else if (titles_only && !figures && (words || lone)) {
      layout = {row + 1, std::nullopt};
    } else {
      titles_only = false;
    }
  }
  if (const auto header = row_with_names(grid, std::min(row + 1, grid.rows()), options)) {
    return {*header + 1, header};
  }
  return layout;
}

std::optional<char> find_decimal(const Grid& grid, const Layout& layout) {
  const bool semicolons = grid.delimiter() == ';';
  if (!semicolons && !grid.any_may_hold_comma(layout.first_row)) return '.';
  const auto look = [&](std::size_t row, Row& cells, Marks& marks) {
    const bool may_tell = (!marks.comma && grid.may_hold_comma(row)) ||
                          (!marks.point && grid.text(row).find('.') != std::string_view::npos);
    if (!may_tell) return true;
    grid.split(row, cells);
    for (std::size_t column = 0; column < cells.width(); ++column) marks.add(cells[column]);
    return true;
  };
  const std::vector<Marks> found = grid.survey<Marks>(layout.first_row, look);
  const auto any = [&](bool Marks::* mark) { return std::ranges::any_of(found, mark); };
  if (any(&Marks::point) && any(&Marks::comma)) return std::nullopt;
  if (any(&Marks::point)) return '.';
  // Spreadsheets turn to semicolons because the comma is their decimal mark.
  if (any(&Marks::comma) || (semicolons && !any(&Marks::unsure_point))) return ',';
  return semicolons || any(&Marks::unsure_comma) ? std::nullopt : std::optional('.');
}

void check_first_row(const Grid& grid, const Layout& layout) {
  const std::size_t row = layout.first_row;
  if (layout.header_row && grid[row - 1].width() == 1 && grid[row].width() == 1)
    check_lone_header(grid, row - 1);
  if (layout.header_row || row + 1 == grid.rows()) return;
  if (numbers_the_columns(grid, row)) {
    throw InputError("this row could be data, or a header that numbers the columns",
                     "say which: read(..., header = false) or read(..., header = true)",
                     grid.place(row, 0));
  }
  for (const std::size_t column : numeric_columns(grid)) {
    if (classify(grid[row][column]) != CellType::Word) continue;
    throw InputError(
        fmt::format("{} is not a number, so this row is not like those below it",
                    quote(grid[row][column])),
        fmt::format(
            "correct it; or drop a header with skip = {}, or keep the row with header = false",
            grid.line(row)),
        grid.place(row, column));
  }
}

void check_last_row(const Grid& grid, const Layout& layout) {
  constexpr std::array<std::string_view, 6> kLabels{"total", "totals", "grand total",
                                                    "sum",   "mean",   "average"};
  Row cells(grid.delimiter());
  const auto label_in = [&](std::size_t row) -> std::optional<std::size_t> {
    grid.split(row, cells, kSampleColumns);
    for (std::size_t column = 0; column < cells.width(); ++column) {
      const std::string_view word = cells[column].substr(0, cells[column].find(':'));
      if (std::ranges::count(kLabels, folded_name(word)) > 0) return column;
    }
    return std::nullopt;
  };
  const std::size_t last = grid.rows() - 1;
  const std::optional<std::size_t> column = label_in(last);
  if (!column || last == layout.first_row) return;
  std::size_t footer = 1;
  while (footer < kLabels.size() && last - footer > layout.first_row && label_in(last - footer)) {
    ++footer;
  }
  // Where the word occurs among the data too, it is one of a column's values.
  for (std::size_t up = footer; up <= std::min(kSampleRows, last - layout.first_row); ++up) {
    if (label_in(last - up) == column) return;
  }
  throw InputError(
      fmt::format("this row could be data, or the {} of those above it",
                  quote(grid[last][*column])),
      fmt::format("drop it with read(..., footer = {}), or keep it with footer = 0", footer),
      grid.place(last, *column));
}

void check_comma_split(const Grid& grid, const Layout& layout) {
  const auto look = [&](std::size_t row, Row& cells, CommaPairs& pairs) {
    grid.split(row, cells, 3);
    pairs.add(row, cells);
    return !pairs.refuted;
  };
  std::optional<std::size_t> first_pair;
  bool suspect = layout.first_row > 0 && !layout.header_row;
  for (const CommaPairs& pairs : grid.survey<CommaPairs>(layout.first_row, look)) {
    if (pairs.refuted) return;
    if (!first_pair) first_pair = pairs.first;
    suspect = suspect || pairs.suspect;
  }
  if (!suspect || !first_pair) return;
  throw InputError("this could be two columns of whole numbers, or one with decimal commas",
                   R"(say which: read(..., delimiter = ",") or read(..., decimal = ","))",
                   grid.place(*first_pair, 0));
}

}  // namespace qlathe::frontend::data
