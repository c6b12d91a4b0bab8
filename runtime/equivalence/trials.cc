#include "runtime/equivalence/trials.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "runtime/equivalence/ascent.h"
#include "runtime/equivalence/distance.h"
#include "runtime/progress.h"
#include "support/bits.h"
#include "support/error.h"

namespace qlathe::runtime::equivalence {
namespace {

/// The most input qubits for which the circuits' whole operators are compared.
constexpr std::size_t kOperatorQubits = 8;
constexpr std::size_t kMaxTerms = std::size_t{1} << 16;
/// Where outcomes are drawn: the runs for one input at least, if they are cheap, and at most.
constexpr std::size_t kFirstRuns = 8;
constexpr std::size_t kThoroughRuns = 512;
constexpr std::size_t kMaxRuns = std::size_t{1} << 15;
/// A mean of runs must be this many standard errors past the limit to count as a difference.
constexpr double kStandardErrors = 4;
/// An outcome that n runs have all missed may still have a chance of this over n.
constexpr double kUnseenRuns = 7;
constexpr int kMostAscentSteps = 12;

class Trials {
 public:
  Trials(const Sides& sides, const EquivalenceOptions& options, Equivalence& result)
      : sides_(sides),
        options_(options),
        limit_(options.error + kRoundingSlack),
        random_(options.seed),
        reference_(sides.reference, options, random_),
        other_(sides.other, options, random_),
        result_(result) {}

  void run(const std::vector<BasisState>& suspects) {
    const Step step("testing", sides_.other.module.name, options_.seconds);
    // A stage gets a share of the time that is left. If that or memory runs out, it leaves the
    // verdict to the others.
    double left = options_.seconds;
    const auto stage = [&](double share, const auto& work) {
      allowance_ = Allowance(share * left);
      try {
        if (!is_settled()) work();
      } catch (const TooLarge& error) {
        obstacle_ = error.what();
      }
      left -= share * left - std::max(0.0, 1e-9 * allowance_.left());
    };
    if (sides_.inputs.size() <= kOperatorQubits) stage(0.2, [&] { try_all_inputs(); });
    if (!suspects.empty()) stage(0.2, [&] { try_suspects(suspects); });
    if (!faint_) stage(0.6, [&] { try_random_inputs(); });
    if (faint_) {
      stage(1, [&] { follow_faint_difference(); });
      if (!is_faint_unexplained_) stage(0.4, [&] { try_random_inputs(); });
    }
    result_.inputs = tried_.size();
    if (is_settled()) return;
    if (is_faint_unexplained_) {
      result_.detail = fmt::format("an error of {:.2g} may be far larger on another input, and {}",
                                   result_.error, obstacle_);
    } else if (doubt_ > 0) {
      result_.detail = fmt::format("on one input the error may be as large as {:.2g}", doubt_);
    } else if (tried_.empty()) {
      result_.detail = obstacle_;
    } else {
      result_.verdict = Verdict::Tested;
      if (drawn_runs_ > 0) {
        result_.detail = fmt::format("with outcomes of measurements drawn in {} runs", drawn_runs_);
      }
    }
  }

 private:
  bool is_settled() const { return result_.verdict != Verdict::Undecided; }

  BasisState state_from(const auto& bit_at) const {
    BasisState state;
    for (std::size_t k = 0; k < sides_.inputs.size(); ++k) {
      if (bit_at(k)) mpz_setbit(state.get_mpz_t(), sides_.inputs[k]);
    }
    return state;
  }
  BasisState numbered_state(std::size_t number) const {
    return state_from([&](std::size_t k) { return bit_of(number, k); });
  }

