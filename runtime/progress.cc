#include "runtime/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include "support/interrupt.h"

namespace qlathe::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kBetweenReports(200);
/// In seconds. A younger step says little about its speed.
constexpr double kSettled = 1;
constexpr double kMostChangeOfPace = 4;

thread_local ProgressListener* present_listener = nullptr;
thread_local Step* innermost_step = nullptr;

}  // namespace

std::optional<double> seconds_left(std::span<const ProgressMark> marks) {
  if (marks.size() < 3) return std::nullopt;
  const std::size_t quarter = std::max<std::size_t>(1, marks.size() / 4);
  const ProgressMark& now = marks.back();
  const auto before = [&](std::size_t count) { return marks[marks.size() - 1 - count]; };
  const auto pace = [](const ProgressMark& from, const ProgressMark& to) {
    return (to.share_done - from.share_done) / (to.seconds - from.seconds);
  };
  const double earlier = pace(before(2 * quarter), before(quarter));
  const double later = pace(before(quarter), now);
  if (!(kMostChangeOfPace * std::min(earlier, later) > std::max(earlier, later))) {
    return std::nullopt;
  }
  return (1 - now.share_done) / pace(before(2 * quarter), now);
}

ProgressListener::ProgressListener(std::function<void(const Progress&)> hear)
    : hear_(std::move(hear)), outer_(std::exchange(present_listener, this)) {}

ProgressListener::~ProgressListener() { present_listener = outer_; }

Step::Step(std::string_view verb, std::string_view name, double total)
    : verb_(verb), name_(name), total_(total), outer_(std::exchange(innermost_step, this)) {}

Step::~Step() { innermost_step = outer_; }

void Step::advance(double amount) {
  if (innermost_step != nullptr) innermost_step->reach(innermost_step->done_ + amount);
}

void Step::reach(double done) {
  done_ = done;
  allow_interrupt();
  if (present_listener == nullptr || Clock::now() < present_listener->last_ + kBetweenReports)
    return;
  present_listener->last_ = Clock::now();
  report(*present_listener);
}

void Step::report(ProgressListener& listener) {
  const Step* step = nullptr;
  double share = 0;
  for (Step* each = this; each != nullptr; each = each->outer_) {
    share =
        each->total_ > 0 ? std::min(1.0, (each->done_ + share * each->part_) / each->total_) : 0;
    const double age = std::chrono::duration<double>(listener.last_ - each->start_).count();
    each->marks_.push_back({age, share});
    const bool stands_alone =
        each->outer_ == nullptr || (each->outer_->part_ == 0 && age >= kSettled);
    if (step == nullptr && stands_alone) step = each;
  }
  Progress progress{.share_done = step->marks_.back().share_done,
                    .seconds_left = seconds_left(step->marks_)};
  for (const Step* named = step; named != nullptr; named = named->outer_) {
    const bool is_part = named->outer_ != nullptr && named->outer_->part_ > 0;
    // Between the outermost step and the reported one, names would only fill the line.
    if (is_part || (named != step && named->outer_ != nullptr)) continue;
    progress.what = fmt::format("{} '{}'{}{}", named->verb_, named->name_,
                                progress.what.empty() ? "" : ", ", progress.what);
  }
  listener.hear_(progress);
}

}  // namespace qlathe::runtime
