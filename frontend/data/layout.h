#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "frontend/data/dataset.h"
#include "frontend/data/grid.h"

/// Works out how a file is laid out, where the options leave that open.
namespace qlathe::frontend::data {

char find_delimiter(const Document& document, const ReadOptions& options);

struct Layout {
  std::size_t first_row = 0;  ///< Of the data, below any titles and header.
  std::optional<std::size_t> header_row;
};
/// Passes over a row only if it cannot be data. The grid must have a row.
Layout find_layout(const Grid& grid, const ReadOptions& options);

/// Nothing if the cells do not settle it.
std::optional<char> find_decimal(const Grid& grid, const Layout& layout);

/// Throws InputError if what was split at commas looks like one column with decimal commas.
void check_comma_split(const Grid& grid, const Layout& layout);

/// Throws InputError if the first row of data might be a header, or the header data.
void check_first_row(const Grid& grid, const Layout& layout);

/// Throws InputError if the last row is labelled as a total of those above it.
void check_last_row(const Grid& grid, const Layout& layout);

/// The form in which column names are compared: letter case and stray spaces do not count, and
/// _ is a space.
std::string folded_name(std::string_view name);

}  // namespace qlathe::frontend::data
