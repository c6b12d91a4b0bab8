#include "numerics/synthesis/real.h"

namespace qlathe::numerics::synthesis {
namespace {

static_assert(GMP_NUMB_BITS == 64 && sizeof(long) == 8);

/// MPFR's constants and transcendental functions keep memory for each thread, and never free it.
void free_caches_when_thread_ends() {
  struct Caches {
    ~Caches() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
  };
  thread_local const Caches caches;
}

}  // namespace

Real Real::from_integer(Int128 n) {
  const Real high = apply(mpfr_set_si_2exp, static_cast<long>(n >> 64), 64);
  return apply(mpfr_add_ui, high.value_, static_cast<unsigned long>(n));
}

const Real& Real::pi() {
  free_caches_when_thread_ends();
  static const Real value = apply(mpfr_const_pi);
  return value;
}

const Real& Real::root_two() {
  static const Real value = sqrt(Real(2));
  return value;
}

Wrapping Real::low_bits() const {
  if (sign() == 0) return 0;
  Wrapping bits = 0;
  for (int i = 0; i < kLimbs; ++i) {
    const long shift = mpfr_custom_get_exp(value_) - 64L * (kLimbs - i);
    if (shift >= 0 && shift < 128) bits |= Wrapping{limbs_[i]} << shift;
    if (shift < 0 && shift > -64) bits |= limbs_[i] >> -shift;
  }
  return sign() < 0 ? -bits : bits;
}

Point Point::on_unit_circle(const Real& angle) {
  free_caches_when_thread_ends();
  Point point;
  mpfr_sin_cos(point.y.value_, point.x.value_, angle.value_, MPFR_RNDN);
  return point;
}

Point Point::of(const Cyclotomic<Int128>& z) {
  const Real half_root = Real::root_two().shifted(-1);
  return {Real::from_integer(z.a) + Real::from_integer(z.b - z.d) * half_root,
          Real::from_integer(z.c) + Real::from_integer(z.b + z.d) * half_root};
}

}  // namespace qlathe::numerics::synthesis
