#include "frontend/qla/gibbs.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <vector>

#include "frontend/qla/promises.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {
namespace {

constexpr std::uint64_t kMaxGibbsSize = std::uint64_t{1} << 31;
constexpr std::uint64_t kMaxListedPairs = 2048;
/// The roots of the weights are tabulated to 1e-13.
constexpr double kLeastTrace = 1e-14;

/// The sum of |i>|i> / sqrt(size).
ir::EncodingRef entangled_pair(std::uint64_t size) {
  if (!std::has_single_bit(size) || size == 1) {
    numerics::Matrix pairs = numerics::Matrix::zeros(size * size, 1);
    for (std::size_t i = 0; i < size; ++i)
      pairs(i * size + i, 0) = 1 / std::sqrt(static_cast<double>(size));
    return ir::encode(std::move(pairs));
  }
  const unsigned qubits = index_bits(size);
  std::vector<ir::ControlledGate> gates;
  for (unsigned bit = 0; bit < qubits; ++bit) {
    gates.push_back({ir::GateKind::H, 0, bit});
    gates.push_back({ir::GateKind::X, power_of_two(bit), qubits + bit});
  }
  return ir::product({ir::from_gates(gates, 2 * qubits), ir::basis(0, size * size)});
}

}  // namespace

Value gibbs(Call& call) {
  const ir::EncodingRef operand = call.encoding(0);
  const std::uint64_t size = operand->rows;
  const double beta = call.real(1);
  call.require(std::isfinite(beta), 1, "finite", "for a ground state, use project");
  call.require(size <= (std::has_single_bit(size) ? kMaxGibbsSize : kMaxListedPairs), 0,
               "of size at most 2048, or a power of two up to 2**31", "pad it with blocks(...)");
  Spectrum spectrum = Spectrum::of_hermitian(call, 0);
  const ir::Interval range = spectrum.range(3, 1 / std::abs(beta));
  const double floor = beta >= 0 ? range.low : range.high;
  const auto root_weight = [&](double energy) { return std::exp(-beta * (energy - floor) / 2); };
  const auto weight = [&](double energy) { return std::pow(root_weight(energy), 2); };
  double trace = 0;
  for (const double energy : spectrum.values()) trace += weight(energy);
  // Whoever leaves the floor out means the trace from the true one, not from its rounded value.
  const double top_weight =
      call.given(beta >= 0 ? 3 : 4) ? 1 : -spectrum.least([&](double x) { return -weight(x); });
  const double min_trace =
      top_weight *
      spectrum.lower_bound(5, trace / top_weight, "the trace of exp(-beta (H - min_eigenvalue))");
  if (!(min_trace >= kLeastTrace)) {
    throw InputError(fmt::format("the trace of exp(-beta (H - min_eigenvalue)) may be as low as "
                                 "{:.3g}, and the state is lost in rounding below {:.0e}",
                                 min_trace, kLeastTrace),
                     "declare a closer bound on the eigenvalues, and a larger min_trace");
  }

  const ir::EncodingRef cooling =
      spectrum.transform(operand, ir::Acts::OnEigenvalues, root_weight, {range});
  ir::EncodingRef state = ir::transform(
      ir::Amplify{ir::product({ir::kron({{cooling, ir::identity(size)}}), entangled_pair(size)}),
                  std::sqrt(min_trace / static_cast<double>(size))});
  if (call.flag(2)) return state;
  return ir::partial_trace({{state, ir::adjoint(state)}, size, size, 1});
}

}  // namespace qlathe::frontend::qla
