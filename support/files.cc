#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "support/error.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace qlathe {
namespace {

constexpr std::size_t kBytesPerRead = std::size_t{2} << 20;
/// How long a named pipe may take to get a writer.
constexpr int kWriterMilliseconds = 2000;
constexpr int kInterruptMilliseconds = 50;

thread_local ReadLog* current_log = nullptr;

class InputFile {
 public:
  InputFile(const std::filesystem::path& path, std::size_t limit)
      : name_(path.string()), limit_(limit) {
    ReadLog::note(path);
    // A device is refused unopened, since opening one can have effects.
    if (::stat(path.c_str(), &status_) != 0) fail(errno);
    if (S_ISDIR(status_.st_mode)) {
      throw InputError(fmt::format("'{}' is a directory, not a file", name_),
                       "name a file inside it");
    }
    if (!S_ISREG(status_.st_mode) && !S_ISFIFO(status_.st_mode)) {
      throw InputError(fmt::format("'{}' is a device or a socket, not a file", name_),
                       "save its contents in a file, or send them through a pipe");
    }
    check_size(status_.st_size);
    descriptor_ = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
  }
  ~InputFile() { ::close(descriptor_); }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  template <typename Bytes>
  Bytes contents() const {
    const auto size = static_cast<std::size_t>(status_.st_size);
    Bytes bytes;
    if (S_ISREG(status_.st_mode) && size > kBytesPerRead) {
      bytes.resize(size);
      for_each_index((size + kBytesPerRead - 1) / kBytesPerRead, [&](std::size_t part) {
        const std::size_t start = part * kBytesPerRead;
        read_range(bytes.data(), start, std::min(start + kBytesPerRead, size));
      });
      return bytes;
    }
    const bool unopened_pipe = S_ISFIFO(status_.st_mode) && !is_ready(kWriterMilliseconds);
    std::array<char, 1 << 16> block{};
    while (const std::size_t count = read_some(block.data(), block.size())) {
      check_size(bytes.size() + count);
      bytes.resize(bytes.size() + count);
      std::copy_n(block.data(), count, bytes.data() + bytes.size() - count);
    }
    if (unopened_pipe && bytes.empty()) {
      throw InputError(fmt::format("'{}' is a pipe that nothing writes to", name_),
                       "start the writer first, or name a file");
    }
    return bytes;
  }

 private:
  [[noreturn]] void fail(int code) const {
    if (code == ENOENT || code == ENOTDIR) {
      throw InputError(fmt::format("the file '{}' does not exist", name_), "check the path");
    }
    throw InputError(
        fmt::format("cannot read '{}': {}", name_, std::generic_category().message(code)),
        "check the path and the file's permissions");
  }

  void check_size(std::size_t size) const {
    if (size <= limit_) return;
    throw InputError(fmt::format("'{}' is larger than the limit of {} MiB", name_, limit_ >> 20),
                     "use a smaller file");
  }

  bool is_ready(int milliseconds) const {
    pollfd wanted{descriptor_, POLLIN, 0};
    return ::poll(&wanted, 1, milliseconds) > 0;
  }

  /// Waits for a slow writer. 0 at the end.
  std::size_t read_some(char* into, std::size_t most) const {
    for (;; allow_interrupt()) {
      if (const ssize_t count = ::read(descriptor_, into, most); count >= 0) return count;
      if (errno != EAGAIN && errno != EINTR) fail(errno);
      is_ready(kInterruptMilliseconds);
    }
  }

  void read_range(char* bytes, std::size_t start, std::size_t end) const {
    while (start < end) {
      const ssize_t count =
          ::pread(descriptor_, bytes + start, end - start, static_cast<off_t>(start));
      if (count == 0) {
        throw InputError(fmt::format("'{}' became shorter while it was read", name_),
                         "wait until it has been written");
      }
      if (count < 0 && errno != EINTR) fail(errno);
      start += std::max<ssize_t>(count, 0);
    }
  }

  std::string name_;
  std::size_t limit_;
  struct stat status_{};
  int descriptor_ = -1;
};

template <typename Bytes>
Bytes read_logged(const std::filesystem::path& path, std::size_t limit) {
  auto bytes = InputFile(path, limit).contents<Bytes>();
  ReadLog::show(path, {bytes.data(), bytes.size()});
  return bytes;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  return read_logged<std::string>(path, limit);
}

Buffer<char> read_bytes(const std::filesystem::path& path) {
  return read_logged<Buffer<char>>(path, kMaxFileBytes);
}

ReadLog::ReadLog(Reader reader)
    : reader_(std::move(reader)), outer_(std::exchange(current_log, this)) {}

ReadLog::~ReadLog() { current_log = outer_; }

void ReadLog::note(const std::filesystem::path& path) {
  for (ReadLog* log = current_log; log != nullptr; log = log->outer_) log->files_.insert(path);
}

void ReadLog::show(const std::filesystem::path& path, std::string_view bytes) {
  for (const ReadLog* log = current_log; log != nullptr; log = log->outer_) {
    if (log->reader_) log->reader_(path, bytes);
  }
}

}  // namespace qlathe
