#include "runtime/equivalence/equivalence.h"

#include <gtest/gtest.h>

#include "runtime/circuits.h"
#include "runtime/equivalence/proof.h"

namespace qlathe::runtime::fixtures {
namespace {

using Writer = std::function<void(ir::Builder&)>;

bool is_proved_by_paths(const ir::Module& first, const ir::Module& second) {
  return equivalence::prove_by_path_sum(equivalence::match_sides(first, second, {}), 1e-9, {})
      .error.has_value();
}

/// The trace distance between what two unitary circuits make of an input.
double textbook_distance(const ir::Module& first, const ir::Module& second,
                         const Superposition& input) {
  std::array<std::vector<Complex>, 2> states;
  for (int i = 0; const ir::Module* module : {&first, &second}) {
    const ir::Function& entry = (*module)[*module->entry];
    std::vector<Complex>& state = states[i++];
    state.resize(std::size_t{1} << entry.qubit_count());
    for (const auto& [index, amplitude] : input) state[index.get_ui()] = amplitude;
    for (const ir::Op& op : entry.body()->ops) textbook_gate(*entry.body(), op, state);
  }
  Complex overlap = 0;
  for (std::size_t i = 0; i < states[0].size(); ++i)
    overlap += std::conj(states[0][i]) * states[1][i];
  return std::sqrt(std::max(0.0, 1 - std::norm(overlap)));
}

/// A Toffoli with a measured ancilla.
void measured_toffoli(ir::Builder& b, ir::Qubit first, ir::Qubit second, ir::Qubit target,
                      bool corrects = true) {
  const ir::Builder::Scope scope(b);
  const ir::Qubit ancilla = b.scratch();
  const ir::Variable outcome = b.variable("m", ir::Type::Bit);
  b.gate(CCX, first, second, ancilla);
  b.cx(ancilla, target);
  b.h(ancilla);
  b.measure(ancilla, outcome);
  b.reset(ancilla);
  if (corrects) b.when(b.read(outcome), [&] { b.gate(CZ, first, second); });
}

TEST(Equivalence, AgreesWithTheTextbookOnShortRandomCircuits) {
  // Short words over few gates are often equal, and often nearly so.
  const Superposition probe{{0, 0.1}, {1, Complex(0.3, 0.5)}, {2, Complex(0.6, -0.2)}, {3, 0.5}};
  int equal = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937_64 random(seed);
    const auto codes = seed % 2 == 0 ? std::vector{H, CZ, Z} : std::vector{H, T, Tdg, CX};
    const Writer write = [&](ir::Builder& b) { random_gates(b, 2, random() % 5, codes, random); };
    const ir::Module first = circuit(2, write);
    const ir::Module second = circuit(2, write);
    const bool is_equal = textbook_distance(first, second, probe) < 1e-6;
    equal += is_equal ? 1 : 0;
    ASSERT_EQ(check_equivalence(first, second).verdict,
              is_equal ? Verdict::Proved : Verdict::Different)
        << seed;
  }
  EXPECT_GT(equal, 50);
}

TEST(Equivalence, FindsAnInputThatShowsEachExtraGate) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const unsigned qubits = 3 + seed % 8;
    const auto write = [&](bool is_faulty) {
      return circuit(qubits, [&](ir::Builder& b) {
        std::mt19937_64 random(seed);
        random_gates(b, qubits, 25, kAllGates, random);
        std::mt19937_64 other(seed + 100);
        if (is_faulty) random_gates(b, qubits, 1, {X, T, H, CZ, CCX, Swap}, other);
        random_gates(b, qubits, 25, kAllGates, random);
      });
    };
    EXPECT_EQ(check_equivalence(write(false), write(false)).verdict, Verdict::Proved);
    const Equivalence result = check_equivalence(write(false), write(true));
    ASSERT_EQ(result.verdict, Verdict::Different);
    EXPECT_GE(textbook_distance(write(false), write(true), result.failing_input),
              result.error - 1e-9);
  }
}

TEST(Equivalence, ProvesWideCircuitsWithMeasuredAncillasAndCatchesAMissingCorrection) {
  const auto ladder = [](int variant) {
    return circuit(120, [&](ir::Builder& b) {
      for (unsigned i = 0; i + 2 < 120; ++i) {
        if (variant == 0) b.gate(CCX, q(i), q(i + 1), q(i + 2));
        if (variant > 0) measured_toffoli(b, q(i), q(i + 1), q(i + 2), variant == 1 || i != 70);
      }
    });
  };
  EXPECT_TRUE(is_proved_by_paths(ladder(0), ladder(1)));
  EXPECT_TRUE(is_proved_by_paths(ladder(1), ladder(0)));
  EXPECT_EQ(check_equivalence(ladder(0), ladder(2)).verdict, Verdict::Different);
  EXPECT_EQ(check_equivalence(ladder(1), ladder(2)).verdict, Verdict::Different);
}

