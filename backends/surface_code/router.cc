#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "backends/surface_code/bookings.h"
#include "backends/surface_code/priorities.h"
#include "backends/surface_code/schedule.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace qlathe::backends::surface_code {
namespace {

/// Gaps further than this behind the latest start are not searched, which keeps routing linear.
constexpr Step kLookBack = 128;

/// An operation with more touches takes the first delivery that works, and not the best.
constexpr std::size_t kWideOperation = 16;

constexpr std::size_t kBetweenInterrupts = 256;

/// Decides when each operation runs, from what its patches and outcomes wait for.
class Router {
 public:
  Router(const FloorPlan& plan, std::span<const Tile> placement, std::uint32_t stored,
         const Timing& timing)
      : plan_(plan),
        placement_(placement),
        timing_(timing),
        floor_(plan, placement),
        patches_(placement.size() + stored) {}

  Schedule run(const std::vector<Operation>& operations) {
    floor_.start(operations.size());
    decided_.assign(operations.size(), 0);
    latest_start_ = 0;
    refusals_.clear();
    priorities_ = priorities_of(operations, patches_.size(), timing_);
    for (std::size_t done = 0; const std::uint32_t i : priorities_.order) {
      if (done++ % kBetweenInterrupts == 0) allow_interrupt();
      floor_.begin_operation(current_ = i);
      add(operations[i]);
    }
    std::ranges::fill(patches_, Patch{});
    return floor_.finish();
  }

 private:
  using Side = Bookings::Side;
  struct Patch {
    ByBasis<Step> ready;   ///< When a touch in this basis may start.
    ByBasis<Round> known;  ///< When the Pauli frame of an outcome in this basis is settled.
  };

  Step ready(Touch touch) const { return patches_[touch.qubit].ready[touch.basis]; }
  Round known(Touch touch) const { return patches_[touch.qubit].known[touch.basis]; }
  Step idle(Touch touch) const { return std::ranges::max(patches_[touch.qubit].ready.values); }
  template <class Time>
  static void raise(Time& time, std::type_identity_t<Time> to) {
    time = std::max(time, to);
  }
  Round round_of(Step step) const { return Round{step} * timing_.step_rounds; }
  /// The first step that starts no sooner.
  Step step_from(Round round) const {
    return (round + timing_.step_rounds - 1) / timing_.step_rounds;
  }

  Step ready(Side side) const {
    Step step = 0;
    for (const Touch& touch : side) raise(step, ready(touch));
    return step;
  }
  Round known(Side side) const {
    Round round = 0;
    for (const Touch& touch : side) raise(round, known(touch));
    return round;
  }

  void hold(Side side, Step until) {
    for (const Touch& touch : side) raise(patches_[touch.qubit].ready[other(touch.basis)], until);
  }
  void hold_whole(Touch touch, Step until) { patches_[touch.qubit].ready = {{until, until}}; }
  /// The side's Pauli joins the frame in this round.
  void frame_update(Side side, Round round) {
    for (const Touch& touch : side) raise(patches_[touch.qubit].known[other(touch.basis)], round);
    floor_.last_until(step_from(round));
  }

  void add(const Operation& operation) {
    Round allowed = 0;
    for (const std::uint32_t source : operation.after) {
      if (source == kNothing) continue;
      raise(allowed, source == kEarlier ? timing_.reaction : decided_[source]);
    }
    const Step horizon = std::max(latest_start_, kLookBack + 1) - kLookBack - 1;
    floor_.forget_before(std::max(horizon, Step{1}) - 1);
    const Step searched = std::max(step_from(allowed), horizon);
    const std::size_t first_action = floor_.schedule().actions.size();
    switch (operation.kind) {
      case Kind::Controlled:
        if (!try_late_choice(operation, horizon, allowed)) {
          add_controlled(operation, std::max(searched, Step{1}) - 1);
        }
        break;
      case Kind::S: add_s(operation.touches, searched); break;
      case Kind::T: add_t(operation.touches, searched); break;
      case Kind::And:
      case Kind::Toffoli: add_ccz(operation, searched); break;
      case Kind::Hadamard: add_hadamard(operation, searched); break;
      case Kind::Move: add_move(operation.touches[0], operation.touches[1], searched); break;
      case Kind::Measure:
      case Kind::Reset:
        operation.touches.size() > 1 ? add_joint_measurement(operation.touches, searched)
                                     : add_instant(operation, step_from(allowed));
        break;
      case Kind::Pauli:
      case Kind::Join: frame_update(operation.touches, decided_[current_] = allowed);
    }
    for (const Action& action : std::span(floor_.schedule().actions).subspan(first_action)) {
      raise(latest_start_, action.start);
      floor_.last_until(action.start + action.steps);
    }
  }

