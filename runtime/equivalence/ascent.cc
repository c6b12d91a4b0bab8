#include "runtime/equivalence/ascent.h"

#include <cmath>
#include <memory>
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

double Ascent::step(Allowance& allowance) {
  for (const auto& [state, amplitude] : normalised(std::exchange(difference_, {}))) {
    input_[state] += amplitude;
  }
  input_ = normalised(std::move(input_));
  difference_ =
      normalised(backwards_.image(normalised(forwards_.image(input_, allowance)), allowance));
  Complex overlap = 0;
  for (const auto& [state, amplitude] : input_)
    overlap += std::conj(amplitude) * difference_[state];
  for (const auto& [state, amplitude] : input_) difference_[state] -= overlap * amplitude;
  const double distance = length_of(difference_);
  std::erase_if(difference_, [&](const auto& term) {
    return std::abs(term.second) < kResidue || (term.first & free_bits_) != term.first;
  });
  return distance;
}

}  // namespace qlathe::runtime::equivalence
