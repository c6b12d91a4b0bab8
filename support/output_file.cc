#include "support/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <random>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "support/error.h"

namespace qlathe {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMaxLinks = 40;
/// Were a standard stream closed, a file that took its number would get its text too.
constexpr int kFirstFreeDescriptor = STDERR_FILENO + 1;

std::string remedy_for(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR: return "check the path, and create its directory first";
    case EISDIR: return "name a file inside the directory";
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return "free some space, or write to another disk";
    default: return "check the path, and the permissions of the file and its directory";
  }
}

/// The descriptor that a path such as /dev/fd/1 stands for.
std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code absent;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", absent)) return std::nullopt;
  const std::string name = path.filename();
  int descriptor = -1;
  const char* const end = name.data() + name.size();
  return std::from_chars(name.data(), end, descriptor).ptr == end ? descriptor : -1;
}

}  // namespace

class OutputFile::Sink : public std::streambuf {
 public:
  explicit Sink(const fs::path& path) : name_(path), target_(path) {
    setp(buffer_.data(), buffer_.data() + buffer_.size());
  }
  ~Sink() override {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;

  void open() {
    follow_links();
    // Renaming over the file behind /dev/stdout would cut it off from the shell that opened it.
    if (const std::optional<int> own = own_descriptor(target_)) {
      descriptor_ = checked(::fcntl(*own, F_DUPFD_CLOEXEC, kFirstFreeDescriptor));
      return;
    }
    struct stat earlier{};
    if (::stat(target_.c_str(), &earlier) != 0) {
      if (errno != ENOENT || target_.empty()) fail(errno);
      open_temporary(0666);
    } else if (S_ISREG(earlier.st_mode)) {
      checked(::access(target_.c_str(), W_OK));
      open_temporary(0600);
      checked(::fchmod(descriptor_, earlier.st_mode & 0777));
    } else {
      descriptor_ = checked(::open(target_.c_str(), O_WRONLY | O_CLOEXEC));
    }
    if (descriptor_ < kFirstFreeDescriptor) {
      const int moved = checked(::fcntl(descriptor_, F_DUPFD_CLOEXEC, kFirstFreeDescriptor));
      ::close(std::exchange(descriptor_, moved));
    }
  }

  fs::path replaced() const {
    std::error_code unknown;
    return replaces_ ? fs::weakly_canonical(fs::absolute(target_, unknown), unknown) : fs::path();
  }

  void close() {
    if (buffer_.empty()) return;
    sync();
    if (replaces_) {
      checked(::fsync(descriptor_));
      if (temporary_.empty()) name_temporary();
    }
    checked(::close(std::exchange(descriptor_, -1)));
    setp(nullptr, nullptr);
    buffer_ = std::vector<char>();
  }

  void commit() {
    close();
    if (!replaces_) return;
    checked(::rename(temporary_.c_str(), target_.c_str()));
    temporary_.clear();
  }

 protected:
  int sync() override {
    if (fault_ != 0) fail(fault_);
    for (const char* next = pbase(); next < pptr();) {
      const ssize_t written = ::write(descriptor_, next, pptr() - next);
      if (written >= 0) {
        next += written;
      } else if (errno != EINTR) {
        fail(fault_ = errno);
      }
    }
    setp(pbase(), epptr());
    return 0;
  }

  int_type overflow(int_type next) override {
    sync();
    return next == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(next));
  }

 private:
  [[noreturn]] void fail(int code) const {
    throw InputError(
        fmt::format("cannot write '{}': {}", name_, std::generic_category().message(code)),
        remedy_for(code));
  }

  int checked(int result) const {
    if (result < 0) fail(errno);
    return result;
  }

  /// Stops at a link's target even if that does not exist yet.
  void follow_links() {
    for (unsigned links = 0; !own_descriptor(target_); ++links) {
      std::error_code not_a_link;
      const fs::path next = fs::read_symlink(target_, not_a_link);
      if (not_a_link) return;
      if (links == kMaxLinks) fail(ELOOP);
      target_ = target_.parent_path() / next;
    }
  }

  fs::path spare_name() const {
    std::random_device random;
    return target_.parent_path() / fmt::format(".qlathe-{:x}{:x}.tmp", random(), random());
  }

  /// Where the file system allows it, the temporary has no name, so not even a kill leaves it.
  void open_temporary(mode_t mode) {
    replaces_ = true;
    descriptor_ =
        ::open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (descriptor_ >= 0) return;
    const fs::path path = spare_name();
    descriptor_ = checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    temporary_ = path;
  }

  void name_temporary() {
    const fs::path path = spare_name();
    const std::string open_file = fmt::format("/proc/self/fd/{}", descriptor_);
    checked(::linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW));
    temporary_ = path;
  }

  std::string name_;
  fs::path target_;
  fs::path temporary_;
  bool replaces_ = false;
  int descriptor_ = -1;
  int fault_ = 0;  ///< After a failed write, the file can never be committed.
  std::vector<char> buffer_ = std::vector<char>(1 << 18);  ///< Empty once the file is closed.
};

OutputFile::OutputFile(const fs::path& path)
    : sink_(std::make_unique<Sink>(path)), stream_(sink_.get()) {
  sink_->open();
  stream_.exceptions(std::ios::badbit);
}

OutputFile::~OutputFile() = default;

void OutputFile::close() {
  sink_->close();
  stream_.exceptions(std::ios::goodbit);
  stream_.setstate(std::ios::badbit);
}

void OutputFile::commit() { sink_->commit(); }

fs::path OutputFile::replaced() const { return sink_->replaced(); }

}  // namespace qlathe
