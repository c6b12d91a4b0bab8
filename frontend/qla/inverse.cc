#include "frontend/qla/inverse.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/qla/promises.h"
#include "numerics/linear_algebra.h"

namespace qlathe::frontend::qla {
namespace {

// How far a computed singular value may be off: relative to itself, and to the largest.
constexpr double kOwnRounding = 1e-9;
constexpr double kLargestRounding = 1e-14;

constexpr const char* kSingularRemedy =
    "add a multiple of identity(n) to regularise it, or give a cutoff for the pseudo-inverse";

Value full_rank_inverse(Call& call) {
  const ir::EncodingRef operand = call.encoding(0);
  const double declared = call.given(1) ? call.real(1) : 1;
  // Built first, so that a bad promise is refused before any work is done.
  ir::EncodingRef unchecked = ir::inverse(operand, declared, ir::Provenance::Unchecked);
  const std::optional<numerics::Matrix> matrix = call.ledger.host().matrix(operand);
  if (!matrix) {
    if (call.given(1)) return unchecked;
    throw InputError(
        fmt::format("the smallest singular value of {} is too dear to compute", describe(operand)),
        "declare a lower bound: inverse(A, min_singular = ...)");
  }
  const std::vector<double> values = numerics::singular_values(*matrix);
  const double smallest = values.back();
  const double rounding = kOwnRounding * smallest + kLargestRounding * values.front();
  if (!call.given(1)) {
    if (smallest > 2 * rounding)
      return ir::inverse(operand, smallest - rounding, ir::Provenance::Computed);
    throw InputError(
        fmt::format("cannot invert this matrix: it is singular to working precision (condition "
                    "number {:.3g}, smallest singular value {:.3g})",
                    smallest > 0 ? values.front() / smallest : INFINITY, smallest),
        kSingularRemedy);
  }
  if (!(declared <= smallest + rounding)) {
    throw InputError(
        fmt::format("min_singular = {} is false: the smallest singular value is {:.10g}", declared,
                    smallest),
        smallest > 2 * rounding
            ? "declare that value or less, or leave min_singular out to have it computed"
            : fmt::format("the matrix is singular: {}", kSingularRemedy));
  }
  // A promise that is lost in the rounding has not been confirmed.
  if (smallest <= rounding) return unchecked;
  return ir::inverse(operand, declared, ir::Provenance::Declared);
}

Value truncated_inverse(Call& call) {
  const ir::EncodingRef operand = call.encoding(0);
  const double cutoff = call.real(2);
  call.require(cutoff >= 0, 2, "0 or more", "singular values up to it are left out");
  Spectrum spectrum = Spectrum::of_singular_values(call, 0);
  const std::vector<double>& values = spectrum.values();
  const auto kept = std::ranges::upper_bound(values, cutoff);
  if (spectrum.known() && kept == values.begin()) return full_rank_inverse(call);
  call.require(
      spectrum.known() ? kept != values.end() : cutoff == 0, 2,
      spectrum.known() ? "below the largest singular value" : "0 for a matrix too large to check",
      "give a smaller cutoff");
  const double dropped = spectrum.known() ? kept[-1] : 0;
  const double smallest = spectrum.known() ? *kept : 0;
  const double least = spectrum.lower_bound(
      1, smallest, "the smallest singular value above the cutoff", smallest - dropped);
  if (dropped == 0) return ir::inverse(operand, least, spectrum.promises().back().provenance, true);

  call.require(least > dropped, 2, "in a gap between singular values, and below min_singular",
               "choose another cutoff");
  spectrum.note_computed("the largest dropped singular value", dropped);
  spectrum.note_computed("the largest singular value", values.back());
  return spectrum.transform(ir::adjoint(operand), ir::Acts::AsOdd,
                            [=](double x) { return x > dropped ? 1 / x : 0; },
                            {{0, dropped}, {least, std::max(least, values.back())}});
}

}  // namespace

Value inverse(Call& call) {
  return call.given(2) ? truncated_inverse(call) : full_rank_inverse(call);
}

}  // namespace qlathe::frontend::qla
