#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Lets a long job say how far it is, from any depth. All of this is for one thread, and costs
/// next to nothing while nobody listens.
namespace qlathe::runtime {

struct Progress {
  std::string what;  ///< The steps that are under way, outermost first.
  double share_done = 0;
  std::optional<double> seconds_left;  ///< Of the last of them.
};

/// How far a step was, this long after it began.
struct ProgressMark {
  double seconds = 0;
  double share_done = 0;
};

/// Extrapolates the later half of the marks, since work that is done once comes early. There is no
/// estimate while the pace is unsteady.
std::optional<double> seconds_left(std::span<const ProgressMark> marks);

/// While it lives, `hear` is called a few times a second during steps. It may throw to stop them.
class ProgressListener {
 public:
  explicit ProgressListener(std::function<void(const Progress&)> hear);
  ~ProgressListener();
  ProgressListener(const ProgressListener&) = delete;
  ProgressListener& operator=(const ProgressListener&) = delete;

 private:
  friend class Step;

  std::function<void(const Progress&)> hear_;
  ProgressListener* outer_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// A piece of work, in any unit. The text must outlive it. The step that is reported is the
/// innermost one that has taken a while.
class Step {
 public:
  Step(std::string_view verb, std::string_view name, double total);
  ~Step();
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  void reach(double done);
  /// The steps that begin directly within this one from now on are each this much of it.
  void set_part(double size) { part_ = size; }
  /// Adds to the innermost step, if there is one.
  static void advance(double amount);

 private:
  void report(ProgressListener& listener);

  std::string_view verb_;
  std::string_view name_;
  double total_;
  double done_ = 0;
  double part_ = 0;
  std::vector<ProgressMark> marks_;
  Step* outer_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace qlathe::runtime
