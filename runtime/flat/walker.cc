#include "runtime/flat/walker.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "runtime/flat/stretch.h"
#include "runtime/sparse/words.h"
#include "support/byte_sizes.h"
#include "support/error.h"

namespace qlathe::runtime::flat {
namespace {

/// Long enough for the dense engine to plan whole circuits, and short enough to stay in cache.
constexpr std::size_t kListGates = std::size_t{1} << 14;
constexpr double kMeasuringTime = 250;  ///< In nanoseconds, beside a pass over the state.
constexpr double kFusingTime = 60;      ///< In nanoseconds, for each gate as it was written.
constexpr std::size_t kSampleWords = std::size_t{1} << 21;

}  // namespace

Walker::Walker(const ir::Module& module, std::span<const Outline> outlines, Setup setup,
               Random& random)
    : Interpreter(module, module[*module.entry].qubit_count()),
      outlines_(outlines),
      setup_(std::move(setup)),
      random_(random),
      entry_wires_(module[*module.entry].qubit_count()),
      runs_(setup_.wires) {
  std::iota(entry_wires_.begin(), entry_wires_.end(), 0);
  if (setup_.spend) return;
  step_.emplace("running", module.name, 1);
  if (setup_.options.simulator == Simulator::Automatic &&
      dense_bytes(static_cast<int>(setup_.wires), setup_.options.precision) >
          static_cast<double>(setup_.options.memory_limit)) {
    growth_.emplace(setup_.wires, setup_.options.precision);
  }
}

std::span<const ir::Value> Walker::run_entry() {
  measured_ = 0;
  const std::span<const ir::Value> variables = enter(*module().entry, entry_wires_, {});
  flush();
  engine_->check_promises();
  return variables;
}

std::unique_ptr<Engine> Walker::run_once(const Report& report) {
  engine_ = setup_.start();
  report(run_entry(), 1);
  return std::move(engine_);
}

double Walker::sample(std::uint64_t shots, const Report& report) {
  samples_tail_ = true;
  shots_ = group_shots_ = shots;
  engine_ = setup_.start();
  double dropped = 0;
  do {
    const std::span<const ir::Value> variables = run_entry();
    if (samples_ && group_shots_ > 1) {
      finish_from_samples(report);
    } else {
      report(variables, group_shots_);
    }
    samples_.reset();
    dropped = std::max(dropped, engine_->dropped_weight());
  } while (resume());
  return dropped;
}

void Walker::explore(const ForkRule& forks, const LeafReport& report) {
  fork_rule_ = &forks;
  engine_ = setup_.start();
  do {
    const std::span<const ir::Value> variables = run_entry();
    report(variables, chance_, *engine_);
  } while (resume());
}

void Walker::postpone(Branch branch) {
  // The limit is three quarters of memory by default, so copies fit beside a state that fills it.
  if (saved_bytes_ + engine_->bytes() <= setup_.options.memory_limit / 4) {
    branch.saved = engine_->clone();
    saved_bytes_ += branch.saved->bytes();
  }
  branches_.push_back(std::move(branch));
}

bool Walker::resume() {
  if (branches_.empty()) return false;
  Branch branch = std::move(branches_.back());
  branches_.pop_back();
  history_.resize(branch.depth);
  history_.push_back(branch.outcome);
  group_shots_ = branch.shots;
  chance_ = branch.chance;
  skip_until_ = branch.saved ? branch.depth + 1 : 0;
  if (branch.saved) saved_bytes_ -= branch.saved->bytes();
  engine_ = std::move(branch.saved);
  if (!engine_) engine_ = setup_.start();
  return true;
}

void Walker::draw_samples(std::uint64_t wanted) {
  const std::uint64_t most = 1 + kSampleWords / (setup_.wires / 64 + 1);
  samples_ = engine_->sample(std::min(wanted, most), random_);
  sample_.assign((*samples_)[0].begin(), (*samples_)[0].end());
}

void Walker::finish_from_samples(const Report& report) {
  skip_until_ = std::numeric_limits<std::size_t>::max();
  Step drawing("drawing shots of", module().name, static_cast<double>(group_shots_));
  for (std::uint64_t left = group_shots_;; draw_samples(left)) {
    const StateList& states = *samples_;
    for (std::size_t first = 0, next = 0; first < states.size(); first = next) {
      while (next < states.size() && std::ranges::equal(states[next], states[first])) ++next;
      std::ranges::copy(states[first], sample_.begin());
      report(run_entry(), next - first);
    }
    left -= states.size();
    if (left == 0) return;
    drawing.reach(static_cast<double>(group_shots_ - left));
    report_progress(0);
  }
}

std::size_t Walker::step(Frame& frame, std::size_t position) {
  const ir::Op& op = frame.body->ops[position];
  if (ir::is_fixed_gate(op.code) && !is_skipping()) {
    std::array<Wire, 3> wires{};
    for (unsigned i = 0; i < ir::info(op.code).qubits; ++i) wires[i] = frame.wire(op.qubit(i));
    gate(op.code, wires);
    return position + 1;
  }
  const Outline& outline = outlines_[ir::index(frame.id)];
  if (is_skipping() && outline.next_event[position] != position)
    return outline.next_event[position];
  if (op.code == ir::OpCode::Measure && samples_ && is_skipping() && frame_is_last_ &&
      position >= outline.tail && measured_ >= history_.size()) {
    // Every distinct shot comes this way, so a run of last measurements is read off at once.
    const std::vector<ir::Op>& ops = frame.body->ops;
    for (; position < ops.size() && ops[position].code == ir::OpCode::Measure; ++position) {
      frame.variables[ir::index(ops[position].variable())].word =
          sparse::bit_at(sample_.data(), frame.wire(ops[position].qubit(0)));
    }
    return position;
  }
  if (fork_rule_ != nullptr && (op.code == ir::OpCode::Measure || op.code == ir::OpCode::Reset)) {
    forks_here_ = (*fork_rule_)(frame.id, op);
  }
  const bool was_last = frame_is_last_;
  in_tail_ = was_last && position >= outline.tail;
  if (op.code == ir::OpCode::Call) frame_is_last_ = was_last && position + 1 >= outline.tail;
  const std::size_t next = Interpreter::step(frame, position);
  frame_is_last_ = was_last;
  return next;
}

void Walker::gate(ir::OpCode code, const std::array<Wire, 3>& wires) {
  using enum ir::OpCode;
  if (is_skipping()) return;
  if (setup_.weighs_promises && (code == And || code == Unand)) {
    if (code == And) require_no_weight(wires[2], "an AND finds its target");
    waiting_.add(CCX, wires);
    if (code == Unand) require_no_weight(wires[2], "the undoing of an AND leaves its target");
  } else {
    waiting_.add(code, wires);
  }
  if (++gates_waiting_ == kListGates) flush();
}

void Walker::phase(std::optional<Wire> wire, double angle) {
  if (is_skipping()) return;
  waiting_.add_phase(wire, angle);
  if (++gates_waiting_ == kListGates) flush();
}

void Walker::require_no_weight(Wire wire, std::string_view fault) {
  flush();
  const double probability = engine_->probability(wire);
  if (probability <= broken_promise(setup_.options.precision)) return;
  throw CheckFailure(
      fmt::format("{}, qubit {}, in state 1 with probability {:.3g}", fault, wire, probability),
      "use ccx where the target may be 1");
}

void Walker::flush() {
  if (gates_waiting_ == 0 && waiting_.gates.empty()) return;
  if (setup_.spend) setup_.spend(kFusingTime * static_cast<double>(waiting_.gates.size()));
  if (engine_->takes_fused_gates()) {
    const bool has_more_windows = windows_.collapse(waiting_, true);
    engine_->note_dropped(runs_.fuse(waiting_));
    if (has_more_windows) windows_.collapse(waiting_);
    if (growth_) growth_->read(waiting_);
  }
  engine_->scale(waiting_.scale);
  const double each = static_cast<double>(std::exchange(gates_waiting_, 0)) /
                      static_cast<double>(std::max<std::size_t>(1, waiting_.gates.size()));
  double done = 0;
  const Heartbeat heartbeat = [&](double gates, double nanoseconds) {
    check_growth(static_cast<std::size_t>(done += gates));
    if (setup_.spend) setup_.spend(nanoseconds);
    report_progress(gates * each);
  };
  for (std::span<const Gate> rest = waiting_.gates; !rest.empty();) {
    rest = rest.subspan(engine_->run(waiting_, rest, heartbeat));
    if (!rest.empty()) engine_ = engine_->successor();
  }
  waiting_.clear();
}

void Walker::check_growth(std::size_t gate) const {
  const std::size_t limit = setup_.options.memory_limit;
  if (!growth_ || !growth_->outgrows(gate, engine_->bytes(), limit)) return;
  const int peak = growth_->peak_from(gate);
  throw TooLarge(fmt::format("the state is growing towards 2^{} amplitudes, which need at least {} "
                             "of memory; the limit is {}",
                             peak, in_binary_units(dense_bytes(peak, setup_.options.precision)),
                             in_binary_units(static_cast<double>(limit))),
                 "simulate a smaller case, or raise the memory limit; if its amplitudes cancel "
                 "before then, --simulator sparse goes on regardless");
}

void Walker::report_progress(double gates) {
  if (!step_) return;
  if (measured_ >= history_.size()) {
    share_done_ += gates / std::max(1.0, outlines_[ir::index(*module().entry)].gates) *
                   static_cast<double>(group_shots_) / static_cast<double>(shots_);
  }
  step_->reach(share_done_);
  if (setup_.options.progress) setup_.options.progress(std::min(share_done_, 1.0));
}

bool Walker::measure(Wire wire) {
  if (!is_skipping()) {
    flush();
    if (growth_) growth_->collapse(wire);
    if (setup_.spend) setup_.spend(kMeasuringTime + static_cast<double>(engine_->bytes()) / 16);
  }
  if (measured_ < history_.size()) {
    const bool outcome = history_[measured_++];
    if (!is_skipping()) engine_->force(wire, outcome);
    return outcome;
  }
  if (in_tail_ && samples_tail_) {
    if (!samples_) draw_samples(group_shots_);
    return sparse::bit_at(sample_.data(), wire);
  }
  const bool outcome = forks_here_        ? fork(wire)
                       : group_shots_ > 1 ? split(wire)
                                          : engine_->measure(wire, draw_uniform(random_));
  history_.push_back(outcome);
  ++measured_;
  return outcome;
}

bool Walker::split(Wire wire) {
  const double probability = engine_->probability(wire);
  const std::uint64_t ones =
      std::binomial_distribution<std::uint64_t>(group_shots_, probability)(random_);
  bool outcome = ones > 0;
  if (ones > 0 && ones < group_shots_) {
    // The smaller part goes first, so at most log2(shots) branches wait.
    outcome = 2 * ones < group_shots_;
    const std::uint64_t waiting = outcome ? group_shots_ - ones : ones;
    postpone({measured_, !outcome, waiting});
    group_shots_ -= waiting;
  }
  engine_->force(wire, outcome);
  return outcome;
}

bool Walker::fork(Wire wire) {
  // Always taking the likelier outcome might never leave a loop.
  if (chance_ < kNegligibleFork) return engine_->measure(wire, draw_uniform(random_));
  const double probability = engine_->probability(wire);
  const bool outcome = probability > 0.5;
  const double lesser = chance_ * std::min(probability, 1 - probability);
  if (lesser >= kNegligibleFork) postpone({measured_, !outcome, 1, lesser});
  chance_ -= lesser;
  engine_->force(wire, outcome);
  return outcome;
}

void Walker::reset(Wire wire) {
  if (!measure(wire)) return;
  if (in_tail_ && samples_tail_) {
    sparse::flip_bit(sample_.data(), wire);
  } else if (!is_skipping()) {
    waiting_.add(ir::OpCode::X, {wire});
  }
}

}  // namespace qlathe::runtime::flat