  void add_instant(const Operation& operation, Step from) {
    const Touch touch = operation.touches[0];
    const Step start = std::max(from, idle(touch));
    floor_.book(0, start, 0, {});
    hold_whole(touch, start);
    decided_[current_] = std::max(round_of(start), known(touch)) + timing_.reaction;
    if (operation.kind == Kind::Reset && !operation.conditional) patches_[touch.qubit].known = {};
  }

  void add_joint_measurement(Side side, Step from) {
    Step start = std::max({from, idle(side[0]), ready(side)});
    while (!floor_.has_free_doors(side, start) ||
           !std::ranges::any_of(floor_.doors(side[0]), [&](Tile door) {
             return floor_.is_free(door, start) &&
                    floor_.grow(door, side.subspan(1), start, trees_[0]);
           })) {
      ++start;
    }
    floor_.book(0, start, 1, trees_[0]);
    decided_[current_] = std::max(round_of(start + 1), known(side)) + timing_.reaction;
    hold(side, start + 1);
    hold_whole(side[0], start + 1);
    frame_update(side.subspan(1),
                 std::max(round_of(start + 1), known({side[0].qubit, other(side[0].basis)})));
  }

  void add_s(Side side, Step from) {
    for (Step start = std::max(from, ready(side));; ++start) {
      if (!floor_.has_free_doors(side, start)) continue;
      for (const Tile& door : floor_.doors(side[0])) {
        if (!floor_.is_free(door, start, kSSteps) ||
            !floor_.grow(door, side.subspan(1), start, trees_[0])) {
          continue;
        }
        floor_.book(0, start, 1, trees_[0]);
        floor_.book(1, start + 1, kSSteps - 1, {&door, 1});
        hold(side, start + 1);
        return frame_update(side, std::max(round_of(start + kSSteps), known(side)));
      }
    }
  }

  void add_hadamard(const Operation& operation, Step from) {
    const Touch touch = operation.touches[0];
    for (Step start = std::max(from, idle(touch));; ++start) {
      for (const Basis basis : {Basis::Z, Basis::X}) {
        for (const Tile& door : floor_.doors({touch.qubit, basis})) {
          if (!floor_.is_free(door, start, kRotationSteps)) continue;
          floor_.book(0, start, kRotationSteps, {&door, 1});
          hold_whole(touch, start + kRotationSteps);
          ByBasis<Round>& frame = patches_[touch.qubit].known;
          return frame.values.fill(
              std::max(round_of(start + kRotationSteps), std::ranges::max(frame.values)));
        }
      }
    }
  }

  /// The ancilla lives on one tile for both steps, beside a control or beside a target.
  bool try_controlled(const std::array<std::span<const Touch>, 2>& sides,
                      const std::array<Step, 2>& steps) {
    if (!floor_.has_free_doors(sides[0], steps[0]) || !floor_.has_free_doors(sides[1], steps[1]))
      return false;
    const unsigned narrow = sides[1].size() < sides[0].size();
    for (const unsigned home : {narrow, 1 - narrow}) {
      for (const Tile ancilla : floor_.doors(sides[home][0])) {
        // The far side is the likelier to fail.
        if (!floor_.is_free(ancilla, std::min(steps[0], steps[1]), 2) ||
            !floor_.grow(ancilla, sides[1 - home], steps[1 - home], trees_[1 - home]) ||
            !floor_.grow(ancilla, sides[home], steps[home], trees_[home])) {
          continue;
        }
        for (const unsigned part : {0, 1}) floor_.book(part, steps[part], 1, trees_[part]);
        return true;
      }
    }
    return false;
  }

