#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>

#include "runtime/circuits.h"
#include "runtime/flat/windows.h"
#include "support/error.h"

namespace qlathe::runtime::fixtures {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::vector kVectorSimulators{Simulator::Automatic, Simulator::Sparse, Simulator::Dense};
const FlatOptions kSingle{.simulator = Simulator::Dense, .precision = Precision::Single};

/// Over the basis states of the first.
double squared_distance(const FinalState& expected, const FinalState& found) {
  double sum = 0;
  for (const auto& [state, amplitude] : expected.amplitudes)
    sum += std::norm(found.amplitude(state) - amplitude);
  return sum;
}

void expect_textbook_state(const ir::Module& module, std::size_t start, Simulator simulator) {
  const ir::Function& entry = module[*module.entry];
  std::vector<Complex> expected(std::size_t{1} << entry.qubit_count());
  expected[start] = 1;
  for (const ir::Op& op : entry.body()->ops) textbook_gate(*entry.body(), op, expected);
  const FinalState state = final_state(module, {{start, 1}}, 0, {simulator});
  for (const auto& [index, amplitude] : state.amplitudes) expected.at(index.get_ui()) -= amplitude;
  double error = 0;
  for (const Complex& difference : expected) error += std::norm(difference);
  EXPECT_LT(error, 1e-24);
  EXPECT_LT(state.dropped_weight, 1e-24);
}

void expect_textbook_counts(const ir::Module& module, const FlatOptions& options) {
  constexpr double kShots = 4000;
  const ir::Function& entry = module[*module.entry];
  std::vector<Complex> zeros(std::size_t{1} << entry.qubit_count());
  zeros[0] = 1;
  std::map<std::string, double> chances;
  textbook_outcomes(entry, 0, zeros, std::vector<ir::Value>(entry.variables.size()), chances);
  ShotCounts counts = sample_shots(module, kShots, 5, options);
  double total = 0;
  for (const auto& [shot, outcome] : counts.outcomes) {
    EXPECT_TRUE(chances.contains(shot)) << shot;
    total += outcome.count;
  }
  EXPECT_EQ(total, kShots);
  for (const auto& [shot, chance] : chances) {
    EXPECT_NEAR(counts.outcomes[shot].count, kShots * chance, 5 * std::sqrt(kShots * chance) + 2);
  }
}

ir::Module random_feedback(unsigned seed, const std::vector<ir::OpCode>& codes) {
  std::mt19937_64 random(seed);
  const unsigned qubits = 2 + seed % 5;
  return circuit(qubits, [&](ir::Builder& b) {
    for (int round = 0; round < 3; ++round) {
      random_gates(b, qubits, round == 0 ? 30 : random() % 8, codes, random);
      const ir::Variable bit = read_out(b, q(random() % qubits));
      if (random() % 3 == 0) b.reset(q(random() % qubits));
      if (random() % 2 == 0)
        b.when(b.read(bit), [&] { random_gates(b, qubits, 3, codes, random); });
    }
    for (int i = 0; i < 2; ++i) read_out(b, q(random() % qubits));
  });
}

/// The AND of qubits 0 and 1 in Clifford+T, onto qubit 2.
void write_and(ir::Builder& b) {
  b.h(q(2));
  for (int i = 0; i < 4; ++i) {
    b.gate(i % 2 == 0 ? T : Tdg, q(2));
    b.cx(q(i % 2), q(2));
  }
  b.h(q(2));
  b.gate(S, q(2));
}

void write_erasure(ir::Builder& b, ir::Variable outcome, bool corrects) {
  b.h(q(2));
  b.measure(q(2), outcome);
  b.reset(q(2));
  if (corrects) b.when(b.read(outcome), [&] { b.gate(CZ, q(0), q(1)); });
}

TEST(Flat, AmplitudesMatchTheTextbook) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937_64 random(seed);
    const unsigned qubits = 1 + seed % 8;
    const std::vector<ir::OpCode> codes =
        seed % 3 == 0 ? std::vector{H, T, Tdg, CX, CX, X} : kAllGates;
    const ir::Module module =
        circuit(qubits, [&](ir::Builder& b) { random_gates(b, qubits, 80, codes, random); });
    for (const Simulator simulator : kVectorSimulators) {
      SCOPED_TRACE(seed);
      expect_textbook_state(module, random() % (1U << qubits), simulator);
    }
  }
}

TEST(Flat, CountsMatchTheTextbookUnderFeedback) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    for (const Simulator simulator : kVectorSimulators) {
      expect_textbook_counts(random_feedback(seed, kAllGates), {simulator});
    }
    expect_textbook_counts(random_feedback(seed, kAllGates), kSingle);
  }
}

