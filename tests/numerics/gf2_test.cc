#include <gtest/gtest.h>

#include <bit>
#include <vector>

#include "numerics/gf2/flips.h"
#include "numerics/gf2/kernels.h"
#include "numerics/gf2/phase_polynomial.h"
#include "numerics/gf2/todd.h"

namespace qlathe::numerics::gf2 {
namespace {

/// For each a <= b: the c such that an odd number of parities hold a, b and c.
std::vector<Word> signature_of(const std::vector<Word>& parities) {
  std::vector<Word> signature(64 * 64);
  for (const Word parity : parities) {
    for_each_bit(parity, [&](unsigned a) {
      for_each_bit(parity, [&](unsigned b) { signature[64 * a + b] ^= parity; });
    });
  }
  return signature;
}

/// The seven parities whose T gates make each product, up to a Clifford.
std::vector<Word> parities_of(const std::vector<Triple>& triples) {
  std::vector<Word> parities;
  for (const auto& [a, b, c] : triples) {
    parities.insert(parities.end(), {a, b, a ^ b, c, a ^ c, b ^ c, a ^ b ^ c});
  }
  return parities;
}

std::vector<Word> random_words(std::size_t count, unsigned bits, Random& random) {
  std::vector<Word> words(count);
  for (Word& word : words) word = random.word() & low_mask(bits);
  return words;
}

/// The products of the schoolbook multiplication in GF(16).
std::vector<Triple> field_product() {
  const std::vector<Word> powers{1, 2, 4, 8, 3, 6, 12};
  std::vector<Triple> triples;
  triples.reserve(16);
  for (unsigned i = 0; i < 16; ++i) {
    triples.push_back({Word{1} << i / 4, Word{16} << i % 4, powers[i / 4 + i % 4] << 8});
  }
  return triples;
}

TEST(Gf2, CountsDependentWords) {
  Random random(1);
  for (const unsigned rows : {1U, 6U, 7U}) {
    const std::vector<Word> table = random_words(rows * 24, 5, random);
    std::vector<Word> found(24);
    count_dependencies(table.data(), 24, rows, 19, found.data());
    for (std::size_t j = 0; j < 19; ++j) {
      unsigned zero_sums = 0;
      for (Word subset = 0; subset < power_of_two(rows); ++subset) {
        Word sum = 0;
        for_each_bit(subset, [&](unsigned r) { sum ^= table[24 * r + j] ^ table[24 * r + 19]; });
        zero_sums += sum == 0;
      }
      EXPECT_EQ(power_of_two(found[j]), zero_sums);
    }
  }
}

TEST(Gf2, ToddKeepsTheSignature) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Effort effort(1'000'000'000);
    const unsigned variables = 4 + seed % 12;
    std::vector<Word> parities = random_words(10 + 5 * seed, variables, random);
    for (Word& parity : parities) parity <<= seed % 3 == 0 ? kMaxToddVariables - variables : 0;
    const std::vector<Word> reduced = search_parities(parities, 2, random, effort);
    EXPECT_EQ(signature_of(reduced), signature_of(parities)) << seed;
    // The bound that TOHPE alone reaches.
    EXPECT_LE(reduced.size(), (variables * variables + variables) / 2 + 1) << seed;
  }
}

TEST(Gf2, TwoDisjointToffolisTakeThirteenT) {
  Random random(0);
  Effort effort(1'000'000'000);
  EXPECT_EQ(reduce_parities(parities_of({{1, 2, 4}, {8, 16, 32}}), random, effort).size(), 13);
  EXPECT_EQ(reduce_parities(parities_of({{1, 2, 4}, {1, 8, 16}}), random, effort).size(), 11);
}

TEST(Gf2, FlipsReachTheRankOfAFieldProduct) {
  for (const FlipMode mode : {FlipMode::Slotted, FlipMode::Free}) {
    Random random(0);
    Effort effort(1'000'000'000);
    const std::vector<Triple> reduced = reduce_triples(field_product(), mode, 1000, random, effort);
    EXPECT_EQ(signature_of(parities_of(reduced)), signature_of(parities_of(field_product())));
    EXPECT_EQ(reduced.size(), 9);
  }
}

TEST(Gf2, FlipsKeepRandomSumsWhateverTheEffort) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Effort effort(seed % 5 * 100'000);
    std::vector<Triple> triples(seed % 20);
    for (Triple& triple : triples) {
      for (Word& factor : triple) factor = random.word() & low_mask(3 + seed % 5);
    }
    const FlipMode mode = seed % 2 == 0 ? FlipMode::Slotted : FlipMode::Free;
    const std::vector<Triple> reduced = reduce_triples(triples, mode, 10, random, effort);
    EXPECT_EQ(signature_of(parities_of(reduced)), signature_of(parities_of(triples))) << seed;
    EXPECT_LE(reduced.size(), triples.size());
  }
}

TEST(Gf2, APhasePolynomialIsACliffordOnlyWithoutT) {
  PhasePolynomial polynomial(3);
  polynomial.add({0b011, true}, 2);  // 2 - 2a - 2b + 4ab
  const auto clifford = polynomial.as_clifford();
  ASSERT_TRUE(clifford);
  EXPECT_EQ(clifford->eighths, 2);
  EXPECT_EQ(clifford->quarters, (std::vector<unsigned>{3, 3, 0}));
  EXPECT_EQ(clifford->partners, (std::vector<Word>{2, 0, 0}));
  polynomial.add_product({Parity{1}, Parity{2}, Parity{4}});
  EXPECT_FALSE(polynomial.as_clifford());
}

}  // namespace
}  // namespace qlathe::numerics::gf2
