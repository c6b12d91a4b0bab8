#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace qlathe::frontend::data {

/// The trimmed cells of one row. They point into its text, or into this object.
class Row {
 public:
  /// A space stands for any run of spaces and tabs.
  explicit Row(char delimiter) : delimiter_(delimiter) {}
  Row(const Row&) = delete;
  Row& operator=(const Row&) = delete;

  /// Takes the first `most` cells of a row. False if a quote is out of place.
  bool split(std::string_view row, std::size_t most);

  std::size_t width() const { return cells_.size(); }
  /// The width without the empty cells at the row's end.
  std::size_t filled_width() const;
  /// Empty beyond the row's end.
  std::string_view operator[](std::size_t column) const {
    return column < width() ? cells_[column] : std::string_view();
  }

 private:
  void split_plain(std::string_view row, std::size_t most);
  bool split_quoted(std::string_view row, std::size_t most);

  char delimiter_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

}  // namespace qlathe::frontend::data
