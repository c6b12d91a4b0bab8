#include "driver/outputs.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <optional>

#include "support/error.h"

namespace qlathe::driver {
namespace {

namespace fs = std::filesystem;

/// Further files are closed as they are written, since a process may hold only so many.
constexpr std::size_t kMostOpenFiles = 64;

/// Nothing for a device, a pipe or a file that does not exist, none of which can be lost.
std::optional<std::pair<std::uint64_t, std::uint64_t>> inode_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

void OutputFiles::protect(std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    if (const auto inode = inode_of(input)) inputs_.insert(*inode);
  }
  for (const fs::path& output : names_) check(output);
}

void OutputFiles::check(const fs::path& output) const {
  if (const auto inode = inode_of(output); inode && inputs_.contains(*inode)) {
    throw InputError(fmt::format("'{}' is an input of this job", output.string()),
                     "give the output another name");
  }
}

std::pair<OutputFile*, std::size_t> OutputFiles::open(const fs::path& output) {
  check(output);
  const std::lock_guard lock(opening_);
  OutputFile& file = files_.emplace_back(output);
  names_.push_back(output);
  if (const fs::path target = file.replaced(); !target.empty() && !targets_.insert(target).second) {
    throw InputError(fmt::format("two outputs of this job go to '{}'", output.string()),
                     "give each a name of its own");
  }
  return {&file, files_.size() - 1};
}

void OutputFiles::write(const fs::path& output, const std::function<void(std::ostream&)>& fill) {
  const auto [file, earlier] = open(output);
  fill(file->stream());
  if (earlier >= kMostOpenFiles) file->close();
}

void OutputFiles::commit() {
  for (OutputFile& file : files_) file.close();  // A full disk shows here at the latest.
  for (OutputFile& file : files_) file.commit();
}

void write_output(std::span<const fs::path> inputs, const fs::path& output,
                  const std::function<void(std::ostream&)>& write) {
  if (output.empty()) return;
  OutputFiles files(inputs);
  files.write(output, write);
  files.commit();
}

}  // namespace qlathe::driver
