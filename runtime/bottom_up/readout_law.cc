#include "runtime/bottom_up/readout_law.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "ir/adjoint.h"
#include "ir/encoding.h"
#include "numerics/gf2/random.h"
#include "runtime/bottom_up/alternation.h"
#include "runtime/bottom_up/block.h"
#include "runtime/sparse/amplitude.h"

namespace qlathe::runtime {
namespace {

constexpr double kRadiansPerTurn = 2 * std::numbers::pi;
constexpr double kProbeSize = 0.5;
/// In amplitude. The rounded angles of the Fourier transform leave about a hundredth of this.
constexpr double kLawTolerance = 1e-3;

/// The module, with a block of this value in place of the subject's.
ir::Module with_stand_in(ir::Module module, const ir::EncodingRef& subject, ir::Complex value) {
  const ir::EncodingRef stand_in = ir::sum({{value, ir::basis(0, subject->rows)}});
  module.plan->choices[stand_in.get()] = {};
  for (std::uint32_t i = 0; i < module.function_count(); ++i) {
    auto* encodes = std::get_if<ir::Encodes>(&module[ir::FunctionId{i}].definition);
    if (encodes && encodes->encoding == subject) encodes->encoding = stand_in;
  }
  ir::mirror_adjoints(module);
  return module;
}

/// The walks of an entry that otherwise only calls functions with no result, and computes.
std::vector<ir::FunctionId> walks_of_entry(const ir::Module& module) {
  std::vector<ir::FunctionId> walks;
  const ir::Body& body = *module[*module.entry].body();
  for (const ir::Op& op : body.ops) {
    if (op.code == ir::OpCode::Assign) continue;
    if (op.code != ir::OpCode::Call) return {};
    const ir::Function& callee = module[body.call(op).callee];
    if (callee.results.empty()) continue;
    if (callee.shortcut != ir::Shortcut::Walk || callee.parameter_count > 1) return {};
    walks.push_back(body.call(op).callee);
  }
  return walks;
}

ir::Complex diagonal_entry(bottom_up::Context& context, ir::FunctionId id, std::uint64_t index) {
  const BlockColumn column = block_columns(context, id, {&index, 1}, 0).front();
  const auto entry = std::ranges::find(column, index, &BlockEntry::row);
  return entry == column.end() ? 0 : entry->value;
}

/// The inner product of a state's halves, over its weight. With one amplitude, that of a qubit in
/// the uniform state.
ir::Complex relative_overlap(std::span<const ir::Complex> state) {
  using sparse::Pair;
  const std::size_t half = state.size() / 2;
  if (half == 0) return 0.5;
  Pair straight{};
  Pair crossed{};
  Pair squares{};
  for (std::size_t k = 0; k < half; ++k) {
    const Pair low = sparse::load(state[k]);
    const Pair high = sparse::load(state[half + k]);
    straight += low * high;
    crossed += low * Pair{high[1], high[0]};
    squares += low * low + high * high;
  }
  const double weight = squares[0] + squares[1];
  return weight > 0 ? ir::Complex(straight[0] + straight[1], crossed[0] - crossed[1]) / weight : 0;
}

}  // namespace

/// Runs the entry's arithmetic, with each walk's outcome from a callback.
class ReadoutLaw::Entry : public ir::Interpreter {
 public:
  using Outcome = std::function<std::uint64_t(const Walk&, std::span<const ir::Value>)>;

  Entry(const ReadoutLaw& law, Outcome outcome)
      : Interpreter(law.module_), law_(law), outcome_(std::move(outcome)) {}

  std::vector<ir::Value> results() {
    const std::span<const ir::Value> variables = enter(*module().entry, {}, {});
    std::vector<ir::Value> values;
    for (const ir::Variable result : module()[*module().entry].results) {
      values.push_back(variables[index(result)]);
    }
    return values;
  }

 private:
  ir::Value call(ir::FunctionId callee, ir::WireSpan /*wires*/,
                 std::span<const ir::Value> arguments) override {
    const auto walk = law_.walks_.find(callee);
    return walk == law_.walks_.end() ? ir::Value{} : ir::Value{outcome_(walk->second, arguments)};
  }
  // walks_of_entry has ruled these out.
  void gate(ir::OpCode /*code*/, const std::array<ir::Wire, 3>& /*wires*/) override {}
  void phase(std::optional<ir::Wire> /*wire*/, double /*angle*/) override {}
  bool measure(ir::Wire /*wire*/) override { return false; }
  void reset(ir::Wire /*wire*/) override {}

