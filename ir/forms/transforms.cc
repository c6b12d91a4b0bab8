#include "ir/forms/transforms.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "ir/encoding.h"
#include "support/error.h"

namespace qlathe::ir {
namespace {

bool all_finite(const std::vector<Complex>& values) {
  return std::ranges::all_of(
      values, [](Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); });
}

bool all_real(const std::vector<Complex>& values) {
  return std::ranges::all_of(values, [](Complex z) { return z.imag() == 0; });
}

void require_positive(double value, const char* name, const char* remedy) {
  if (std::isfinite(value) && value > 0) return;
  throw InputError(fmt::format("{} must be positive and finite, but it is {}", name, value),
                   remedy);
}

void require_ordered(const std::optional<Interval>& interval) {
  if (!interval || interval->low <= interval->high) return;
  throw InputError(
      fmt::format("the interval from {} to {} is empty", interval->low, interval->high),
      "give the lower end first");
}

template <class Transform>
EncodingRef of_hermitian(Transform form, bool real) {
  const EncodingRef operand = form.operand;
  if (operand->rows != operand->cols) {
    throw InputError(fmt::format("a Hermitian matrix is needed, but this one is {} x {}",
                                 operand->rows, operand->cols),
                     "use apply_singular, or form adjoint(A) @ A");
  }
  return share({std::move(form), operand->rows, operand->cols, real});
}

}  // namespace

EncodingRef transform(Polynomial form) {
  if (form.coefficients.empty() || !all_finite(form.coefficients)) {
    throw InputError("a polynomial needs at least one coefficient, and each must be finite",
                     "give a list such as [0.5, -1, 2], with the constant term first");
  }
  require_ordered(form.spectrum);
  const bool real = all_real(form.coefficients);
  return of_hermitian(std::move(form), real);
}

EncodingRef transform(Apply form) {
  bool real = true;
  bool sound = !form.pieces.empty();
  double reached = form.acts == Acts::OnEigenvalues ? -HUGE_VAL : 0;
  for (const auto& [on, chebyshev, misfit] : form.pieces) {
    sound = sound && reached <= on.low && on.low <= on.high && std::isfinite(on.high - on.low) &&
            !chebyshev.empty() && all_finite(chebyshev) && 0 <= misfit && std::isfinite(misfit);
    real = real && all_real(chebyshev);
    reached = on.high;
  }
  for (const auto& [x, y] : form.samples) sound = sound && all_finite({x, y});
  if (!sound) {
    throw InputError("the pieces of a function must be finite and in ascending order",
                     "rescale the function, and give singular values that are not negative");
  }
  if (form.acts == Acts::OnEigenvalues) return of_hermitian(std::move(form), real);
  const std::uint64_t cols = form.operand->cols;
  const std::uint64_t rows = form.acts == Acts::AsOdd ? form.operand->rows : cols;
  return share({std::move(form), rows, cols, real});
}

EncodingRef transform(Evolve form) {
  if (!std::isfinite(form.time)) {
    throw InputError(fmt::format("cannot evolve for the time {}", form.time), "give a finite time");
  }
  return of_hermitian(std::move(form), false);
}

EncodingRef transform(Project form) {
  require_ordered(form.kept);
  require_ordered(form.spectrum);
  require_positive(form.gap, "gap", "give the distance from [low, high] to the other eigenvalues");
  return of_hermitian(std::move(form), true);
}

EncodingRef transform(Amplify form) {
  require_positive(form.min_norm, "min_norm", "give a lower bound on the norm, or leave it out");
  require_ordered(Interval{form.min_norm, form.max_norm.value_or(form.min_norm)});
  const EncodingRef operand = form.operand;
  return share({std::move(form), operand->rows, operand->cols, true});
}

EncodingRef transform(GramInverse form) {
  require_positive(form.min_singular, "min_singular", "give a lower bound on the eigenvalues");
  if (!(form.shift >= 0 && form.shift <= form.min_singular)) {
    throw InputError(fmt::format("a Gram matrix cannot be shifted by {}", form.shift),
                     "give a shift from 0 to min_singular");
  }
  const std::uint64_t size = form.operand->cols;
  return share({std::move(form), size, size, true});
}

EncodingRef fourier(std::uint64_t size) {
  if (!std::has_single_bit(size) || size > power_of_two(62)) {
    throw InputError(fmt::format("a Fourier transform cannot have size {}", size),
                     "give a power of two, from 1 to 2**62");
  }
  return share({Fourier{}, size, size, size <= 2});
}

bool keeps_hermitian(const Polynomial& form) { return all_real(form.coefficients); }

bool keeps_hermitian(const Apply& form) {
  return form.acts != Acts::AsOdd &&
         std::ranges::all_of(form.pieces, all_real, &numerics::Piece::chebyshev);
}

Promises promises_of(const Encoding& encoding) {
  if (const char* claim = sampled_promise(encoding)) {
    return {{fmt::format("{}, beyond a sample of the indices,", claim), Provenance::Unchecked}};
  }
  return std::visit(
      [](const auto& form) -> Promises {
        if constexpr (requires { form.promises; }) {
          return form.promises;
        } else if constexpr (std::is_same_v<decltype(form), const Inverse&>) {
          return {{fmt::format("min_singular = {:.6g}", form.min_singular), form.provenance}};
        } else {
          return {};
        }
      },
      encoding.form);
}

}  // namespace qlathe::ir