TEST(Flat, CollapsesAnAndToOneToggle) {
  const ir::Module module = circuit(3, write_and);
  flat::GateList list;
  for (const ir::Op& op : module[*module.entry].body()->ops) list.add(op.code, op.fields);
  flat::WindowCollapser().collapse(list);
  EXPECT_EQ(std::ranges::count(list.gates, flat::Gate::Kind::kHadamard, &flat::Gate::kind), 0);
  EXPECT_EQ(std::ranges::count(list.gates, flat::Gate::Kind::kToggle, &flat::Gate::kind), 1);
  for (std::size_t start = 0; start < 8; ++start) {
    expect_textbook_state(module, start, Simulator::Sparse);
  }
}

TEST(Flat, ErasuresAreRightWhetherOrNotTheyUndoAnAnd) {
  for (unsigned variant = 0; variant < 8; ++variant) {
    SCOPED_TRACE(variant);
    const ir::Module module = circuit(3, [&](ir::Builder& b) {
      const ir::Variable outcome = b.variable("m", ir::Type::Bit);
      b.function().results.push_back(outcome);
      for (const int i : {0, 1}) b.h(q(i));
      write_and(b);
      if (variant & 1) b.cx(q(0), q(2));
      write_erasure(b, outcome, (variant & 2) == 0);
      for (const int i : {0, 1}) b.h(q(i));
      if (variant & 4) b.when(b.read(outcome), [&] { b.x(q(0)); });
      for (const int i : {0, 1, 2}) read_out(b, q(i));
    });
    expect_textbook_counts(module, {});
  }
}

TEST(Flat, ShotsShareOneSimulationThroughErasuresAndLastMeasurements) {
  const ir::Module module = circuit(30, [&](ir::Builder& b) {
    const ir::Variable outcome = b.variable("m", ir::Type::Bit);
    for (const int i : {0, 1}) b.h(q(i));
    b.repeat(100, [&] {
      write_and(b);
      write_erasure(b, outcome, true);
    });
    for (int i = 3; i < 13; ++i) {
      b.h(q(i));
      read_out(b, q(i));
    }
  });
  int reports = 0;
  const ShotCounts counts =
      sample_shots(module, 20000, 1, {.progress = [&](double) { ++reports; }});
  EXPECT_EQ(counts.outcomes.size(), 1024);
  EXPECT_LT(reports, 10);
  EXPECT_THAT([&] { sample_shots(module, 20000, 1, {.memory_limit = 1 << 18}); },
              ThrowsMessage<TooLarge>(HasSubstr("distinct outcomes")));
}

TEST(Flat, RepeatsUntilSuccessThroughCalls) {
  ir::Module module;
  const ir::FunctionId toss = ir::define_once(module, {"toss", {}}, [](ir::Builder& b) {
    const ir::Qubit coin = b.scratch();
    b.h(coin);
    read_out(b, coin);
    b.reset(coin);
  });
  module.entry = ir::define_once(module, {"main", {}}, [&](ir::Builder& b) {
    const ir::Variable heads = b.variable("heads", ir::Type::Bit);
    const ir::Variable tosses = b.variable("tosses", ir::Type::Word);
    b.function().results = {tosses};
    b.loop_while(b.is_zero(b.read(heads)), [&] {
      b.call(toss, {}, {}, heads);
      b.assign(tosses, b.compute(ir::ExprKind::Plus, b.read(tosses), b.word(1)));
    });
  });
  const ShotCounts counts = sample_shots(module, 16000, 2);
  for (unsigned tosses = 1; tosses <= 5; ++tosses) {
    const ShotCounts::Outcome& outcome = counts.outcomes.at(std::to_string(tosses));
    EXPECT_EQ(outcome.results.at(0).word, tosses);
    EXPECT_NEAR(outcome.count, 16000 >> tosses, 5 * std::sqrt(16000 >> tosses));
  }
}

TEST(Flat, TakesSuperpositionsAtAnyWidth) {
  const ir::Module module = circuit(300, [](ir::Builder& b) {
    b.gate(And, q(0), q(200), q(299));
    b.gate(T, q(299));
  });
  const BasisState both = (BasisState(1) << 200) + 1;
  const FinalState state = final_state(module, {{1, 0.6}, {both, 1e-200}});
  ASSERT_EQ(state.amplitudes.size(), 2);
  EXPECT_EQ(state.amplitude(1), 0.6);
  EXPECT_NEAR(std::arg(state.amplitude(both + (BasisState(1) << 299))), std::numbers::pi / 4,
              1e-15);
  EXPECT_THROW(final_state(module, {{BasisState(1) << 300, 1}}), InputError);
  EXPECT_THAT([&] { final_state(module, {{BasisState(1) << 299, 1}}); },
              ThrowsMessage<CheckFailure>(HasSubstr("qubit 299")));
}

