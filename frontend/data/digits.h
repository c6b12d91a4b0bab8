#pragma once

#include <fast_float/fast_float.h>

#include <system_error>

namespace qlathe::frontend::data {

/// Reads the correctly rounded number that starts at `first`, and returns its end, or null if there
/// is none. As in NumPy, one that is out of range becomes 0 or infinity.
inline const char* scan_real(const char* first, const char* last, double& value,
                             char decimal = '.') {
  const auto [end, error] = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  return error == std::errc() ? end : nullptr;
}

}  // namespace qlathe::frontend::data
