#include "runtime/flat/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cmath>

#include "support/byte_sizes.h"
#include "support/error.h"

namespace qlathe::runtime::flat {
namespace {

/// An amplitude, its state and an index.
std::size_t bytes_per_term(std::size_t wires) { return sizeof(Complex) + 8 * (wires / 64 + 2); }

}  // namespace

void EngineSetup::require_room(double bytes, const std::string& what) const {
  if (bytes <= static_cast<double>(memory_limit)) return;
  throw TooLarge(
      fmt::format("{} needs at least {} of memory; the limit is {}", what, in_binary_units(bytes),
                  in_binary_units(static_cast<double>(memory_limit))),
      may_switch ? "simulate a smaller case, or raise the memory limit"
                 : "let qlathe choose the simulator, simulate a smaller case, or raise the memory "
                   "limit");
}

void EngineSetup::require_room_for_terms(std::size_t held_bytes, std::size_t count,
                                         std::size_t extra_bytes) const {
  require_room(static_cast<double>(held_bytes + count * (bytes_per_term(wires) + extra_bytes)),
               fmt::format("listing {} amplitudes", count));
}

bool EngineSetup::has_room_to_list(std::size_t held_bytes, double count) const {
  return static_cast<double>(held_bytes) + 3 * count * static_cast<double>(bytes_per_term(wires)) <=
         static_cast<double>(memory_limit);
}

std::vector<double> sorted_draws(std::size_t count, Random& random) {
  std::vector<double> draws(count);
  for (double& draw : draws) draw = draw_uniform(random);
  boost::sort::spreadsort::integer_sort(draws.begin(), draws.end(), [](double draw, unsigned bits) {
    return static_cast<std::uint64_t>(draw * 0x1p53) >> bits;
  });
  return draws;
}

}  // namespace qlathe::runtime::flat