TEST(Equivalence, FindsAFaultOnOneInputInABillion) {
  const ir::Module flips_rarely = circuit(31, [](ir::Builder& b) {
    ir::Qubit all = q(0);
    b.within(
        [&] {
          for (unsigned i = 1; i < 30; ++i) {
            if (i % 2 == 0) b.x(q(i));
            const ir::Qubit next = b.scratch();
            b.gate(And, std::exchange(all, next), q(i), next);
          }
        },
        [&] { b.cx(all, q(30)); });
  });
  const Equivalence result = check_equivalence(circuit(31, [](ir::Builder&) {}), flips_rarely);
  ASSERT_EQ(result.verdict, Verdict::Different);
  EXPECT_EQ(result.failing_input.rbegin()->first % (1 << 30), 0x2aaaaaab);
}

TEST(Equivalence, HoldsSmallAnglesToTheError) {
  for (const unsigned qubits : {2U, 40U}) {
    const auto turned = [&](double angle) {
      return circuit(qubits, [&](ir::Builder& b) {
        b.h(q(0));
        b.cx(q(0), q(1));
        b.phase(q(1), angle);
        b.h(q(1));
      });
    };
    // The channels are sin(0.01) apart.
    const Equivalence within = check_equivalence(turned(0.3), turned(0.32), {.error = 0.011});
    EXPECT_EQ(within.verdict, Verdict::Proved);
    EXPECT_NEAR(within.error, 0.01, 1e-6);
    EXPECT_EQ(check_equivalence(turned(0.3), turned(0.32), {.error = 0.005}).verdict,
              Verdict::Different);
  }
}

TEST(Equivalence, ComparesResultsAndWhatMeasurementsLeave) {
  const auto with = [](const Writer& middle, unsigned first = 0) {
    return circuit(2, [&](ir::Builder& b) {
      b.h(q(0));
      middle(b);
      read_out(b, q(first));
    });
  };
  const Writer nothing = [](ir::Builder&) {};
  const auto verdict = [&](const ir::Module& other) {
    return check_equivalence(with(nothing), other).verdict;
  };
  EXPECT_EQ(verdict(with([](ir::Builder& b) { b.gate(T, q(0)); })), Verdict::Proved);
  EXPECT_EQ(verdict(with([](ir::Builder& b) { b.gate(T, q(1)); })), Verdict::Different);
  EXPECT_EQ(verdict(with([](ir::Builder& b) { b.gate(CZ, q(0), q(1)); })), Verdict::Different);
  EXPECT_EQ(verdict(with([](ir::Builder& b) { b.cx(q(0), b.scratch()); })), Verdict::Proved);
  EXPECT_EQ(verdict(with([](ir::Builder& b) { b.cx(q(1), b.scratch()); })), Verdict::Different);
  EXPECT_EQ(verdict(with([](ir::Builder& b) { b.reset(q(1)); })), Verdict::Different);
  EXPECT_EQ(verdict(with(nothing, 1)), Verdict::Different);
  EXPECT_EQ(verdict(circuit(2, [](ir::Builder& b) { b.h(q(0)); })), Verdict::Different);

  const ir::Module fed_back = circuit(2, [](ir::Builder& b) {
    b.h(q(0));
    b.when(b.read(read_out(b, q(0))), [&] { b.h(q(1)); });
  });
  EXPECT_EQ(check_equivalence(fed_back, fed_back).verdict, Verdict::Proved);
  EXPECT_EQ(verdict(fed_back), Verdict::Different);
}

TEST(Equivalence, TakesRandomRotationsAtTheirMean) {
  // Each run strays by about 0.01; their mean, by 1e-4 and any bias.
  const auto wobbling = [](double bias) {
    return circuit(1, [&](ir::Builder& b) {
      const ir::Variable coin = b.variable("coin", ir::Type::Bit);
      const ir::Qubit ancilla = b.scratch();
      b.repeat(12, [&] {
        b.h(ancilla);
        b.measure(ancilla, coin);
        b.reset(ancilla);
        b.phase(q(0), bias - 0.005);
        b.when(b.read(coin), [&] { b.phase(q(0), 0.01); });
      });
    });
  };
  const ir::Module identity = circuit(1, [](ir::Builder&) {});
  EXPECT_EQ(check_equivalence(identity, wobbling(0)).verdict, Verdict::Tested);
  EXPECT_EQ(check_equivalence(identity, wobbling(0.0005)).verdict, Verdict::Different);
}

TEST(Equivalence, IsUndecidedWhereItCanNeitherProveNorSimulate) {
  const auto scrambled = [](unsigned seed) {
    std::mt19937_64 random(seed);
    return circuit(60, [&](ir::Builder& b) { random_gates(b, 60, 1000, kAllGates, random); });
  };
  const Equivalence result = check_equivalence(scrambled(1), scrambled(2), {.seconds = 0.05});
  EXPECT_EQ(result.verdict, Verdict::Undecided);
}

}  // namespace
}  // namespace qlathe::runtime::fixtures
