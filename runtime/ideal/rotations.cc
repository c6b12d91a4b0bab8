#include "runtime/ideal/rotations.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <optional>
#include <utility>

#include "numerics/linear_algebra.h"
#include "runtime/flat/gate_list.h"
#include "runtime/flat/variables.h"

namespace qlathe::runtime::ideal {
namespace {

using ir::OpCode;
using numerics::Complex;

constexpr std::size_t kMostGadgetOps = 1 << 14;
constexpr std::size_t kMostOutcomes = 256;
/// Amplitudes that differ by less than this differ by rounding alone.
constexpr double kGadgetRounding = 1e-13;

/// The operations from `begin` to before `end`.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::optional<ir::Qubit> target;
  std::optional<ir::Qubit> ancilla;
};

/// For each measurement outside all blocks, the last position that may read its outcome.
std::vector<std::size_t> last_reads(const ir::Function& function) {
  const ir::Body& body = *function.body();
  std::vector<std::size_t> by_position(body.ops.size());
  std::vector<std::size_t> by_variable(function.variables.size());
  for (const ir::Variable result : function.results) by_variable[index(result)] = body.ops.size();
  for (std::size_t i = body.ops.size(), depth = 0; i-- > 0;) {
    const ir::Op& op = body.ops[i];
    if (op.code == OpCode::End) ++depth;
    if (ir::opens_block(op.code)) --depth;
    if (depth == 0 && op.code == OpCode::Measure) {
      by_position[i] = std::exchange(by_variable[index(op.variable())], 0);
    }
    flat::for_each_read(body, op, [&](ir::Variable variable) {
      by_variable[index(variable)] = std::max(by_variable[index(variable)], i);
    });
  }
  return by_position;
}

/// QIR reads each outcome into a value of its own. This measures into that value at once.
void skip_copies_of_outcomes(ir::Function& function) {
  const ir::Body& body = *function.body();
  if (std::ranges::count(body.ops, OpCode::Assign, &ir::Op::code) == 0) return;
  const std::vector<std::size_t> last_read = last_reads(function);
  auto result = std::make_shared<ir::Body>(body);
  result->ops.clear();
  for (std::size_t i = 0; i < body.ops.size(); ++i) {
    ir::Op& op = result->ops.emplace_back(body.ops[i]);
    if (last_read[i] != i + 1 || i + 1 == body.ops.size()) continue;
    const ir::Op& copy = body.ops[i + 1];
    if (copy.code == OpCode::Assign &&
        body.expression(copy.expression()).kind == ir::ExprKind::Variable &&
        function.variables[index(copy.variable())].type == ir::Type::Bit) {
      op.fields[1] = index(copy.variable());
      ++i;
    }
  }
  function.definition = std::move(result);
}

bool is_plain_gate(const ir::Op& op) {
  return op.code <= OpCode::GlobalPhase && ir::info(op.code).qubits < 3;
}

/// The shortest stretch from `begin` that depends on no earlier outcome and leaves none behind.
std::optional<Span> measured_span(const ir::Body& body, const std::vector<std::size_t>& last_read,
                                  std::size_t begin, ir::Qubit ancilla) {
  Span span{begin, begin, std::nullopt, ancilla};
  std::vector<ir::Variable> written;
  std::size_t needed_until = 0;
  std::size_t depth = 0;
  bool is_reset = false;
  while (span.end < std::min(body.ops.size(), begin + kMostGadgetOps)) {
    const ir::Op& op = body.ops[span.end];
    bool fits = true;
    if (op.code == OpCode::Measure || op.code == OpCode::Reset) {
      fits = depth == 0 && op.qubit(0) == ancilla;
    } else if (op.code == OpCode::If || op.code == OpCode::End) {
      op.code == OpCode::If ? ++depth : --depth;
    } else {
      fits = is_plain_gate(op);
    }
    if (!fits) return std::nullopt;
    if (op.code == OpCode::Measure) {
      written.push_back(op.variable());
      needed_until = std::max(needed_until, last_read[span.end]);
    }
    flat::for_each_read(body, op,
                        [&](ir::Variable v) { fits &= std::ranges::count(written, v) > 0; });
    body.for_each_qubit(op, [&](ir::Qubit qubit) {
      if (qubit == ancilla) is_reset = op.code == OpCode::Reset;
      if (qubit != ancilla && !span.target) span.target = qubit;
      fits &= qubit == ancilla || qubit == span.target;
    });
    if (!fits) return std::nullopt;
    if (++span.end > needed_until && depth == 0 && is_reset) {
      return span.target ? std::optional(span) : std::nullopt;
    }
  }
  return std::nullopt;
}

/// Runs a span on half of a Bell pair, for every outcome. In an amplitude's index, bit 0 is the
/// target, bit 1 the other half of the pair, and bit 2 the ancilla.
class Outcomes {
 public:
  Outcomes(const ir::Function& function, const std::vector<std::size_t>& last_read)
      : body_(*function.body()), last_read_(last_read), values_(function.variables.size()) {}

