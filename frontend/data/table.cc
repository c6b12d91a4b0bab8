#include "frontend/data/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <map>
#include <numeric>
#include <variant>

#include "frontend/data/cell.h"
#include "frontend/data/layout.h"
#include "frontend/data/plain_rows.h"
#include "frontend/data/text.h"

namespace qlathe::frontend::data {
namespace {

using numerics::Complex;

Document after_skipping(std::string_view text, const std::string& name, std::size_t lines) {
  for (std::size_t line = 0; line < lines && !text.empty(); ++line) take_line(text);
  return {name, text, text.empty() ? 1 : lines + 1};
}

/// For a cell that is a number with a decimal point.
bool depends_on_mark(std::string_view cell) {
  return cell.find_first_of(".,") != std::string_view::npos &&
         (cell.find(',') != std::string_view::npos || parse_number(cell, ','));
}

/// Turns the cells of a grid into numbers.
class TableReader {
 public:
  TableReader(const Document& document, const ReadOptions& options)
      : options_(options),
        file_{document.name},
        text_(document.text),
        grid_(document, find_delimiter(document, options)) {
    grid_.drop_last(options.footer.value_or(0));
    if (grid_.rows() > 0) layout_ = find_layout(grid_, options);
    if (layout_.first_row == grid_.rows()) {
      throw InputError("the file has no rows of data",
                       options.skip > 0 || options.footer > 0
                           ? "drop fewer lines"
                           : "check the path, and how the file was saved",
                       file_);
    }
    const bool by_name = std::ranges::any_of(
        options.columns, [](const Column& column) { return column.index() == 0; });
    if (!options.header && !(by_name && layout_.header_row)) check_first_row(grid_, layout_);
    if (!options.footer) check_last_row(grid_, layout_);
    if (grid_.delimiter() == ',' && !options.delimiter && !options.decimal) {
      check_comma_split(grid_, layout_);
    }
    decimal_ = options.decimal ? options.decimal : find_decimal(grid_, layout_);
  }

  Dataset rectangle() {
    find_margins();
    check_width(layout_.first_row, grid_[layout_.first_row]);
    read_names();
    std::vector<std::size_t> columns;
    columns.reserve(options_.columns.size());
    for (const Column& column : options_.columns) {
      columns.push_back(std::visit([&](const auto& which) { return find_column(which); }, column));
    }
    if (columns.empty()) {
      columns.resize(end_column_ - first_column_);
      std::iota(columns.begin(), columns.end(), first_column_);
    }
    allocate(grid_.rows() - layout_.first_row, columns.size());
    const PlainRows plain(text_, grid_.delimiter(), decimal_, end_column_, columns);
    convert([&](std::size_t row, Row& cells) {
      Complex* entry = &table_.values[(row - layout_.first_row) * columns.size()];
      if (plain.read(grid_.text(row), entry)) return;
      grid_.split(row, cells);
      check_width(row, cells);
      for (const std::size_t column : columns) *entry++ = number(cells, row, column);
    });
    return finish();
  }

  Dataset triangle() {
    if (!options_.columns.empty()) {
      throw InputError("a triangle has no columns to pick", "index the matrix after reading it");
    }
    if (const std::optional<std::size_t> row = row_off_triangle()) {
      throw InputError(fmt::format("this row has {} cells, but a triangle needs {} here",
                                   grid_[*row].filled_width(), *row - layout_.first_row + 1),
                       "each row must be one longer than the last", grid_.place(*row, 0));
    }
    const std::size_t size = grid_.rows() - layout_.first_row + 1;
    allocate(size, size);
    for (std::size_t i = 0; i < size; ++i) table_.values[i * size + i] = 0;
    convert([&](std::size_t row, Row& cells) {
      grid_.split(row, cells);
      const std::size_t i = row - layout_.first_row + 1;
      for (std::size_t j = 0; j < i; ++j) {
        table_.values[i * size + j] = table_.values[j * size + i] = number(cells, row, j);
      }
    });
    return finish();
  }

 private:
  Dataset finish() {
    table_.real = !complex_;
    return std::move(table_);
  }

  void allocate(std::size_t rows, std::size_t cols) {
    table_.shape = {rows, cols};
    table_.values.resize(dense_size(table_.shape, file_.file));
  }

  template <typename ConvertRow>
  void convert(const ConvertRow& convert_row) const {
    grid_.survey<std::monostate>(layout_.first_row, [&](std::size_t row, Row& cells, auto&) {
      convert_row(row, cells);
      return true;
    });
  }

  std::optional<std::size_t> row_off_triangle() const {
    Row cells(grid_.delimiter());
    for (std::size_t row = layout_.first_row; row < grid_.rows(); ++row) {
      grid_.split(row, cells);
      if (cells.filled_width() != row - layout_.first_row + 1) return row;
    }
    return std::nullopt;
  }

  std::size_t top_row() const { return layout_.header_row.value_or(layout_.first_row); }

  /// Finds the columns between those that are empty at either side.
  void find_margins() {
    struct Filled {
      std::size_t first = SIZE_MAX;
      std::size_t end = 0;
    };
    const std::size_t width = grid_[top_row()].width();
    const auto look = [&](std::size_t row, Row& cells, Filled& filled) {
      grid_.split(row, cells);
      std::size_t blanks = 0;
      while (blanks < cells.width() && cells[blanks].empty()) ++blanks;
      filled = {std::min(filled.first, blanks), std::max(filled.end, cells.filled_width())};
      return filled.first > 0 || filled.end < width;
    };
    if (!grid_[top_row()][0].empty() && grid_[top_row()].filled_width() == width) {
      end_column_ = width;
      return;
    }
    first_column_ = width - 1;
    for (const Filled filled : grid_.survey<Filled>(top_row(), look)) {
      first_column_ = std::min(first_column_, filled.first);
      end_column_ = std::max(end_column_, filled.end);
    }
    end_column_ = std::clamp(end_column_, first_column_ + 1, width);
  }

