#include "passes/encoding/phases.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "passes/arithmetic/adders.h"
#include "passes/encoding/index_arithmetic.h"

namespace qlathe::passes {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
/// An angle this close to a multiple of a step is that multiple, as a double can hold it.
constexpr double kAngleRounding = 2e-15;

double rounded_angle(double angle, unsigned bits) {
  const auto steps = static_cast<double>(power_of_two(bits));
  return kFullTurn * (std::round(angle / kFullTurn * steps) / steps);
}

/// Trailing zeros of the word shorten the adder.
void add_fixed_phase(ir::Builder& b, ir::Qubit flag, std::optional<ir::Qubit> sign, double angle,
                     unsigned bits) {
  const std::uint64_t value = round_turns(angle / kFullTurn, bits);
  const unsigned zeros = std::countr_zero(value);
  ir::Qubits word;
  b.within(
      [&] {
        word = b.scratch(bits - zeros);
        flip_bits(b, flag, value >> zeros, word);
      },
      [&] {
        b.call(phase_adder(b.module(), word.size(), sign.has_value()), {word, ir::just(sign)});
      });
}

/// The rounded angle, with a multiple of pi/4 kept exact at any number of bits.
double built_angle(double angle, unsigned bits) {
  return rounded_angle(angle, needs_gradient(angle) ? bits : ir::kCoarsePhaseBits);
}

}  // namespace

bool needs_gradient(double angle) {
  return std::abs(rounded_angle(angle, ir::kCoarsePhaseBits) - angle) > kAngleRounding;
}

double rounded_phase_error(double angle, unsigned bits) {
  const double missed = std::abs(built_angle(angle, bits) - angle);
  return missed > kAngleRounding ? 2 * std::sin(missed / 2) : 0;
}

double rounded_phase_t_count(double angle, unsigned bits) {
  if (needs_gradient(angle)) return phase_adder_t_count(bits);
  return round_turns(angle / kFullTurn, ir::kCoarsePhaseBits) % 2 == 1 ? 1 : 0;
}

void write_phase(ir::Builder& b, std::optional<ir::Qubit> flag, double angle, unsigned bits) {
  if (!flag) return b.phase(flag, angle);
  const double built = built_angle(angle, bits);
  if (needs_gradient(built)) return add_fixed_phase(b, *flag, std::nullopt, built, bits);
  const std::uint64_t eighths = round_turns(built / kFullTurn, ir::kCoarsePhaseBits);
  if (bit_of(eighths, 0)) b.gate(ir::OpCode::T, *flag);
  if (bit_of(eighths, 1)) b.gate(ir::OpCode::S, *flag);
  if (bit_of(eighths, 2)) b.gate(ir::OpCode::Z, *flag);
}

void write_z_rotation(ir::Builder& b, std::optional<ir::Qubit> flag, ir::Qubit target, double angle,
                      unsigned bits) {
  const double built = built_angle(angle, bits);
  if (!flag) {
    b.phase(std::nullopt, built);
    write_phase(b, target, -2 * built, bits);
  } else if (needs_gradient(built)) {
    add_fixed_phase(b, *flag, target, built, bits);
  } else {
    write_phase(b, target, -built, bits);
    b.within([&] { b.cx(flag, target); }, [&] { write_phase(b, target, built, bits); });
  }
}

}  // namespace qlathe::passes
