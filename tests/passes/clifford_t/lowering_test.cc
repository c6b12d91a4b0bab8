// Each compiled circuit is run beside its source, on a random state of its qubits.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <sstream>

#include "ir/adjoint.h"
#include "ir/counts.h"
#include "ir/depth.h"
#include "ir/text/print.h"
#include "passes/clifford_t/lower.h"
#include "passes/clifford_t/machine.h"
#include "support/error.h"

namespace qlathe::passes::clifford_t::test {
namespace {

using ir::Builder;
using ir::Module;
using ir::Qubit;
using std::numbers::pi;
using enum ir::OpCode;

Options by_default(double error) { return {.error = error}; }
Options unitarily(double error) { return {.unitary = true, .error = error}; }
Options in_place(double error) { return {.no_ancillas = true, .error = error}; }
Options with_mixing(double error) { return {.error = error, .mixing = true}; }

ir::GateCounts gates_of(const Module& module) { return ir::count_gates(module).gates; }
double mean_t(const Module& module) { return gates_of(module).t_mean(); }
bool calls(const Module& module, const std::string& name) {
  return std::ranges::any_of(ir::callees_first(module),
                             [&](ir::FunctionId id) { return module[id].name.starts_with(name); });
}

/// Compiles, and checks the guarantee that holds on every run. Only a gradient that is reset may
/// leave a global phase.
Module checked(Module source, const Options& options, std::uint64_t seed = 0) {
  Module result = compiled(source, options);
  ir::mirror_adjoints(source);
  const unsigned qubits = source[*source.entry].argument_qubits();
  const bool resets_gradient = !options.unitary && calls(result, "prepare_gradient");
  EXPECT_LE(state_distance(run_once(source, qubits, seed, even_picker(seed)),
                           run_once(result, qubits, seed, even_picker(seed)), resets_gradient),
            options.error + 1e-13);
  if (options.unitary) {
    EXPECT_EQ(gates_of(result).measurements + gates_of(result).resets, 0);
  }
  if (options.no_ancillas) {
    EXPECT_EQ(ir::count_gates(result).qubits, ir::count_gates(source).qubits);
  }
  return result;
}

Module one_rotation(double angle) {
  return circuit(1, [&](Builder& b) { b.phase(Qubit{0}, angle); });
}

void parity_phase(Builder& b, Qubit first, Qubit second, double angle) {
  b.within([&] { b.cx(first, second); }, [&] { b.phase(second, angle); });
}

void controlled_phase(Builder& b, Qubit first, Qubit second, double angle) {
  b.phase(first, angle / 2);
  parity_phase(b, first, second, -angle / 2);
  b.phase(second, angle / 2);
}

void product_phase(Builder& b, Qubit first, Qubit second, double angle) {
  const Builder::Scope scope(b);
  const Qubit product = b.scratch();
  b.within([&] { b.gate(And, first, second, product); }, [&] { b.phase(product, angle); });
}

void x_rotation(Builder& b, Qubit qubit, double angle) {
  b.within([&] { b.h(qubit); }, [&] { b.phase(qubit, angle); });
}

/// With each ladder after its Hadamard, or before it.
void fourier(Builder& b, unsigned qubits, bool ladder_first,
             decltype(controlled_phase) phase = controlled_phase) {
  for (unsigned i = 0; i < qubits; ++i) {
    if (!ladder_first) b.h(Qubit{i});
    for (unsigned j = ladder_first ? 0 : i + 1; j < (ladder_first ? i : qubits); ++j) {
      const int distance = std::abs(static_cast<int>(i - j));
      phase(b, Qubit{j}, Qubit{i}, std::ldexp(pi, -distance));
    }
    if (ladder_first) b.h(Qubit{i});
  }
}

TEST(CliffordT, ExactAnglesNeedNoError) {
  for (int n = -9; n <= 9; ++n) {
    EXPECT_EQ(gates_of(checked(one_rotation(n * pi / 4), by_default(0))).t_worst, n & 1);
  }
}

TEST(CliffordT, AnAngleWithinTheErrorOfAnExactOneIsRounded) {
  for (const Options& options : {by_default(1e-3), unitarily(1e-3)}) {
    EXPECT_EQ(gates_of(checked(one_rotation(pi / 2 + 1.999e-3), options)).t_worst, 0);
    EXPECT_EQ(gates_of(checked(one_rotation(-pi / 4 - 1.999e-3), options)).t_worst, 1);
    EXPECT_GT(gates_of(checked(one_rotation(2.001e-3), options)).t_worst, 1);
  }
  const Module tiny = one_rotation(std::ldexp(pi, -64));
  EXPECT_EQ(gates_of(compiled(tiny, unitarily(8.52e-20))).t_worst, 0);
  EXPECT_GT(gates_of(compiled(tiny, unitarily(8.51e-20))).t_worst, 0);
}

TEST(CliffordT, EveryOutcomeOfARotationMeetsTheErrorWithItsPhase) {
  for (const double angle : {0.7, -2.3, 1e-3, 100.5, -1e15, 1e300}) {
    for (const Options& options : {by_default(1e-8), by_default(0.05), unitarily(1e-11)}) {
      const Shot wanted = run_once(one_rotation(angle), 1, 1, {});
      for_each_run(compiled(one_rotation(angle), options), 1, 1, [&](const Shot& shot) {
        EXPECT_LE(state_distance(wanted, shot, false), options.error) << angle;
      });
    }
  }
}

TEST(CliffordT, MixedRotationsMeetTheErrorOnAverage) {
  constexpr double kError = 1e-4;
  for (const double angle : {0.7, -2.3, 1.1, 5e-3, -0.79}) {
    const auto bloch = [](Shot shot) {
      const Complex coherence = 2.0 * shot.state[0] * std::conj(shot.state[1]);
      return std::array{coherence.real(), coherence.imag(), 2 * std::norm(shot.state[0]) - 1};
    };
    std::array gap = bloch(run_once(one_rotation(angle), 1, 2, {}));
    double worst = 0;
    for_each_run(compiled(one_rotation(angle), with_mixing(kError)), 1, 2, [&](const Shot& shot) {
      for (int i = 0; i < 3; ++i) gap[i] -= shot.probability * bloch(shot)[i];
      worst = std::max(worst, state_distance(run_once(one_rotation(angle), 1, 2, {}), shot, true));
    });
    EXPECT_LE(std::hypot(gap[0], gap[1], gap[2]) / 2, kError) << angle;
    EXPECT_GT(worst, kError) << "single runs stray further, or nothing was mixed";
  }
}

TEST(CliffordT, CountsAreTheMeanAndTheWorstOverAllOutcomes) {
  for (const Options& options : {by_default(1e-6), with_mixing(1e-4)}) {
    for (const double angle : {0.7, -2.3, 5e-3}) {
      const Module result = compiled(one_rotation(angle), options);
      double mean = 0;
      unsigned worst = 0;
      for_each_run(result, 1, 3, [&](const Shot& shot) {
        mean += shot.probability * shot.t_gates;
        worst = std::max(worst, shot.t_gates);
      });
      EXPECT_NEAR(mean_t(result), mean, 1e-9);
      EXPECT_EQ(gates_of(result).t_worst, worst);
      EXPECT_LE(ir::t_depth(result), worst);
    }
  }
}

TEST(CliffordT, OnlyACircuitThatReportsMeasurementsIsMixedByDefault) {
  const Module measured = circuit(1, [](Builder& b) {
    x_rotation(b, Qubit{0}, 0.7);
    b.function().results.push_back(b.variable("c", ir::Type::Bit));
    b.measure(Qubit{0}, b.function().results.back());
  });
  const double mixed = mean_t(compiled(one_rotation(0.7), with_mixing(1e-10)));
  const double fallback = mean_t(compiled(one_rotation(0.7), by_default(1e-10)));
  EXPECT_LT(mixed, 0.7 * fallback);
  EXPECT_EQ(mean_t(compiled(measured, by_default(1e-10))), mixed);
  EXPECT_EQ(mean_t(compiled(measured, {.error = 1e-10, .mixing = false})), fallback);
}

TEST(CliffordT, TheErrorIsSharedAmongUsesThroughLoopsCallsAndAdjoints) {
  const Module source = circuit(1, [](Builder& b) {
    const auto turn = ir::define_once(
        b.module(), {"turn", {{"q", ir::Role::Operand, 1}}},
        [](Builder& inner) { inner.repeat(10, [&] { inner.phase(Qubit{0}, 0.3); }); });
    b.repeat(20, [&] { b.call(turn, {b.qubits("q")}); });
    b.repeat(50, [&] { b.phase(Qubit{0}, 1e-4); });
    b.call(ir::adjoint_of(b.module(), turn), {b.qubits("q")});
  });
  for (const Options& options : {unitarily(1e-2), unitarily(1e-3), by_default(1e-3)}) {
    checked(source, options);
  }
}

TEST(CliffordT, LoopsAreNotUnrolled) {
  const Module source = circuit(1, [](Builder& b) {
    b.repeat(1'000'000'000, [&] { b.repeat(1'000'000, [&] { b.phase(Qubit{0}, 0.3); }); });
  });
  EXPECT_EQ(mean_t(compiled(source, unitarily(1e-3))),
            1e15 * mean_t(compiled(one_rotation(0.3), unitarily(1e-18))));
}

TEST(CliffordT, AnUnboundedLoopGetsTheErrorInEachIteration) {
  const Module source = circuit(1, [](Builder& b) {
    const ir::Variable done = b.variable("done", ir::Type::Bit);
    b.loop_while(b.is_zero(b.read(done)), [&] {
      x_rotation(b, Qubit{0}, 0.3);
      b.measure(Qubit{0}, done);
    });
  });
  const Module result = compiled(source, unitarily(1e-6));
  EXPECT_TRUE(gates_of(result).per_iteration);
  EXPECT_EQ(mean_t(result), mean_t(compiled(one_rotation(0.3), unitarily(1e-6))));
}

TEST(CliffordT, ARunOfOneQubitGatesCostsOneUnitary) {
  const Module source = circuit(1, [](Builder& b) {
    for (int i = 1; i <= 20; ++i) {
      b.phase(Qubit{0}, i);
      b.h(Qubit{0});
    }
  });
  const double bits = std::log2(1e9);
  EXPECT_LE(mean_t(checked(source, unitarily(1e-9))), 7 * bits + 10);
  EXPECT_LE(mean_t(checked(source, by_default(1e-9))), 3 * (1.05 * (bits + 2) + 7));
}

TEST(CliffordT, ARunThatIsACliffordIsFree) {
  for (const ir::OpCode middle : {X, Y}) {
    const Module source = circuit(1, [&](Builder& b) {
      x_rotation(b, Qubit{0}, 0.4);
      x_rotation(b, Qubit{0}, -0.4);
      b.phase(Qubit{0}, 0.3);
      b.gate(middle, Qubit{0});
      b.phase(Qubit{0}, 0.3);
    });
    EXPECT_EQ(gates_of(checked(source, by_default(1e-9))).t_worst, 0);
  }
}

TEST(CliffordT, EqualAnglesArePhasedByTheirHammingWeight) {
  constexpr unsigned kQubits = 7;
  const Module source = circuit(kQubits, [](Builder& b) {
    for (unsigned i = 0; i < kQubits; ++i) {
      parity_phase(b, Qubit{i}, Qubit{(i + 1) % kQubits}, i == 2 ? -0.3 : 0.3);
    }
    for (const Qubit qubit : b.qubits("q")) x_rotation(b, qubit, 1.9);
  });
  for (const Options& options : {unitarily(1e-7), by_default(1e-7)}) {
    const Module result = checked(source, options);
    EXPECT_TRUE(calls(result, "hamming_phase"));
    // Each layer takes four ANDs and three rotations in place of seven.
    const double rotation = mean_t(compiled(one_rotation(0.3), options)) + 12;
    EXPECT_LE(mean_t(result), 2 * (4 * 8 + 3 * rotation));
  }
  EXPECT_FALSE(calls(checked(source, in_place(1e-7)), "hamming_phase"));
}

TEST(CliffordT, ALadderOfControlledPhasesIsOneAddition) {
  for (const bool ladder_first : {false, true}) {
    const Module source = circuit(6, [&](Builder& b) { fourier(b, 6, ladder_first); });
    EXPECT_TRUE(calls(checked(source, by_default(1e-6)), "gradient_phase"));
  }
  const Module source = circuit(6, [&](Builder& b) { b.repeat(3, [&] { fourier(b, 6, true); }); });
  EXPECT_TRUE(calls(checked(source, unitarily(1e-6)), "gradient_phase"));
}

TEST(CliffordT, TheGradientReachesFunctionsThatHaveScratch) {
  const Module source = circuit(4, [](Builder& b) {
    const auto transform = ir::define_once(
        b.module(), {"gradient_phase", {{"gradient", ir::Role::Operand, 4}}}, [](Builder& inner) {
          const Qubit product = inner.scratch();
          inner.within([&] { inner.gate(And, Qubit{0}, Qubit{1}, product); },
                       [&] { inner.cx(product, Qubit{2}); });
          fourier(inner, 4, false);
        });
    b.repeat(4, [&] { b.call(transform, {b.qubits("q")}); });
    b.call(ir::adjoint_of(b.module(), transform), {b.qubits("q")});
  });
  for (const Options& options : {unitarily(1e-6), by_default(1e-6)}) {
    EXPECT_TRUE(calls(checked(source, options), "prepare_gradient"));
  }
}

TEST(CliffordT, AFourierTransformOn32Qubits) {
  for (const bool ladder_first : {false, true}) {
    const Module source = circuit(32, [&](Builder& b) { fourier(b, 32, ladder_first); });
    const Module result = compiled(source, by_default(1e-3));
    EXPECT_LE(mean_t(result), 1700);
    EXPECT_LE(ir::count_gates(result).qubits, 70);
    Options tight = by_default(1e-3);
    tight.summed_bits = 0;
    EXPECT_EQ(ir::count_gates(compiled(source, tight)).qubits, 33);
  }
}

TEST(CliffordT, APhaseOnAProductIsSpreadOnlyWhereThatPays) {
  const auto transform = [](decltype(controlled_phase) phase) {
    return circuit(32, [&](Builder& b) { fourier(b, 32, false, phase); });
  };
  EXPECT_EQ(mean_t(compiled(transform(product_phase), by_default(1e-3))),
            mean_t(compiled(transform(controlled_phase), by_default(1e-3))));
  const Module alone = circuit(2, [](Builder& b) { product_phase(b, Qubit{0}, Qubit{1}, 0.7); });
  EXPECT_EQ(mean_t(checked(alone, by_default(1e-6))),
            4 + mean_t(compiled(one_rotation(0.7), by_default(1e-6))));
  checked(circuit(6, [](Builder& b) { fourier(b, 6, true, product_phase); }), by_default(1e-6));
}

TEST(CliffordT, AToffoliCostsWhatItsOptionsAllow) {
  const Module source = circuit(3, [](Builder& b) {
    // Functions of the user's that are named like the compiler's own.
    for (const char* name : {"toffoli", "logical_and"}) {
      const auto id = ir::define_once(b.module(), {name, {{"q", ir::Role::Operand, 3}}},
                                      [](Builder& inner) { inner.h(Qubit{1}); });
      b.call(id, {b.qubits("q")});
    }
    b.gate(CCX, Qubit{2}, Qubit{0}, Qubit{1});
  });
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    EXPECT_EQ(mean_t(checked(source, by_default(0), seed)), 4);
    EXPECT_EQ(mean_t(checked(source, unitarily(0), seed)), 7);
    EXPECT_EQ(mean_t(checked(source, in_place(0), seed)), 7);
  }
}

TEST(CliffordT, APhaseWithItsOwnErrorIsUndoneByItsAdjoint) {
  const Module source =
      circuit(1, [](Builder& b) { b.within([&] { b.phase(Qubit{0}, 0.3, 1e-2); }, [] {}); });
  EXPECT_GT(mean_t(checked(source, by_default(0))), 0);
}

void add_random_gate(Builder& b, std::mt19937_64& random) {
  ir::Qubits q = b.qubits("q");
  std::ranges::shuffle(q, random);
  const std::array angles{0.3,          -0.3,
                          0.3 + pi / 2, pi / 8,
                          -pi / 8,      pi / 16,
                          3 * pi / 16,  1e-5,
                          pi / 4,       std::uniform_real_distribution(-7.0, 7.0)(random)};
  const double angle = angles[random() % angles.size()];
  switch (random() % 9) {
    case 0: return b.gate(static_cast<ir::OpCode>(random() % (index(CCX) + 1)), q[0], q[1], q[2]);
    case 1: return x_rotation(b, q[0], angle);
    case 2: return controlled_phase(b, q[0], q[1], angle);
    case 3: return b.cx(q[0], q[1]);
    case 4: return b.h(q[0]);
    case 5:
      for (const Qubit qubit : q) b.phase(qubit, angle);
      return;
    case 6:
      for (int i = 0; i < 4; ++i) parity_phase(b, q[random() % 2], q[2 + random() % 2], angle);
      return;
    case 7: return product_phase(b, q[0], q[1], angle);
    default: return b.phase(q[0], angle);
  }
}

Module random_circuit(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return circuit(4, [&](Builder& b) {
    const auto add = [&] {
      for (int i = 0; i < 10; ++i) add_random_gate(b, random);
    };
    add();
    b.repeat(1 + seed % 2, add);
  });
}

TEST(CliffordT, RandomCircuitsKeepTheirOperator) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const double error = seed % 5 == 0 ? 1e-2 : 1e-5;
    const std::array options{by_default(error), unitarily(error), in_place(error)};
    checked(random_circuit(seed), options[seed % 3], seed);
  }
}

TEST(CliffordT, TheSameGatesOnOneThread) {
  const auto text = [] {
    std::ostringstream stream;
    ir::print(compiled(random_circuit(1), with_mixing(1e-6)), stream);
    return stream.str();
  };
  const std::string parallel = text();
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_EQ(text(), parallel);
}

TEST(CliffordT, ImpossibleErrorsAreRefused) {
  const auto refusal = [](double angle, double error) -> std::string {
    try {
      Module module = one_rotation(angle);
      lower_to_clifford_t(module, by_default(error));
    } catch (const InputError& fault) {
      return fault.render();
    }
    return "accepted";
  };
  using testing::HasSubstr;
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(refusal(0.7, 0), AllOf(HasSubstr("0.7 radians"), HasSubstr("--error")));
  EXPECT_THAT(refusal(0.7, 1e-40), HasSubstr("too small"));
  EXPECT_THAT(refusal(pi, -1e-3), HasSubstr("cannot be -0.001"));
  EXPECT_THAT(refusal(0.7, kNan), HasSubstr("cannot be nan"));
  EXPECT_THAT(refusal(kNan, 1e-3), HasSubstr("finite angle"));
}

}  // namespace
}  // namespace qlathe::passes::clifford_t::test