  void check_width(std::size_t row, const Row& cells) const {
    const bool is_short = cells.width() < end_column_;
    if (!is_short && cells.filled_width() <= end_column_) return;
    throw InputError(fmt::format("the rows are ragged: this one has {} cells, but line {} has {}",
                                 is_short ? cells.width() : cells.filled_width(),
                                 grid_.line(top_row()), end_column_),
                     row_off_triangle()
                         ? "give every row the same number of cells, with NA for a gap; or "
                           "settle the layout with skip, footer, delimiter or decimal"
                         : "for the rows below the diagonal of a distance matrix, write "
                           "read(..., triangle = true)",
                     grid_.place(row, is_short ? 0 : end_column_));
  }

  void read_names() {
    const auto take = [&](const Row& cells) {
      for (std::size_t column = first_column_; column < end_column_; ++column) {
        by_folded_name_[folded_name(cells[column])].push_back(names_.size());
        names_.emplace_back(cells[column]);
      }
    };
    if (layout_.header_row) return take(grid_[*layout_.header_row]);
    Row names(grid_.delimiter());
    if (!options_.columns.empty() && names.split(grid_.leading_comment(), kMaxColumns) &&
        names.filled_width() == end_column_) {
      take(names);
    }
  }

  std::size_t find_column(std::int64_t position) const {
    const auto count = static_cast<std::int64_t>(end_column_ - first_column_);
    if (position < -count || position >= count) {
      throw InputError(fmt::format("'{}' has no column {}", file_.file, position),
                       fmt::format("its columns are counted from 0 to {}", count - 1));
    }
    return first_column_ + (position < 0 ? position + count : position);
  }

  std::size_t find_column(const std::string& name) const {
    if (names_.empty()) {
      throw InputError(
          fmt::format("unknown column {}: no header was found in '{}'", quote(name), file_.file),
          "pick columns by position, as in columns = [0, 2], or mark the header with "
          "skip = ... and header = true");
    }
    std::vector<std::size_t> matches;
    if (const auto found = by_folded_name_.find(folded_name(name)); found != by_folded_name_.end())
      matches = found->second;
    const auto inexact = [&](std::size_t position) { return names_[position] != name; };
    if (!std::ranges::all_of(matches, inexact)) std::erase_if(matches, inexact);
    const std::size_t count = matches.size();
    if (count == 0) {
      throw InputError(fmt::format("unknown column {} in '{}'", quote(name), file_.file),
                       offer_names(name, names_, "columns"));
    }
    if (count > 1) {
      throw InputError(fmt::format("'{}' has {} columns named {}", file_.file, count, quote(name)),
                       "pick one by position, as in columns = [0, 2]");
    }
    return first_column_ + matches.front();
  }

  Complex number(const Row& cells, std::size_t row, std::size_t column) {
    const std::string_view cell = cells[column];
    const std::optional<Complex> value = parse_number(cell, decimal_.value_or('.'));
    if (value && (decimal_ || !depends_on_mark(cell))) {
      if (cell.ends_with('j') || cell.ends_with("j)")) complex_ = true;
      return *value;
    }
    if (is_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
    throw not_a_number(row, column);
  }

  InputError not_a_number(std::size_t row, std::size_t column) const {
    const std::string_view cell = grid_[row][column];
    const std::size_t position = column - first_column_;
    const std::string where =
        position < names_.size() && !names_[position].empty()
            ? fmt::format("{} in column {}", quote(cell), quote(names_[position]))
            : fmt::format("{} in column {} (counting from 0)", quote(cell), position);
    const Place place = grid_.place(row, column);
    if (classify(cell) == CellType::Number) {
      return InputError(
          decimal_ ? fmt::format("{} does not fit the decimal mark '{}'", where, *decimal_)
                   : fmt::format("{} is ambiguous: the file has no one clear decimal mark", where),
          R"(use one mark throughout, and name it with decimal = "," or decimal = ".")", place);
    }
    const bool numbers_below = classify(grid_[grid_.rows() - 1][column]) == CellType::Number;
    std::string remedy = "pick the columns of numbers with columns = [...]";
    if (numbers_below && row == layout_.first_row) {
      remedy = fmt::format("correct it, or if this line is not data, drop it with skip = {}",
                           grid_.line(row));
    } else if (row + 1 == grid_.rows() && row > layout_.first_row &&
               classify(grid_[row - 1][column]) == CellType::Number) {
      remedy = "correct it, or if this row is not data, drop it with footer = 1";
    } else if (numbers_below) {
      remedy = "correct it, or write NA for a missing value";
    } else if (classify(cell) == CellType::Garbled) {
      remedy += ", or name the file's delimiter with delimiter = ...";
    }
    return InputError(where + " is not a number", remedy, place);
  }

  const ReadOptions& options_;
  Place file_;
  std::string_view text_;
  Grid grid_;
  Layout layout_;
  std::optional<char> decimal_;
  std::size_t first_column_ = 0;
  std::size_t end_column_ = 0;
  std::vector<std::string> names_;  ///< From the first column on. Empty if there is no header.
  std::map<std::string, std::vector<std::size_t>> by_folded_name_;  ///< Positions in names_.
  std::atomic<bool> complex_ = false;
  Dataset table_;
};

}  // namespace

Dataset parse_table(std::string_view text, const std::string& name, const ReadOptions& options) {
  TableReader reader(after_skipping(text, name, options.skip), options);
  return options.triangle ? reader.triangle() : reader.rectangle();
}

}  // namespace qlathe::frontend::data