  /// Only the second merge waits for a condition. The first just copies a value to the ancilla,
  /// which an X measurement undoes.
  void add_controlled(const Operation& operation, Step from) {
    const std::array sides{operation.side(0), operation.side(1)};
    const std::array earliest{std::max(from, ready(sides[0])), std::max(from, ready(sides[1]))};
    const std::array settled{known(sides[0]), known(sides[1])};
    for (Step start = std::max(std::ranges::max(earliest), from + 1) - 1;; ++start) {
      const Step preferred = priorities_.targets_first[current_];
      for (const Step late : {preferred, 1 - preferred}) {
        const std::array steps{start + late, start + 1 - late};
        if (steps[0] < earliest[0] || steps[1] < earliest[1]) continue;
        if (!try_controlled(sides, steps)) continue;
        for (const unsigned part : {0, 1}) {
          hold(sides[part], steps[part] + 1);
          frame_update(sides[part], std::max(round_of(start + 2), settled[1 - part]));
        }
        return;
      }
    }
  }

  /// Merges with one of the ports, which is then taken for `gap` steps. Returns the step.
  Step visit_port(Side side, std::span<const Tile> ports, Step from, Step gap) {
    for (Step start = from;; ++start) {
      if (is_crowded(start) || !floor_.has_free_doors(side, start)) continue;
      ports_.clear();
      for (const Tile port : ports) {
        // Every stay is equally long, so any that overlaps this one covers one of its ends.
        if (floor_.is_free(port, start) && floor_.is_free(port, start + gap - 1)) {
          ports_.push_back(port);
        }
      }
      if (ports_.empty()) continue;
      const std::optional<Tile> port = floor_.merge_with_port(0, side, start, ports_);
      if (!port) {
        note_refusal(start);
        continue;
      }
      floor_.take_port(*port, start, start + gap);
      return start;
    }
  }

  /// After the merge the state waits at its port, until the outcome says whether to measure it in
  /// the X basis or the Y basis. So the S correction never touches the patch.
  void add_t(Side side, Step from) {
    const Step readable = std::max(step_from(known(side)), Step{1}) - 1;
    const Step start = visit_port(side, plan_.t_ports, std::max({from, ready(side), readable}),
                                  std::max(2 + step_from(timing_.reaction), timing_.t_period));
    hold(side, start + 1);
    frame_update(side, round_of(start + 2) + timing_.reaction);
  }

  void add_move(Touch dock, Touch slot, Step from) {
    const Step end = 1 + visit_port({&dock, 1}, plan_.store_ports,
                                    std::max({from, idle(dock), idle(slot)}), timing_.store_period);
    std::swap(patches_[dock.qubit], patches_[slot.qubit]);
    for (const Touch touch : {dock, slot}) {
      hold_whole(touch, end);
      for (Round& round : patches_[touch.qubit].known.values) raise(round, round_of(end));
    }
  }

  /// If waiting for the condition would hold the patches up, and a pair is free by then, merges
  /// with the pair at once.
  bool try_late_choice(const Operation& operation, Step from, Round allowed) {
    if (plan_.pair_ports.empty() || !operation.may_choose_late()) return false;
    const std::array sides{operation.side(0), operation.side(1)};
    const std::array earliest{ready(sides[0]), ready(sides[1])};
    const Step decided = step_from(allowed);
    const Step lead = step_from(timing_.reaction) + 2;
    Step start = std::max({from + lead, std::ranges::max(earliest) + lead - 1, decided}) - lead;
    for (; std::max(start, std::ranges::max(earliest)) < decided; ++start) {
      for (const std::array<Tile, 2>& ports : plan_.pair_ports) {
        const Step refilled = decided + kChoiceSteps;
        if (!floor_.is_free(ports[0], start, refilled - start)) continue;
        ports_.assign(ports.begin(), ports.end());
        const unsigned first = earliest[1] < earliest[0];
        if (!floor_.merge_between(first, sides[first], std::max(start, earliest[first]), decided,
                                  ports_))
          continue;
        const unsigned second = 1 - first;
        if (!floor_.merge_between(second, sides[second], std::max(start, earliest[second]), decided,
                                  ports_)) {
          floor_.cancel_last();
          continue;
        }
        floor_.take_port(ports[0], start, refilled);
        Round chosen = allowed;
        for (const Action& merge : std::span(floor_.schedule().actions).last(2)) {
          hold(sides[merge.part], merge.start + 1);
          raise(chosen, round_of(merge.start + 1));
        }
        const std::array settled{known(sides[0]), known(sides[1])};
        for (const unsigned i : {0, 1}) frame_update(sides[i], std::max(chosen, settled[1 - i]));
        return true;
      }
    }
    return false;
  }

