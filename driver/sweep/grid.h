#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qlathe::driver::sweep {

constexpr std::size_t kMaxPoints = 100'000;

struct Axis {
  std::string name;
  std::vector<std::string> values;  ///< As they would be typed after --set or a flag.
  bool is_text = false;             ///< Its values are labels, even if they look like numbers.
};

/// Every combination of the axes' values. The last axis changes fastest.
class Grid {
 public:
  /// Each item is NAME=A,B,... or NAME=an expression for a vector. Throws InputError.
  /// `is_text` says which params are strings.
  explicit Grid(const std::vector<std::string>& items,
                const std::map<std::string, bool>& is_text = {});

  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t size() const { return size_; }
  const std::vector<std::filesystem::path>& files_read() const { return files_read_; }
  /// One for each axis.
  std::vector<std::string> values_at(std::size_t point) const;

 private:
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
  std::vector<std::filesystem::path> files_read_;
};

/// If the whole text is one finite number.
std::optional<double> number_in(std::string_view text);

}  // namespace qlathe::driver::sweep
