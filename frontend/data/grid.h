#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/data/row.h"
#include "support/error.h"
#include "support/parallel.h"

namespace qlathe::frontend::data {

/// The part of a file that is to be read. Lines end in '\n'.
struct Document {
  std::string name;
  std::string_view text;
  std::size_t first_line = 1;
};

/// The rows of a document, without its comments and empty rows. They are split only on demand.
class Grid {
 public:
  /// Stops after `max_rows`. Throws InputError past the limit on rows.
  Grid(const Document& document, char delimiter, std::optional<std::size_t> max_rows = {});

  void drop_last(std::size_t count) { rows_.resize(rows() - std::min(count, rows())); }

  char delimiter() const { return delimiter_; }
  std::size_t rows() const { return rows_.size(); }
  std::string_view text(std::size_t row) const {
    return {document_.text.data() + rows_[row].start, rows_[row].size};
  }
  /// Throws InputError for a misplaced quote, or past the limit on columns.
  void split(std::size_t row, Row& cells, std::optional<std::size_t> most = {}) const;
  /// The same, and kept: for the few rows that show the layout or a fault.
  const Row& operator[](std::size_t row) const;

  /// Calls `visit(row, cells, summary)` for each row from `first` on, until it returns false.
  /// Threads take stretches of rows, each with a Row to split into and a Summary, which are
  /// returned.
  template <typename Summary, typename Visit>
  std::vector<Summary> survey(std::size_t first, const Visit& visit) const {
    const std::size_t step = kBytesPerStretch * rows() / (document_.text.size() + 1) + 1;
    std::vector<Summary> summaries((rows() - first + step - 1) / step);
    for_each_index(summaries.size(), [&](std::size_t stretch) {
      Row cells(delimiter_);
      Summary summary{};
      std::size_t row = first + stretch * step;
      for (const std::size_t end = std::min(row + step, rows()); row < end; ++row) {
        if (!visit(row, cells, summary)) break;
      }
      summaries[stretch] = summary;
    });
    return summaries;
  }

  /// False if no cell of the row has a comma.
  bool may_hold_comma(std::size_t row) const;
  /// False if no cell from this row on has one.
  bool any_may_hold_comma(std::size_t first) const;
  std::size_t line(std::size_t row) const;
  Place place(std::size_t row, std::size_t column) const;
  /// The last comment above the first row, where NumPy puts a header.
  std::string_view leading_comment() const;

 private:
  static constexpr std::size_t kBytesPerStretch = std::size_t{1} << 18;

  /// A part of the document.
  struct Span {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  struct Scan {
    std::vector<Span> rows;
    bool ends_in_quotes = false;
  };

  Scan scan(std::string_view part, std::size_t max_rows) const;
  void scan_on_threads();
  bool is_empty(std::string_view row) const;
  Place line_place(std::size_t row) const;

  Document document_;
  char delimiter_;
  std::vector<Span> rows_;
  mutable std::mutex kept_mutex_;
  mutable std::map<std::size_t, Row> kept_;
};

}  // namespace qlathe::frontend::data