TEST(Flat, ControlledPhasesTakeNoRoomForTheirScratch) {
  const ir::Module module = circuit(12, [](ir::Builder& b) {
    const ir::Qubit both = b.scratch();
    for (unsigned i = 0; i < 12; ++i) {
      b.h(q(i));
      for (unsigned j = i + 1; j < 12; ++j) {
        b.within([&] { b.gate(And, q(i), q(j), both); },
                 [&] { b.phase(both, std::numbers::pi / (1 << (j - i))); });
      }
    }
  });
  // The Fourier transform, with its input's bits reversed.
  const FinalState state = final_state(module, {{0b101000000000, 1}}, 0, {Simulator::Dense});
  for (int k = 0; k < 4096; k += 37) {
    EXPECT_LT(std::abs(state.amplitude(k) - std::polar(1.0 / 64, std::numbers::pi * 5 * k / 2048)),
              1e-14);
  }
  EXPECT_NO_THROW(sample_shots(module, 1, 0, {Simulator::Dense, 16 << 12}));
}

TEST(Flat, TableauMatchesTheTextbookUnderFeedback) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    expect_textbook_counts(random_feedback(seed, kCliffordGates), {Simulator::Stabilizer});
  }
  EXPECT_THROW(sample_shots(circuit(3, write_and), 1, 0, {Simulator::Stabilizer}), InputError);
}

TEST(Flat, WideCliffordCircuitsAndTheirMirrorImagesCancel) {
  for (const unsigned qubits : {700U, 5000U}) {
    std::mt19937_64 random(qubits);
    const ir::Module module = circuit(qubits, [&](ir::Builder& b) {
      b.h(q(0));
      for (unsigned i = 1; i < qubits; ++i) b.cx(q(i - 1), q(i));
      b.within([&] { random_gates(b, qubits, 20000, kCliffordGates, random); },
               [&] { b.reset(b.scratch()); });
      for (unsigned i = 0; i < qubits; i += 50) read_out(b, q(i));
    });
    const ShotCounts counts = sample_shots(module, 200, 1);
    ASSERT_EQ(counts.outcomes.size(), 2);
    EXPECT_EQ(counts.outcomes.begin()->first.find('1'), std::string::npos);
    EXPECT_EQ(counts.outcomes.rbegin()->first.find('0'), std::string::npos);
  }
}