  /// A CCZ state's three sides, and what they wait for.
  struct Request {
    std::array<Side, 3> sides;
    std::array<Step, 3> ready;
    std::uint32_t steering;  ///< How many of its merges choose a correction.
    Round known;
    bool wide;
  };
  struct Merge {
    Action action;
    std::vector<Tile> tiles;
  };
  struct Delivery {
    std::uint32_t factory = 0;
    std::uint32_t first_part = 0;
    Step delay = 0;  ///< Of its merges together, past when each could have been.
    Step first = kNothing;
    Round chosen = 0;  ///< When its corrections join the frame.
    Step refilled = 0;
  };

  /// Books the three merges one after another, each as early as it can be. If they do not fit in a
  /// few steps, or are delayed by more than `slack`, or the factory is not free for long enough,
  /// books nothing.
  bool try_delivery(const Request& request, Delivery& delivery, Step start, Step slack) {
    const std::array<Tile, 3>& ports = plan_.ccz_ports[delivery.factory];
    ports_.assign(ports.begin(), ports.end());
    const Step end = std::max(start, std::ranges::max(request.ready)) + (request.wide ? 8 : 3);
    Round read = request.known;
    std::uint32_t booked = 0;
    for (; booked < 3; ++booked) {
      const std::uint32_t part = (delivery.first_part + booked) % 3;
      const Step earliest = std::max(start, request.ready[part]);
      if (!floor_.merge_between(part, request.sides[part], earliest,
                                std::min(end, earliest + slack - delivery.delay + 1), ports_)) {
        break;
      }
      const Step step = floor_.schedule().actions.back().start;
      delivery.delay += step - earliest;
      delivery.first = std::min(delivery.first, step);
      raise(part < request.steering ? read : delivery.chosen, round_of(step + 1));
    }
    raise(delivery.chosen, read + timing_.reaction);
    delivery.refilled =
        std::max(delivery.first + timing_.ccz_period, step_from(delivery.chosen) + kChoiceSteps);
    if (booked == 3 &&
        floor_.is_free(ports[0], delivery.first, delivery.refilled - delivery.first)) {
      return true;
    }
    for (; booked > 0; --booked) floor_.cancel_last();
    return false;
  }

  /// Of the nearest free factories and the orders of the merges, books the one that merges soonest.
  std::optional<Delivery> deliver(const Request& request, Step start) {
    constexpr unsigned kMostFactories = 3;
    // No delivery could free its factory sooner.
    Round read = std::max(request.known, round_of(start + 1));
    for (unsigned i = 0; i < request.steering; ++i) raise(read, round_of(request.ready[i] + 1));
    const Step stay =
        std::max(timing_.ccz_period, step_from(read + timing_.reaction) + kChoiceSteps - start);
    std::optional<Delivery> best;
    unsigned tried = 0;
    for (const std::uint32_t factory : factories_) {
      if (!floor_.is_free(plan_.ccz_ports[factory][0], start, stay)) continue;
      if (++tried > (request.wide ? 1 : kMostFactories)) break;
      for (std::uint32_t first_part = 0; first_part < (request.wide ? 1 : 3); ++first_part) {
        Delivery delivery{factory, first_part};
        if (!try_delivery(request, delivery, start, best ? best->delay - 1 : kLookBack)) continue;
        if (request.wide || delivery.delay == 0) return delivery;
        best = delivery;
        for (Merge& merge : set_aside_) {
          merge.action = floor_.schedule().actions.back();
          const std::span<const Tile> tiles = floor_.schedule().tiles_of(merge.action);
          merge.tiles.assign(tiles.begin(), tiles.end());
          floor_.cancel_last();
        }
      }
    }
    if (!best) {
      if (tried > 0) note_refusal(start);
      return best;
    }
    for (const auto& [action, tiles] : set_aside_) {
      floor_.book(action.part, action.start, 1, tiles, action.port);
    }
    return best;
  }