  const ReadoutLaw& law_;
  Outcome outcome_;
};

std::optional<ReadoutLaw::Walk> ReadoutLaw::read_walk(bottom_up::Context& context,
                                                      ir::FunctionId id) {
  const ir::Module& module = context.analysis.module();
  const ir::Body& body = *module[id].body();
  Walk walk;
  std::optional<ir::Qubit> dithered;
  for (const ir::Op& op : body.ops) {
    if (op.code != ir::OpCode::Measure) continue;
    if (!dithered) dithered = op.qubit(0);
    if (walk.dither_bits == walk.bits++ && op.qubit(0) == dithered) ++walk.dither_bits;
  }
  const ir::FunctionId window =
      body.call(*std::ranges::find(body.ops, ir::OpCode::Call, &ir::Op::code)).callee;
  const std::size_t high_bits = module[window].qubits(ir::Role::Operand).size();
  if (walk.bits > 62 || walk.dither_bits + high_bits > walk.bits) return std::nullopt;
  walk.window.resize(power_of_two(high_bits));
  const BlockColumn column =
      block_columns(context, window, std::array<std::uint64_t, 1>{0}, 0).front();
  for (const auto& [row, value] : column) walk.window[row] = value;
  walk.first_overlap = relative_overlap(walk.window);
  walk.response.resize(module[id].parameter_count + 1);
  return walk;
}

std::optional<ReadoutLaw> ReadoutLaw::of(const ir::Module& module, const ir::EncodingRef& subject) {
  const std::vector<ir::FunctionId> ids = walks_of_entry(module);
  if (ids.empty() || subject->cols != 1) return std::nullopt;
  ReadoutLaw law;
  law.module_ = module;
  const std::array<ir::Complex, 3> probes{kProbeSize, -kProbeSize, {0, kProbeSize}};
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    const ir::Module probed = with_stand_in(module, subject, probes[probe]);
    bottom_up::Context context(probed);
    for (const ir::FunctionId id : ids) {
      const std::optional<bottom_up::Alternation> shape = find_alternation(context.analysis, id);
      if (!shape) return std::nullopt;
      if (!law.walks_.contains(id)) {
        std::optional<Walk> read = read_walk(context, id);
        if (!read) return std::nullopt;
        law.walks_[id] = *std::move(read);
      }
      Walk& walk = law.walks_[id];
      walk.self_inverse = shape->self_inverse();
      for (std::uint64_t start = 0; start < walk.response.size(); ++start) {
        walk.response[start][probe] = diagonal_entry(context, shape->query, start);
      }
    }
  }
  for (auto& [id, walk] : law.walks_) {
    for (std::array<ir::Complex, 3>& values : walk.response) {
      const ir::Complex centre = (values[0] + values[1]) / 2.0;
      values = {centre, (values[0] - centre) / kProbeSize, (values[2] - centre) / kProbeSize};
    }
  }
  return law;
}

double ReadoutLaw::Walk::turns(ir::Complex block, std::span<const ir::Value> arguments) const {
  const auto& [centre, by_real, by_imaginary] =
      response.at(arguments.empty() ? 0 : arguments.front().word);
  const ir::Complex query = centre + by_real * block.real() + by_imaginary * block.imag();
  const double cosine = std::clamp(self_inverse ? query.real() : std::abs(query), -1.0, 1.0);
  return (self_inverse ? 1 : 2) * std::acos(cosine) / kRadiansPerTurn;
}

/// The semiclassical Fourier transform, on an eigenvector. The control register's highest qubit
/// gives the lowest bit: first the dither, which is all 0, then the window, then uniform qubits.
/// `choose(position, probability of 1)` gives each bit.
template <class Choose>
WalkOutcome ReadoutLaw::measure(const Walk& walk, double turns, Choose choose) {
  using sparse::load;
  WalkOutcome result{0, 1};
  thread_local std::vector<ir::Complex> folded;
  folded.resize(walk.window.size());
  std::span<const ir::Complex> state = walk.window;
  ir::Complex overlap = walk.first_overlap;
  // Each bit halves the first, and doubles the second.
  auto kick = static_cast<double>(power_of_two(walk.bits));
  double scale = 1;
  for (unsigned bit = 0; bit < walk.bits; ++bit) {
    kick /= 2;
    scale *= 2;
    double chance = 0.5;
    ir::Complex phase;
    if (bit >= walk.dither_bits) {
      const double kicked = turns * kick;
      const double correction = static_cast<double>(result.word) / scale;
      phase = std::polar(1.0, kRadiansPerTurn * (kicked - std::round(kicked) + correction));
      chance = std::clamp(0.5 - (phase * overlap).real(), 0.0, 1.0);
    }
    const bool one = choose(bit, chance);
    result.word |= std::uint64_t{one} << bit;
    result.probability *= one ? chance : 1 - chance;
    if (bit < walk.dither_bits || state.size() == 1) continue;
    const sparse::Factor factor(one ? -phase : phase);
    const std::size_t half = state.size() / 2;
    for (std::size_t k = 0; k < half; ++k) {
      sparse::store(load(state[k]) + factor * load(state[half + k]), folded[k]);
    }
    state = std::span(folded).first(half);
    overlap = relative_overlap(state);
  }
  return result;
}

std::vector<ir::Value> ReadoutLaw::sample(ir::Complex block, std::uint64_t seed) const {
  numerics::gf2::Random random(seed);
  const auto coin = [&](unsigned /*bit*/, double chance) {
    return static_cast<double>(random.word() >> 11) * 0x1p-53 < chance;
  };
  const auto outcome = [&](const Walk& walk, std::span<const ir::Value> arguments) {
    const double sign = coin(0, 0.5) ? 1 : -1;  // The start is an even mix of two eigenvectors.
    return measure(walk, sign * walk.turns(block, arguments), coin).word;
  };
  return Entry(*this, outcome).results();
}

bool ReadoutLaw::explains(ir::Complex block, std::span<const WalkOutcome> outcomes,
                          std::span<const ir::Value> results) const {
  bool agrees = true;
  std::size_t used = 0;
  const auto outcome = [&](const Walk& walk, std::span<const ir::Value> arguments) {
    const WalkOutcome seen = used < outcomes.size() ? outcomes[used] : WalkOutcome{};
    ++used;
    const auto as_seen = [&](unsigned bit, double /*chance*/) { return bit_of(seen.word, bit); };
    const double turns = walk.turns(block, arguments);
    const double probability =
        (measure(walk, turns, as_seen).probability + measure(walk, -turns, as_seen).probability) /
        2;
    const auto amplitude = [&](double chance) {
      return std::sqrt(std::ldexp(chance, static_cast<int>(walk.dither_bits)));
    };
    agrees &= std::abs(amplitude(probability) - amplitude(seen.probability)) <= kLawTolerance;
    return seen.word;
  };
  const bool same_results = std::ranges::equal(Entry(*this, outcome).results(), results);
  return same_results && agrees && used == outcomes.size();
}

}  // namespace qlathe::runtime