TEST(Flat, DenseKernelsAreRightOnEveryInstructionSet) {
  std::mt19937_64 random(3);
  const ir::Module module =
      circuit(9, [&](ir::Builder& b) { random_gates(b, 9, 600, kAllGates, random); });
  // Wide enough to be planned as shears, which pay when one-qubit gates are many.
  const ir::Module layered = circuit(15, [&](ir::Builder& b) {
    for (int layer = 0; layer < 5; ++layer) {
      for (unsigned i = 0; i < 15; ++i) {
        b.phase(q(i), layer + 0.3 * i);
        b.h(q(i));
      }
      random_gates(b, 15, 12, {CX, CX, CZ, CZ, CCX, Y, H}, random);
    }
  });
  const FinalState expected = final_state(layered, {{0, 1}}, 0, {Simulator::Sparse});
  const FinalState of_module = final_state(module, {{0, 1}}, 0, {Simulator::Sparse});
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    expect_textbook_state(module, 5, Simulator::Dense);
    const FinalState found = final_state(layered, {{0, 1}}, 0, {Simulator::Dense});
    EXPECT_LT(squared_distance(expected, found), 1e-24);
    for (const auto& [source, exact] : {std::pair(&layered, &expected), {&module, &of_module}}) {
      EXPECT_LT(squared_distance(*exact, final_state(*source, {{0, 1}}, 0, kSingle)), 1e-10);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// Of a circuit on many tiles, once half of its qubits are measured, which leaves few to list.
void expect_dense_as_sparse(unsigned qubits, const std::function<void(ir::Builder&)>& write) {
  const ir::Module module = circuit(qubits, [&](ir::Builder& b) {
    write(b);
    for (unsigned i = 0; i < qubits; i += 2) read_out(b, q(i));
  });
  const FinalState sparse = final_state(module, {{0, 1}}, 1, {Simulator::Sparse});
  const FinalState dense = final_state(module, {{0, 1}}, 1, {Simulator::Dense});
  ASSERT_EQ(sparse.results, dense.results);
  EXPECT_LT(squared_distance(sparse, dense), 1e-24);
  EXPECT_LT(squared_distance(sparse, final_state(module, {{0, 1}}, 1, kSingle)), 1e-10);
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_EQ(final_state(module, {{0, 1}}, 1, {Simulator::Dense}).amplitudes, dense.amplitudes);
}

TEST(Flat, SweepsOverManyTilesAgreeWithTheSparseEngineAtAnyThreadCount) {
  constexpr unsigned kQubits = 19;
  std::mt19937_64 random(4);
  expect_dense_as_sparse(kQubits, [&](ir::Builder& b) {
    for (unsigned i = 0; i < kQubits; ++i) b.h(q(i));
    random_gates(b, kQubits, 300, kAllGates, random);
  });
}

TEST(Flat, LayersOfShearsAgreeWithTheSparseEngineEvenWhereTheyAreSteep) {
  constexpr unsigned kQubits = 19;
  constexpr double kPi = std::numbers::pi;
  constexpr std::array kTilts{0.7, 1.9, 2.6, 1.1, 1e-7, kPi - 1e-7, 1e-10, kPi - 1e-10};
  std::mt19937_64 random(5);
  expect_dense_as_sparse(kQubits, [&](ir::Builder& b) {
    for (unsigned layer = 0; layer < 7; ++layer) {
      for (unsigned i = 0; i < kQubits; ++i) {
        for (const double angle : {kTilts[random() % (layer < 2 ? 4 : 8)], layer + 0.3 * i}) {
          b.h(q(i));
          b.phase(q(i), angle);
        }
      }
      // Neighbours first, so that most gates can be done before the last qubits are touched.
      const unsigned step = layer < 4 ? 1 : 3 * layer - 8;
      for (unsigned i = layer % 2; i + 1 < kQubits; i += 2) {
        b.gate(random() % 2 == 0 ? CX : CZ, q(i * step % kQubits), q((i + 1) * step % kQubits));
      }
    }
  });
}

TEST(Flat, SwitchesEnginesWhenNeitherAloneWouldDo) {
  // Scrambles 12 qubits, spreads them over 80 and back, and unscrambles them.
  std::mt19937_64 random(6);
  const ir::Module module = circuit(80, [&](ir::Builder& b) {
    b.within(
        [&] {
          random_gates(b, 12, 1500, kAllGates, random);
          for (unsigned i = 12; i < 80; ++i) b.gate(And, q(i % 11), q(i - 1), q(i));
        },
        [&] { b.phase(std::nullopt, 1); });
  });
  const FinalState state = final_state(module, {{77, 1}});
  EXPECT_LT(std::abs(state.amplitude(77) - std::polar(1.0, 1.0)), 1e-12);
  EXPECT_LT(state.dropped_weight, 1e-20);
  EXPECT_THROW(final_state(module, {{77, 1}}, 0, {Simulator::Dense, 1 << 22}), TooLarge);
}

TEST(Flat, SinglePrecisionTakesHalfTheMemoryAndReportsItsResidue) {
  std::mt19937_64 random(8);
  // The AND's promise holds only because the mirror image cancels.
  const ir::Module module = circuit(12, [&](ir::Builder& b) {
    b.within([&] { random_gates(b, 12, 600, kAllGates, random); }, [&] { b.reset(b.scratch()); });
    b.gate(And, q(0), q(1), q(2));
    for (unsigned i = 0; i < 12; ++i) read_out(b, q(i));
  });
  FlatOptions options{Simulator::Dense, 8 << 12};
  EXPECT_THROW(sample_shots(module, 10, 0, options), TooLarge);
  options.precision = Precision::Single;
  const ShotCounts counts = sample_shots(module, 10, 0, options);
  ASSERT_EQ(counts.outcomes.size(), 1);
  EXPECT_EQ(counts.outcomes.begin()->first.find('1'), std::string::npos);
  EXPECT_GT(counts.dropped_weight, 1e-16);
  EXPECT_LT(counts.dropped_weight, 1e-10);
}

TEST(Flat, BranchesWithNoRoomForACopyAreRunAgain) {
  std::mt19937_64 random(7);
  const ir::Module module = circuit(10, [&](ir::Builder& b) {
    for (int round = 0; round < 3; ++round) {
      random_gates(b, 10, 150, kAllGates, random);
      read_out(b, q(round));
    }
  });
  expect_textbook_counts(module, {Simulator::Dense, 1 << 14});
}

TEST(Flat, RefusesWhatCannotFitWithTheMemoryThatItNeeds) {
  const ir::Module module = circuit(40, [](ir::Builder& b) {
    for (unsigned i = 0; i < 40; ++i) b.h(q(i));
    b.gate(CCX, q(0), q(1), q(2));
  });
  for (const Simulator simulator : kVectorSimulators) {
    EXPECT_THAT([&] { sample_shots(module, 1, 0, {simulator}); },
                ThrowsMessage<TooLarge>(HasSubstr("16 TiB")));
  }
}

}  // namespace
}  // namespace qlathe::runtime::fixtures
