#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <mutex>
#include <ostream>
#include <set>
#include <span>
#include <utility>

#include "support/output_file.h"

namespace qlathe::driver {

/// The files that one command writes. None replaces an input or another of them, under any name,
/// and none appears until all are whole. Every fault is an InputError.
class OutputFiles {
 public:
  explicit OutputFiles(std::span<const std::filesystem::path> inputs = {}) { protect(inputs); }

  /// Adds files that the job has read, and checks the outputs so far against them.
  void protect(std::span<const std::filesystem::path> inputs);
  /// Refuses an input, but opens nothing.
  void check(const std::filesystem::path& output) const;
  /// Opens a file that is to be written later.
  std::ostream& add(const std::filesystem::path& output) { return open(output).first->stream(); }
  /// Writes one now. Threads may call this at once, for any number of files.
  void write(const std::filesystem::path& output, const std::function<void(std::ostream&)>& fill);
  void commit();

 private:
  /// The file, and how many came before it.
  std::pair<OutputFile*, std::size_t> open(const std::filesystem::path& output);

  std::mutex opening_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> inputs_;  ///< By device and inode.
  std::set<std::filesystem::path> targets_;
  std::deque<std::filesystem::path> names_;
  std::deque<OutputFile> files_;
};

/// The same for one file. Does nothing if the path is empty.
void write_output(std::span<const std::filesystem::path> inputs,
                  const std::filesystem::path& output,
                  const std::function<void(std::ostream&)>& write);

}  // namespace qlathe::driver