  /// One simulation of each circuit on half of a maximally entangled state gives its operator.
  void try_all_inputs() {
    const std::size_t count = power_of_two(sides_.inputs.size());
    Superposition all;
    for (std::size_t i = 0; i < count; ++i) all[numbered_state(i)] = 1 / std::sqrt(count);
    const Ensemble expected = reference_.run(all, true, allowance_);
    const Ensemble found = other_.run(all, true, allowance_);
    if (!expected.is_exact || !found.is_exact) return;
    // No input is further off than `count` times the entangled one.
    double bound = static_cast<double>(count) * DistanceMeter(expected).measure(found).most;
    const std::optional<OperatorGap> gap =
        bound > kRoundingSlack ? operator_gap(expected, found, count, allowance_) : std::nullopt;
    if (gap) bound = std::min(bound, gap->norm);
    if (bound <= limit_) {
      result_.verdict = Verdict::Proved;
      result_.error = bound;
      result_.detail = "by simulating every input and every outcome";
    } else if (gap) {
      // The worst input for an operator may only turn its phase, which shows beside another state.
      Superposition worst;
      for (std::size_t i = 0; i < count; ++i) {
        if (std::abs(gap->worst[i]) > 1e-6) worst[numbered_state(i)] = gap->worst[i];
      }
      try_input(normalised(worst));
      for (auto& [state, amplitude] : all)
        amplitude = amplitude * random_phase(random_) + worst[state];
      if (!is_settled()) try_input(normalised(all));
    }
  }

  void try_suspects(const std::vector<BasisState>& suspects) {
    const BasisState allowed = state_from([](std::size_t) { return true; });
    Superposition input{{0, 1}};
    for (const BasisState& suspect : suspects) input[suspect & allowed] = random_phase(random_);
    try_input(normalised(std::move(input)));
  }

  /// Superpositions of more and more basis states, with random phases. It pauses at the first
  /// faint difference, which needs the time more.
  void try_random_inputs() {
    const std::size_t qubits = sides_.inputs.size();
    constexpr int kRounds = 10;
    const bool may_pause = !faint_;
    std::size_t terms = 2;
    for (int round = 0; round < kRounds && !is_settled() && !(may_pause && faint_); ++round) {
      const bool takes_all = qubits < 32 && 2 * terms >= power_of_two(qubits);
      Superposition input;
      for (std::size_t i = 0; i < (takes_all ? power_of_two(qubits) : terms); ++i) {
        input[takes_all ? numbered_state(i) : random_state()] = random_phase(random_);
      }
      const double before = allowance_.left();
      try_input(normalised(std::move(input)));
      const double affordable = allowance_.left() / (before - allowance_.left());
      if (affordable < 1 || (terms == kMaxTerms && drawn_runs_ == 0)) return;
      terms = std::min(kMaxTerms,
                       terms * static_cast<std::size_t>(std::clamp(affordable / 4, 1.0, 8.0)));
    }
  }

  /// Half are uniform. The others lean to 0 or to 1, which gates with many controls need.
  BasisState random_state() {
    const double ones = random_() % 2 == 0 ? 0.5 : flat::draw_uniform(random_);
    return state_from([&](std::size_t) { return flat::draw_uniform(random_) < ones; });
  }

  void try_input(const Superposition& input) {
    const Distance distance = distance_on(input);
    for (const auto& [state, amplitude] : input) tried_.insert(state);
    note(input, distance);
    if (!faint_ && distance.least > kRoundingSlack) faint_ = input;
    // A fault on one term of many shows only faintly, so a faint one is followed up.
    if (is_settled() || (drawn_runs_ == 0 && distance.least * std::sqrt(input.size()) > limit_)) {
      narrow(input, distance);
    }
  }

  /// A fault on one state of N that is no basis state, as between two layers of H gates, shows on
  /// other inputs at 1 / sqrt(N) of its size.
  void follow_faint_difference() {
    const std::optional<Side> undoing = reversed(sides_.reference);
    if (!undoing) return;
    SideRunner backwards(*undoing, options_, random_);
    Ascent ascent(sides_, {reference_, other_, backwards, random_}, *faint_);
    is_faint_unexplained_ = std::pow(result_.error / limit_, 2) >
                            std::ldexp(1, -static_cast<int>(sides_.inputs.size()));
    try {
      double gained = 1;  // By the weight of a state that is as far off as is allowed.
      for (int step = 0; step < kMostAscentSteps; ++step) {
        const double distance = ascent.step(allowance_);
        if (distance > limit_) note(ascent.input(), distance_on(ascent.input()));
        if (is_settled()) break;
        if (step > 0) is_faint_unexplained_ = false;
        gained *= (1 + std::pow(limit_ / distance, 2)) / 2;
        if (gained > 16 * static_cast<double>(ascent.breadth())) break;
      }
    } catch (const CheckFailure&) {  // NOLINT(bugprone-empty-catch): its ANDs cannot run backwards.
    }
    is_faint_unexplained_ = false;
  }