  /// The Choi matrix, with trace 1. Nothing unless each outcome applies a multiple of a unitary.
  std::optional<numerics::Matrix> choi_matrix(const Span& span) {
    constexpr double kHalf = std::numbers::sqrt2 / 2;
    span_ = span;
    branches_ = {{{kHalf, 0, 0, kHalf}}};
    for (std::size_t i = span.begin; i < span.end; ++i) {
      const ir::Op& op = body_.ops[i];
      if (op.code == OpCode::Measure || op.code == OpCode::Reset) {
        split(i);
        if (branches_.size() > kMostOutcomes) return std::nullopt;
        continue;
      }
      const std::size_t end = (op.code == OpCode::If ? body_.block_end(i) : i) + 1;
      for (Branch& branch : branches_) run(i, end, branch);
      i = end - 1;
    }
    auto choi = numerics::Matrix::zeros(4, 4);
    for (const auto& [k, ones] : branches_) {
      const double imbalance =
          std::norm(k[0]) + std::norm(k[1]) - std::norm(k[2]) - std::norm(k[3]);
      const Complex overlap = std::conj(k[0]) * k[2] + std::conj(k[1]) * k[3];
      if (std::abs(imbalance) + std::abs(overlap) > kGadgetRounding) return std::nullopt;
      for (std::size_t i = 0; i < 16; ++i) choi.entries[i] += k[i / 4] * std::conj(k[i % 4]);
    }
    return choi;
  }

 private:
  struct Branch {
    std::array<Complex, 8> amplitudes{};
    std::vector<std::size_t> ones;  ///< The measurements that gave 1 and may still be read.
  };

  static double weight(const Branch& branch) {
    double sum = 0;
    for (const Complex& amplitude : branch.amplitudes) sum += std::norm(amplitude);
    return sum;
  }

  bool holds(ir::ExprId condition, const Branch& branch) {
    for (const std::size_t i : branch.ones) values_[index(body_.ops[i].variable())].word = 1;
    const bool result = ir::evaluate(body_.expressions, condition, values_).word != 0;
    for (const std::size_t i : branch.ones) values_[index(body_.ops[i].variable())].word = 0;
    return result;
  }

  void run(std::size_t begin, std::size_t end, Branch& branch) {
    gates_.clear();
    for (std::size_t i = begin; i < end; ++i) {
      const ir::Op& op = body_.ops[i];
      const auto wire = [&](unsigned k) -> ir::Wire { return op.qubit(k) == span_.target ? 0 : 2; };
      if (op.code == OpCode::If && !holds(op.expression(), branch)) i = body_.block_end(i);
      if (op.code == OpCode::Phase) gates_.add_phase(wire(0), body_.rotation(op).angle);
      if (ir::is_fixed_gate(op.code)) gates_.add(op.code, {wire(0), wire(1)});
    }
    for (const flat::Gate& gate : gates_.gates)
      flat::apply_to_vector(gates_, gate, branch.amplitudes);
  }

  void split(std::size_t position) {
    const bool resets = body_.ops[position].code == OpCode::Reset;
    for (const Branch& whole : std::exchange(branches_, {})) {
      for (const unsigned outcome : {0U, 1U}) {
        Branch part{{}, whole.ones};
        std::copy_n(&whole.amplitudes[4 * outcome], 4, &part.amplitudes[resets ? 0 : 4 * outcome]);
        if (outcome == 1 && !resets) part.ones.push_back(position);
        std::erase_if(part.ones, [&](std::size_t i) { return last_read_[i] < position; });
        if (weight(part) > kGadgetRounding * kGadgetRounding) add(std::move(part));
      }
    }
  }

  /// Branches that hold one state and will act alike become one.
  void add(Branch part) {
    for (Branch& known : branches_) {
      if (known.ones != part.ones) continue;
      const double known_weight = weight(known);
      Complex ratio = 0;
      for (unsigned i = 0; i < 8; ++i) {
        ratio += std::conj(known.amplitudes[i]) * part.amplitudes[i] / known_weight;
      }
      double rest = 0;
      for (unsigned i = 0; i < 8; ++i)
        rest += std::norm(part.amplitudes[i] - ratio * known.amplitudes[i]);
      if (rest > kGadgetRounding * kGadgetRounding * weight(part)) continue;
      for (Complex& amplitude : known.amplitudes) amplitude *= std::sqrt(1 + std::norm(ratio));
      return;
    }
    branches_.push_back(std::move(part));
  }

