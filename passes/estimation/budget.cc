#include "passes/estimation/budget.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "passes/estimation/gradient.h"
#include "passes/estimation/phase.h"
#include "support/error.h"

namespace qlathe::passes {
namespace {

using std::numbers::pi;

/// The share of a readout's failure probability that goes to the catalyst, and again to the rounded
/// angles of the window and the Fourier transform. A state that is off by d moves any probability
/// by at most d.
constexpr double kMinorShare = 0.01;
/// No readout of one part has more rounded angles than this.
constexpr double kReadoutAngles = 3 * kMaxWindowBits;
constexpr double kSignShare = 0.03;
constexpr double kMostShallowPoints = 4096;
/// In a mean over shots, those errors are a bias of at most 8 d, which gets this share of the
/// error.
constexpr double kBiasShare = 0.04;

/// The fewest that Hoeffding's, Bernstein's or Chebyshev's inequality asks for.
double shots_for_value(const ShallowWindow& shallow, double error, double failure) {
  const double variance = std::max(shallow.steep_variance, shallow.flat_variance);
  const double bound = 1 / shallow.shrinkage;
  const double spread = std::min(bound * bound, variance + (1 + bound) * error / 3);
  return std::min(2 * spread * std::log(2 / failure), variance / failure) / (error * error);
}

/// The root of the mean is within the error of a if the mean is within error max(a, error) of a^2.
/// With no window, Okamoto's bounds on the root of a binomial share hold: e^(-N error^2) on one
/// side, and the square of that on the other.
double shots_for_norm(const ShallowWindow& shallow, double error, double failure) {
  const double square = error * error;
  if (!shallow.window) return -std::log(2 * failure / (1 + std::sqrt(1 + 4 * failure))) / square;
  return (shallow.steep_variance + shallow.flat_variance / (4 * square)) / (square * failure);
}

/// Takes a window of so many points, or single queries if those come to fewer in all.
double plan_shots(ir::ReadoutChoice& readout, double points, bool is_norm, double error,
                  double failure) {
  const auto shots_with = [&](double size) {
    readout.half_width = pi / size;
    return (is_norm ? shots_for_norm : shots_for_value)(shallow_window(readout, is_norm), error,
                                                        failure);
  };
  points = 2 * std::floor(std::min(points, kMostShallowPoints) / 2);
  const double single = shots_with(1) * (is_norm ? 1 : 2);
  const bool windowed = points >= 2 && shots_with(points) * points < single;
  return std::max(2.0, std::ceil(shots_with(windowed ? points : 1)));
}

/// A value that is no block: it has only the alpha and the error that its estimator needs.
class Spectral : public Construction {
 public:
  std::string method() const override { return "phase_estimation"; }

  /// A start that is off by a share d of its alpha moves the mean eigenvalue by about 2 d alpha.
  Forecast forecast(const Precision& precision) override {
    Forecast result = *precision.operands.front();
    result.choice = {.alpha = result.choice.alpha, .error = result.choice.error};
    if (precision.operands.size() == 2) {
      const ir::Choice& start = precision.operands.back()->choice;
      result.choice.error += 2 * result.norm * start.error / start.alpha;
    }
    return result;
  }

