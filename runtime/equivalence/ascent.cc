#include "runtime/equivalence/ascent.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>
#include <utility>

#include "ir/adjoint.h"
#include "support/error.h"

namespace qlathe::runtime::equivalence {
namespace {

constexpr double kResidue = 1e-14;

double length_of(const Superposition& state) {
  double weight = 0;
  for (const auto& [basis_state, amplitude] : state) weight += std::norm(amplitude);
  return std::sqrt(weight);
}

}  // namespace

Superposition normalised(Superposition state) {
  const double length = length_of(state);
  for (auto& [basis_state, amplitude] : state) amplitude /= length;
  return state;
}

Complex random_phase(flat::Random& random) {
  return std::polar(1.0, 2 * std::numbers::pi * flat::draw_uniform(random));
}

std::optional<Side> reversed(const Side& side) {
  Side result{side.module, {}, side.data, side.wires};
  try {
    auto body = std::make_shared<ir::Body>(*side.entry().body());
    body->ops = ir::mirrored(result.module, *body, side.entry().body()->ops);
    result.module[*result.module.entry].definition = std::move(body);
    ir::mirror_adjoints(result.module);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return result;
}

Ascent::Ascent(const Sides& sides, Runners runners, Superposition start)
    : runners_(runners), input_(std::move(start)) {
  for (const std::size_t bit : sides.inputs) mpz_setbit(free_bits_.get_mpz_t(), bit);
  const ir::Wires& data = sides.reference.data;
  for (const ir::Op& op : sides.reference.ending) {
    if (op.code == ir::OpCode::Assign) continue;
    const auto found = std::ranges::find(data, ir::index(op.qubit(0)));
    if (found != data.end()) mpz_setbit(measured_bits_.get_mpz_t(), found - data.begin());
  }
}

double Ascent::step(Allowance& allowance) {
  for (const auto& [state, amplitude] : normalised(std::exchange(difference_, {}))) {
    input_[state] += amplitude;
    // A measurement shows a state's phase only against others that are as widely spread.
    if (steps_ == 1) input_[state] += amplitude * random_phase(runners_.random);
  }
  ++steps_;
  input_ = normalised(std::move(input_));
  ProductState gap = runners_.reference.image({input_}, allowance);
  gap.data = normalised(std::move(gap.data));
  const Superposition found = normalised(runners_.other.image({input_}, allowance).data);
  std::map<BasisState, Complex> overlaps;
  for (const auto& [state, amplitude] : found) {
    overlaps[state & measured_bits_] += std::conj(amplitude) * gap.data[state];
  }
  for (auto& [state, amplitude] : gap.data) amplitude = -amplitude;
  for (const auto& [state, amplitude] : found) {
    gap.data[state] += amplitude * std::polar(1.0, std::arg(overlaps[state & measured_bits_]));
  }
  const double distance = length_of(gap.data);
  if (distance < kResidue) return distance;
  gap.data = normalised(std::move(gap.data));
  difference_ = runners_.backwards.image(gap, allowance).data;
  std::erase_if(difference_, [&](const auto& term) {
    return std::abs(term.second) < kResidue || (term.first & free_bits_) != term.first;
  });
  return distance;
}

}  // namespace qlathe::runtime::equivalence