  const ir::Body& body_;
  const std::vector<std::size_t>& last_read_;
  std::vector<ir::Value> values_;
  Span span_;
  std::vector<Branch> branches_;
  flat::GateList gates_;
};

/// Between mixtures of unitaries on one qubit, the Bell pair is a worst input, so this is half the
/// diamond norm.
double distance_from_phase(numerics::Matrix choi, double angle) {
  choi(0, 0) -= 0.5;
  choi(3, 3) -= 0.5;
  choi(3, 0) -= std::polar(0.5, angle);
  choi(0, 3) -= std::polar(0.5, -angle);
  double sum = 0;
  for (const double value : numerics::eigenvalues(choi)) sum += std::abs(value);
  return sum / 2;
}

/// A function that turns Rz into a Phase ends with a global phase of half the angle, into which the
/// optimiser may have merged multiples of pi/8. That is the angle that was meant, if the gates bear
/// it out; and otherwise the mean is taken.
ir::Rotation nearest_phase(const ir::Body& body, const Span& span, const numerics::Matrix& choi,
                           double tolerance) {
  const bool is_whole_body = span.begin == 0 && span.end + 1 >= body.ops.size();
  const double mean = std::arg(choi(3, 0));
  if (is_whole_body && body.ops.back().code == OpCode::GlobalPhase) {
    const double stated = mean + std::remainder(2 * body.rotation(body.ops.back()).angle - mean,
                                                std::numbers::pi / 4);
    const double error = distance_from_phase(choi, stated);
    if (error <= tolerance) return {stated, error};
  }
  return {mean, distance_from_phase(choi, mean)};
}

bool is_word(const ir::Function& function) {
  const std::vector<ir::Op>& ops = function.body()->ops;
  return function.qubit_count() == 1 && std::ranges::all_of(ops, is_plain_gate) &&
         std::ranges::count(ops, OpCode::H, &ir::Op::code) > 1;
}

}  // namespace

Replaced replace_rotations(ir::Function& function, std::vector<bool> is_zero, double tolerance) {
  skip_copies_of_outcomes(function);
  const ir::Body& body = *function.body();
  const bool is_one_word = is_word(function);
  if (!is_one_word && std::ranges::count(body.ops, OpCode::Measure, &ir::Op::code) == 0) return {};
  const std::vector<std::size_t> last_read = last_reads(function);
  Outcomes outcomes(function, last_read);
  Replaced replaced;
  auto result = std::make_shared<ir::Body>(body);
  result->ops.clear();
  const auto replace = [&](const Span& span) {
    const std::optional<numerics::Matrix> choi = outcomes.choi_matrix(span);
    if (!choi) return false;
    const ir::Rotation phase = nearest_phase(body, span, *choi, tolerance);
    if (!(phase.error <= tolerance)) return false;
    const auto entry = static_cast<std::uint32_t>(result->rotations.size());
    result->rotations.push_back({phase.angle});
    result->ops.push_back({OpCode::Phase, false, {index(*span.target), 0, entry}});
    replaced.error += phase.error;
    ++(span.ancilla ? replaced.measured : replaced.unitary);
    return true;
  };

  if (is_one_word) replace({0, body.ops.size(), ir::Qubit{0}});
  for (std::size_t i = 0, depth = 0; !is_one_word && i < body.ops.size();) {
    const ir::Op& op = body.ops[i];
    std::optional<Span> span;
    for (unsigned k = 0; depth == 0 && !span && k < ir::info(op.code).qubits; ++k) {
      if (is_zero[op.fields[k]]) span = measured_span(body, last_read, i, op.qubit(k));
    }
    if (span && replace(*span)) {
      is_zero[index(*span->target)] = false;
      i = span->end;
      continue;
    }
    if (ir::opens_block(op.code)) ++depth;
    if (op.code == OpCode::End) --depth;
    body.for_each_qubit(op, [&](ir::Qubit qubit) {
      is_zero[index(qubit)] = depth == 0 && op.code == OpCode::Reset;
    });
    result->ops.push_back(body.ops[i++]);
  }
  if (replaced.measured + replaced.unitary > 0) function.definition = std::move(result);
  return replaced;
}

}  // namespace qlathe::runtime::ideal
