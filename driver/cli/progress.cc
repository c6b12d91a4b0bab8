#include "driver/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <string>

namespace qlathe::driver::cli {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

std::string rough_duration(double seconds) {
  constexpr double kHour = 3600;
  constexpr double kDay = 24 * kHour;
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 2 * kHour) return fmt::format("{:.0f} minutes", seconds / 60);
  if (seconds < 2 * kDay) return fmt::format("{:.0f} hours", seconds / kHour);
  return fmt::format("{:.3g} days", seconds / kDay);
}

}  // namespace

ProgressLine::ProgressLine(std::ostream& stream)
    : stream_(stream), listener_([this](const runtime::Progress& progress) { update(progress); }) {}

ProgressLine::~ProgressLine() {
  if (must_clear_) stream_ << kClearLine << std::flush;
}

void ProgressLine::update(const runtime::Progress& progress) {
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  if (elapsed < next_report_) return;
  std::string text = progress.what;
  if (progress.share_done > 0) text += fmt::format(": {:.1f}% done", 100 * progress.share_done);
  if (progress.seconds_left) {
    text += fmt::format(", about {} left", rough_duration(*progress.seconds_left));
  }
  must_clear_ = isatty(STDERR_FILENO) != 0;
  // A log gets few lines, however long the job.
  next_report_ = must_clear_ ? elapsed + 0.5 : 2 * elapsed;
  stream_ << (must_clear_ ? std::string(kClearLine) + text : text + '\n') << std::flush;
}

}  // namespace qlathe::driver::cli
