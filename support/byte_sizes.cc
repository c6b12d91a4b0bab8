#include "support/byte_sizes.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace qlathe {

std::string in_binary_units(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (!std::isfinite(bytes)) return "1e308 bytes";
  for (double amount = bytes; const char* unit : kUnits) {
    if (amount < 1024) return fmt::format("{:.4g} {}", amount, unit);
    amount /= 1024;
  }
  return fmt::format("{:.2g} bytes", bytes);
}

}  // namespace qlathe