  void write(ir::Builder& /*b*/, const ir::Choice& /*choice*/) override {
    throw InputError("a norm or an eigenvalue is no encoding", "it can only be estimated");
  }
};

}  // namespace

bool plan_readout(const ir::Estimate& goal, double allowance, double query_t_count,
                  const Options& options, ir::Plan& plan) {
  const double parts = goal.real_part_only ? 1 : 2;
  const double values = parts * static_cast<double>(goal.operand->rows * goal.operand->cols);
  const bool by_gradient = goal.operand->cols > 1;
  const double failure = 1 - goal.confidence;
  double minor = kMinorShare * failure;
  ir::ReadoutChoice& readout = plan.readout;
  readout.failure = (failure - 2 * minor) * (by_gradient ? 1 - kEvolutionShare : 1) / values;
  // |cos a - cos b| <= |a - b|. One step of the outcome's grid is kept in hand.
  const double reach = std::min(allowance / (plan.of(goal.operand).alpha * std::sqrt(parts)), pi);
  const double constant = numerics::window_constant(readout.failure);
  readout.half_width = reach / (1 + 2 * pi / std::ldexp(constant, kDitherBits));
  if (constant / readout.half_width > std::ldexp(1, kMaxWindowBits - 1)) return false;

  if (options.max_depth && !by_gradient &&
      !std::holds_alternative<ir::Eigenvalue>(goal.operand->form)) {
    const bool is_norm = std::holds_alternative<ir::Norm>(goal.operand->form);
    const double shots = plan_shots(readout, *options.max_depth / (values * (query_t_count + 1)),
                                    is_norm, (1 - kBiasShare) * reach, failure / values);
    if (shots > 1e18) return false;
    readout.shots = static_cast<std::uint64_t>(shots);
    minor =
        kBiasShare * reach / 8 * (is_norm && readout.half_width < pi ? std::min(reach, 1.0) : 1);
  }
  readout.angle_bits = std::ceil(std::log2(values * kReadoutAngles * pi / minor));
  if (by_gradient) {
    readout.angle_bits = std::max(readout.angle_bits, gradient_phase_bits(readout, values));
  }
  plan.catalyst_qubits = std::max(plan.catalyst_qubits, readout.angle_bits - ir::kCoarsePhaseBits);
  // The gap of the gradient may not exceed the chance of failure, even where it is only a bias.
  plan.catalyst_error = std::min(minor, failure / 2) / std::sqrt(plan.catalyst_qubits);
  plan.ledger.push_back({"estimation", allowance});
  return readout.angle_bits <= 52;
}

std::optional<TwoStages> two_stages(const ir::ReadoutChoice& readout) {
  TwoStages stages{0, kSignShare * readout.failure, (1 - kSignShare) * readout.failure};
  if (stages.sign_failure < 1e-10) return std::nullopt;
  // The queries are sign / (w / (1 - w)) + size / (1 - w), for a shift w.
  const double sign = numerics::window_constant(stages.sign_failure);
  const double size = numerics::window_constant(stages.size_failure) / (2 * readout.half_width);
  const double w = stages.shift = 1 / (1 + std::sqrt(size / sign));
  const double one_stage = numerics::window_constant(readout.failure) / readout.half_width;
  if (sign * (1 - w) / w + size / (1 - w) > 0.95 * one_stage) return std::nullopt;
  return stages;
}

ShallowWindow shallow_window(const ir::ReadoutChoice& readout, bool for_norm) {
  const auto points = static_cast<std::uint64_t>(std::llround(pi / readout.half_width));
  if (points < 2) return {};
  std::vector<double> amplitudes;
  for (std::uint64_t k = 1; k <= points; ++k) {
    const double sine = std::sin(pi * static_cast<double>(k) / static_cast<double>(points + 1));
    amplitudes.push_back(for_norm ? sine * sine : sine);
  }
  // The mean of cos(lag * error) is the window's overlap with itself, moved by that lag.
  const auto overlap = [&](std::ptrdiff_t lag) {
    return std::inner_product(amplitudes.begin() + lag, amplitudes.end(), amplitudes.begin(), 0.0L);
  };
  const long double square = overlap(0);
  const long double first = overlap(1) / square;
  const long double second = overlap(2) / square;
  for (double& amplitude : amplitudes) amplitude /= static_cast<double>(std::sqrt(square));
  return {numerics::PhaseWindow{points, 0, std::move(amplitudes)}, static_cast<double>(first),
          static_cast<double>((1 - second) / (2 * first * first)),
          static_cast<double>((1 + second) / (2 * first * first) - 1)};
}

Constructions constructions(const ir::Norm& /*form*/, const ir::EncodingRef& /*encoding*/,
                            const Options& /*options*/) {
  return just_one<Spectral>();
}

Constructions constructions(const ir::Eigenvalue& /*form*/, const ir::EncodingRef& /*encoding*/,
                            const Options& /*options*/) {
  return just_one<Spectral>();
}

}  // namespace qlathe::passes
