#pragma once

#include <array>
#include <vector>

#include "numerics/gf2/bit_vector.h"
#include "numerics/gf2/effort.h"
#include "numerics/gf2/random.h"

namespace qlathe::numerics::gf2 {

/// The product of three parities: a CCZ gate.
using Triple = std::array<Word, 3>;

enum class FlipMode : std::uint8_t {
  /// Factors keep their places. Best where the variables fall into three groups.
  Slotted,
  /// Any two products whose factors' spans meet may flip.
  Free,
};

/// Finds fewer products whose sum has the same cubic part, by a random walk of flips:
/// abc + ade = a(b + d)c + ad(c + e). With r products, it goes on until `patience` r^2 flips in a
/// row have gained nothing.
/// Sources: Kauers and Moosbauer, arXiv:2212.01175; Khoruzhii et al., arXiv:2602.15285.
std::vector<Triple> reduce_triples(std::vector<Triple> triples, FlipMode mode,
                                   std::uint64_t patience, Random& random, Effort& effort);

}  // namespace qlathe::numerics::gf2
