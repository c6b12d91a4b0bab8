#include <gtest/gtest.h>

#include "driver/pipeline.h"
#include "runtime/circuits.h"
#include "runtime/equivalence/equivalence.h"
#include "runtime/flat/growth.h"
#include "runtime/ideal/idealise.h"
#include "support/error.h"

namespace qlathe::runtime::fixtures {
namespace {

/// Lone rotations, equal ones for a Hamming weight, and a Fourier transform for a gradient.
ir::Module with_every_kind_of_rotation(unsigned qubits) {
  return circuit(qubits, [&](ir::Builder& b) {
    for (unsigned i = 0; i < qubits; ++i) b.phase(q(i), 0.37);
    for (unsigned i = 0; i < qubits; ++i) {
      b.h(q(i));
      for (unsigned k = i + 1; k < std::min(qubits, i + 6); ++k) {
        const double angle = std::ldexp(std::numbers::pi / 2, -static_cast<int>(k - i));
        b.phase(q(i), angle);
        b.phase(q(k), angle);
        b.within([&] { b.cx(q(k), q(i)); }, [&] { b.phase(q(i), -angle); });
      }
    }
    b.phase(q(0), 1.234);
    b.h(q(0));
    read_out(b, q(0));
  });
}

/// Turns by `angle`, and by `extra` more on one outcome of a fair coin.
ir::Module coin_rotation(double angle, double extra, bool reports_coin = false) {
  return circuit(1, [&](ir::Builder& b) {
    const ir::Qubit ancilla = b.scratch();
    const ir::Variable coin = b.variable("coin", ir::Type::Bit);
    if (reports_coin) b.function().results.push_back(coin);
    b.h(ancilla);
    b.measure(ancilla, coin);
    b.reset(ancilla);
    b.phase(q(0), angle);
    b.when(b.read(coin), [&] { b.phase(q(0), extra); });
  });
}

TEST(Idealise, TakesARandomRotationAtItsMeanAndChargesItsDephasing) {
  ir::Module module = coin_rotation(0.5, 0.02);
  const Idealised done = idealise(module, ir::Wires{0}, 1e-3);
  ASSERT_TRUE(done.drops_measurements);
  EXPECT_NEAR(done.error, (1 - std::cos(0.01)) / 2, 1e-14);
}

TEST(Idealise, LeavesWhatIsNoRotation) {
  ir::Module noisy = coin_rotation(0.5, 1);
  EXPECT_FALSE(idealise(noisy, ir::Wires{0}, 1e-3).changed);
  ir::Module reported = coin_rotation(0.5, 0.02, true);
  EXPECT_FALSE(idealise(reported, ir::Wires{0}, 1e-3).changed);
  ir::Module unknown_ancilla = coin_rotation(0.5, 0.02);
  EXPECT_FALSE(idealise(unknown_ancilla, ir::Wires{0, 1}, 1e-3).changed);
}

TEST(Idealise, LetsAWideCompiledCircuitBeChecked) {
  const ir::Module source = with_every_kind_of_rotation(40);
  const Equivalence result =
      check_equivalence(source, driver::lower(source, {}), {.seconds = 0.01});
  ASSERT_TRUE(result.passed()) << result.detail;
  EXPECT_GT(result.error, 1e-4);
}

TEST(Idealise, HidesNoDroppedGate) {
  const ir::Module source = with_every_kind_of_rotation(12);
  const ir::Module compiled = driver::lower(source, {});
  ASSERT_TRUE(compiled.find("gradient_phase") && compiled.find("hamming_phase"));
  ASSERT_TRUE(check_equivalence(source, compiled, {.seconds = 0.01}).passed());
  for (const char* name : {"gradient_phase", "hamming_phase", "prepare_gradient", "rotation"}) {
    ir::Module changed = compiled;
    ir::Function& function = changed[*changed.find(name)];
    ir::Body body = *function.body();
    const auto is_dropped = [](const ir::Op& op) { return op.code == CX || op.code == H; };
    body.ops.erase(std::ranges::find_if(body.ops, is_dropped));
    function.definition = std::make_shared<const ir::Body>(std::move(body));
    EXPECT_FALSE(check_equivalence(source, changed, {.seconds = 0.01}).passed()) << name;
  }
}

TEST(Growth, AStateThatGrowsByDegreesIsRefusedBeforeItFillsTheLimit) {
  const ir::Module staircase = circuit(40, [&](ir::Builder& b) {
    for (unsigned i = 1; i < 40; ++i) {
      b.within([&] { b.h(q(i)); }, [&] { b.phase(q(i), 1 + 0.01 * i); });
      b.phase(q(i), 0.4);
      b.gate(CZ, q(i), q(i - 1));
      b.within([&] { b.h(q(i)); }, [&] { b.phase(q(i), 0.3); });
    }
    read_out(b, q(1));
  });
  try {
    sample_shots(staircase, 1, 0, {.memory_limit = std::size_t{1} << 30});
    FAIL();
  } catch (const TooLarge& error) {
    EXPECT_NE(std::string(error.what()).find("2^39"), std::string::npos) << error.what();
  }
}

TEST(Growth, GatesThatPairOffAreNoGrowth) {
  flat::GateList list;
  for (ir::Wire wire = 0; wire < 40; ++wire) {
    list.add(H, {wire});
    list.add(CZ, {wire, (wire + 1) % 40});
    if (wire >= 22) list.add(H, {wire});
  }
  flat::GrowthForecast forecast(40, Precision::Double);
  forecast.read(list);
  EXPECT_EQ(forecast.peak_from(0), 23);
}

}  // namespace
}  // namespace qlathe::runtime::fixtures
