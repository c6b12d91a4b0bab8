#pragma once

#include <fast_float/fast_float.h>

#include <bit>
#include <cstdint>
#include <system_error>

namespace qlathe::frontend::data {

/// Reads the correctly rounded number that starts at `first`, and returns its end, or null if there
/// is none. As in NumPy, one that is out of range becomes 0 or infinity.
[[gnu::flatten]] inline const char* scan_real(const char* first, const char* last, double& value,
                                              char decimal = '.') {
  if (first == last) return nullptr;
  // The library branches on the sign, which in data is often as good as random.
  const auto negative = static_cast<std::uint64_t>(*first == '-');
  first += negative;
  double size = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      first, last, size, fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (error != std::errc() || *first == '-') return nullptr;
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | negative << 63);
  return end;
}

}  // namespace qlathe::frontend::data
