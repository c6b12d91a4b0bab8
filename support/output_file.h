#pragma once

#include <filesystem>
#include <memory>
#include <ostream>

namespace qlathe {

/// A file that appears whole or not at all: it is written beside its target and renamed over it by
/// commit(), so a failure or a kill leaves an earlier file as it was. A symbolic link is followed,
/// and an earlier file's mode is kept. A device, a pipe or a descriptor such as /dev/stdout is
/// written directly. Every fault is an InputError that names its cause.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  /// Discards what was not committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// A write that fails throws.
  std::ostream& stream() { return stream_; }
  /// Ends the writing and frees the descriptor, for a job with very many files. A kill may then
  /// leave the temporary behind.
  void close();
  void commit();
  /// The canonical path that commit() replaces. Empty if the file is written directly.
  std::filesystem::path replaced() const;

 private:
  class Sink;
  std::unique_ptr<Sink> sink_;
  std::ostream stream_;
};

}  // namespace qlathe