  void note(const Superposition& input, const Distance& distance) {
    if (distance.least > limit_) {
      result_.verdict = Verdict::Different;
      result_.error = distance.least;
      result_.failing_input = input;
    } else if (!is_settled()) {
      if (distance.most > limit_) doubt_ = std::max(doubt_, distance.most);
      result_.error = std::max(result_.error, distance.most);
    }
  }

  /// Drops a part of the terms again and again, keeping the rest that is furthest off.
  void narrow(Superposition input, Distance distance) {
    while (input.size() > 1) {
      // Two terms whose relative phase is wrong stay together when one of three parts goes.
      const std::size_t parts = std::min<std::size_t>(3, input.size());
      Superposition best;
      distance = {};
      for (std::size_t dropped = 0; dropped < parts; ++dropped) {
        Superposition rest;
        for (std::size_t i = 0; const auto& term : input) {
          if (i++ * parts / input.size() != dropped) rest.insert(rest.end(), term);
        }
        rest = normalised(std::move(rest));
        const Distance found = distance_on(rest);
        if (found.least > distance.least)
          std::tie(best, distance) = std::pair(std::move(rest), found);
      }
      if (is_settled() ? distance.least <= limit_
                       : distance.least * std::sqrt(best.size()) <= limit_)
        return;
      input = std::move(best);
      note(input, distance);
    }
  }

  Distance distance_on(const Superposition& input) {
    const double before = allowance_.left();
    const Ensemble expected = reference_.run(input, false, allowance_);
    DistanceMeter meter(expected);
    double spread = 0;  // Between runs of the reference.
    for (std::size_t run = 0; !expected.is_exact && run < kFirstRuns; ++run) {
      spread = std::max(spread, meter.measure(reference_.run(input, false, allowance_)).most);
    }
    double squares = 0;
    for (std::size_t runs = 1;; ++runs) {
      const Ensemble found = other_.run(input, false, allowance_);
      const Distance own = meter.add(found);
      if (found.is_exact) return {own.least - kStandardErrors * spread, own.most + spread};
      ++drawn_runs_;
      squares += own.most * own.most;
      const auto count = static_cast<double>(runs);
      const double each = (before - allowance_.left()) / count;
      const bool must_stop = runs == kMaxRuns || allowance_.left() < 3 * each;
      if (!must_stop && (runs < kFirstRuns || !std::has_single_bit(runs))) continue;
      // A distance is convex, so that of a mean of runs errs on the high side.
      const Distance mean = meter.of_mean();
      const double noise = std::sqrt(squares) / count + spread;
      const Distance distance{mean.least - kStandardErrors * noise - kUnseenRuns / count,
                              mean.most + spread};
      // Rare outcomes need many runs, so cheap ones go on.
      const bool is_thorough =
          runs >= kThoroughRuns || 2 * each * count > 1e9 * options_.seconds / 50;
      if (must_stop && distance.most > limit_ && distance.most - 2 * noise <= limit_) {
        throw TooLarge(
            fmt::format("over {} runs with drawn outcomes, chance could hide an error of {:.2g}",
                        runs, std::min(1.0, distance.most)));
      }
      if (must_stop || distance.least > limit_ || (distance.most <= limit_ && is_thorough))
        return distance;
    }
  }

  const Sides& sides_;
  const EquivalenceOptions& options_;
  double limit_;
  flat::Random random_;
  SideRunner reference_;
  SideRunner other_;
  Equivalence& result_;
  Allowance allowance_{0};
  std::set<BasisState> tried_;
  std::size_t drawn_runs_ = 0;
  double doubt_ = 0;                    ///< The largest error that was neither ruled out nor shown.
  std::optional<Superposition> faint_;  ///< The first input that showed any difference.
  bool is_faint_unexplained_ = false;
  std::string obstacle_;
};

}  // namespace

void compare_by_simulation(const Sides& sides, const EquivalenceOptions& options,
                           const std::vector<BasisState>& suspects, Equivalence& result) {
  Trials(sides, options, result).run(suspects);
}

}  // namespace qlathe::runtime::equivalence
