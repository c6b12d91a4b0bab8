#include "support/interrupt.h"

#include <chrono>
#include <utility>

namespace qlathe {
namespace {

constexpr std::chrono::milliseconds kBetweenAsks{50};

thread_local InterruptWatch* current_watch = nullptr;
thread_local std::chrono::steady_clock::time_point next_ask;

}  // namespace

InterruptWatch::InterruptWatch(std::function<bool()> wanted)
    : wanted_(std::move(wanted)), outer_(std::exchange(current_watch, this)) {}

InterruptWatch::~InterruptWatch() { current_watch = outer_; }

InterruptWatch* InterruptWatch::current() { return current_watch; }

bool InterruptWatch::ask() {
  if (outer_ != nullptr && outer_->ask()) return true;
  if (!fired_ && wanted_()) fired_ = true;
  return fired_;
}

BorrowedWatch::BorrowedWatch(InterruptWatch* watch) : own_(std::exchange(current_watch, watch)) {}

BorrowedWatch::~BorrowedWatch() { current_watch = own_; }

void allow_interrupt() {
  if (current_watch == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_ask) return;
  next_ask = now + kBetweenAsks;
  if (current_watch->ask()) throw Interrupted{};
}

}  // namespace qlathe
