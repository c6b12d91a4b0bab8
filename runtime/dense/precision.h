#pragma once

#include <cstddef>
#include <cstdint>

namespace qlathe::runtime {

/// Of the amplitudes of a dense state. Gates are multiplied together in double precision in either.
enum class Precision : std::uint8_t { Double, Single };

/// Calls `job` with a zero of the type that holds the real or imaginary part of an amplitude.
template <class Job>
auto with_real(Precision precision, const Job& job) {
  return precision == Precision::Double ? job(0.0) : job(0.0F);
}

constexpr std::size_t amplitude_bytes(Precision precision) {
  return 2 * (precision == Precision::Double ? sizeof(double) : sizeof(float));
}

}  // namespace qlathe::runtime
