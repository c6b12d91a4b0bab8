#pragma once

#include <atomic>
#include <functional>

namespace qlathe {

/// Unwinds a job that was asked to stop. It is no std::exception, so nothing reports it as a fault.
struct Interrupted {};

/// While it lives, long jobs on this thread ask `wanted` about 20 times a second whether to stop,
/// after asking the watches around it. The threads that help ask too. One yes holds for good.
class InterruptWatch {
 public:
  explicit InterruptWatch(std::function<bool()> wanted);
  ~InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  /// The innermost one of this thread, or null.
  static InterruptWatch* current();
  /// Whether its own `wanted` has said yes.
  bool has_fired() const { return fired_; }

 private:
  friend void allow_interrupt();
  bool ask();

  std::function<bool()> wanted_;
  InterruptWatch* outer_;
  std::atomic<bool> fired_ = false;
};

/// While it lives, this thread is under the watch of the thread that it helps, which may be null.
class BorrowedWatch {
 public:
  explicit BorrowedWatch(InterruptWatch* watch);
  ~BorrowedWatch();
  BorrowedWatch(const BorrowedWatch&) = delete;
  BorrowedWatch& operator=(const BorrowedWatch&) = delete;

 private:
  InterruptWatch* own_;
};

/// Throws Interrupted if this thread's watch wants it. Costs at most a look at the clock.
void allow_interrupt();

}  // namespace qlathe
