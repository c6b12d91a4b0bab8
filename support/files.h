#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/buffer.h"

namespace qlathe {

// docs/limits.md lists this limit.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;

/// The bytes of a file or pipe. Throws InputError, with no place, if it is missing, unreadable, a
/// directory, a device or longer than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit = kMaxFileBytes);
/// The same, and faster for a large file.
Buffer<char> read_bytes(const std::filesystem::path& path);

/// While it lives, notes every file that this thread reads, so that no output replaces one.
class ReadLog {
 public:
  using Reader = std::function<void(const std::filesystem::path&, std::string_view)>;

  /// `reader` is shown the bytes of each file, as they were read.
  explicit ReadLog(Reader reader = {});
  ~ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  std::vector<std::filesystem::path> files() const { return {files_.begin(), files_.end()}; }
  /// Adds a file to every log of this thread.
  static void note(const std::filesystem::path& path);
  static void show(const std::filesystem::path& path, std::string_view bytes);

 private:
  Reader reader_;
  ReadLog* outer_;
  std::set<std::filesystem::path> files_;
};

}  // namespace qlathe