  /// Many independent operations would each search the same crowded steps for a way to a port. So
  /// a step is given up once it has refused a few.
  void note_refusal(Step step) {
    if (step >= refusals_.size()) refusals_.resize(step + 1);
    ++refusals_[step];
  }
  bool is_crowded(Step step) const {
    constexpr unsigned kMostRefusals = 3;
    return step < refusals_.size() && refusals_[step] >= kMostRefusals;
  }

  void add_ccz(const Operation& operation, Step from) {
    const bool is_and = operation.kind == Kind::And;
    const std::array sides{operation.side(0), operation.side(1), operation.side(2)};
    const Request request{
        sides,
        {ready(sides[0]), ready(sides[1]), is_and ? idle(sides[2][0]) : ready(sides[2])},
        is_and ? 2U : 3U,
        std::max({known(sides[0]), known(sides[1]), is_and ? 0 : known(sides[2])}),
        operation.touches.size() > kWideOperation};
    factories_.resize(plan_.ccz_ports.size());
    std::iota(factories_.begin(), factories_.end(), 0);
    std::ranges::sort(factories_, {}, [&](std::uint32_t f) {
      return std::pair(plan_.distance(plan_.ccz_ports[f][1], placement_[sides[0][0].qubit]), f);
    });
    // Merging long before the outcomes can be read would only keep the factory waiting.
    Step start = std::max({from + 1, std::ranges::max(request.ready),
                           std::max(step_from(request.known), Step{2}) - 1}) -
                 1;
    std::optional<Delivery> delivery;
    for (;; ++start) {
      if (is_crowded(start) || (request.wide && !floor_.has_free_doors(sides[0], start))) continue;
      delivery = deliver(request, start);
      if (delivery) break;
    }
    floor_.take_port(plan_.ccz_ports[delivery->factory][0], delivery->first, delivery->refilled);
    for (const Action& merge : std::span(floor_.schedule().actions).last(3)) {
      hold(sides[merge.part], merge.start + 1);
      if (is_and && merge.part == 2) hold_whole(sides[2][0], merge.start + 1);
    }
    frame_update(operation.touches, delivery->chosen);
    if (is_and) patches_[sides[2][0].qubit].known.values.fill(delivery->chosen);
  }

  const FloorPlan& plan_;
  std::span<const Tile> placement_;
  Timing timing_;
  Bookings floor_;
  std::vector<Patch> patches_;
  std::vector<Round> decided_;  ///< When each operation's outcome can be acted on.
  Priorities priorities_;
  std::array<std::vector<Tile>, 2> trees_;
  std::vector<Tile> ports_;
  std::vector<std::uint32_t> factories_;
  std::array<Merge, 3> set_aside_;      ///< Of the best delivery so far.
  std::vector<std::uint8_t> refusals_;  ///< In each step.
  std::uint32_t current_ = 0;
  Step latest_start_ = 0;
};

}  // namespace

std::vector<Schedule> route(const Program& program, const FloorPlan& plan,
                            std::span<const Tile> placement, const Timing& timing) {
  tbb::enumerable_thread_specific<std::optional<Router>> routers;
  std::vector<Schedule> schedules(program.stretches.size());
  for_each_index(schedules.size(), [&](std::size_t i) {
    std::optional<Router>& router = routers.local();
    if (!router) router.emplace(plan, placement, program.stored, timing);
    schedules[i] = router->run(program.stretches[i].operations);
  });
  return schedules;
}

}  // namespace qlathe::backends::surface_code
