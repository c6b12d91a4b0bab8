#include "ir/counts.h"

#include <algorithm>
#include <map>

#include "ir/depth.h"
#include "ir/modules.h"
#include "ir/trace.h"

namespace qlathe::testing_ir {
namespace {

const std::string kThreeQubits = "register q[3] operand variable m bit";

/// Loops, calls, and conditions on the bits of a table. Each function calls only earlier ones.
ir::Module random_unitary_module(std::mt19937& random) {
  std::string text = fmt::format("table $0 (bits: 3, rows: 3, columns: 1, words: [{}, {}, {}])\n",
                                 random() % 8, random() % 8, random() % 8);
  for (unsigned level = 0; level < 3; ++level) {
    const auto gates = [&] {
      const unsigned a = random() % 3;
      return fmt::format("{} q[{}] cx q[{}], q[{}] {} work ", random() % 2 ? "t" : "h",
                         random() % 3, a, (a + 1) % 3, random() % 2 ? "tdg" : "s");
    };
    const auto call = [&](const char* word) {
      return level == 0 ? gates()
                        : fmt::format("call @f{}(q[1:3], work) with {} ", random() % level, word);
    };
    text += fmt::format(
        "function @f{} {{ register q[3] operand register work[1] scratch parameter p word variable "
        "w word gates {{"
        "{} repeat {} {{ {} {} }} if bit(p, {}) {{ {} }} for w in $0 {{ {} if bit(w, {}) {{ {} }} "
        "}} }} }}\n",
        level, gates(), random() % 4, gates(), call("p"), random() % 3, gates(), call("w"),
        random() % 3, gates());
  }
  return module_of(
      text +
      fmt::format("function @main {{ register q[3] operand gates {{ call @f2(q) with {} }} }}",
                  random() % 8));
}

TEST(Counts, EqualThoseOfARun) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const ir::Module module = random_unitary_module(random);
    const std::vector<std::string> steps = Trace(module).steps;
    const auto t =
        std::ranges::count_if(steps, [](const std::string& step) { return step[0] == 't'; });
    const ir::GateCounts counts = ir::count_gates(module).gates;
    EXPECT_EQ(counts.t_worst, t);
    EXPECT_EQ(counts.clifford, steps.size() - t);
    EXPECT_EQ(counts.t_skipped, 0);
  }
}

TEST(Counts, PassSixtyFourBits) {
  const ir::Module module = module_of(R"(
    function @main { register q[1] operand gates { repeat 1000000000000000 { call @f(q) } } }
    function @f { register q[1] operand register work[2] scratch gates { repeat 1000000000000000 { t q h q } } })");
  const ir::CircuitCounts counts = ir::count_gates(module);
  const ir::BigCount expected("1" + std::string(30, '0'));
  EXPECT_EQ(counts.gates.t_worst, expected);
  EXPECT_EQ(counts.qubits, 3U);
  EXPECT_EQ(counts.functions.at(1).calls, 1'000'000'000'000'000UL);
  EXPECT_EQ(ir::t_depth(module), expected);
}

TEST(Counts, AMeasuredConditionIsAFairCoin) {
  const ir::GateCounts counts =
      ir::count_gates(circuit_of(kThreeQubits,
                                 "measure q[0] into m  if m { t q[1] t q[1]  measure q[1] into m  "
                                 "if m { repeat 4 { t q[2] } } }"))
          .gates;
  EXPECT_EQ(counts.t_worst, 6);
  EXPECT_EQ(counts.t_skipped, 6 - (2 * 0.5 + 4 * 0.25));
  EXPECT_EQ(counts.measurements, 2);
}

TEST(Counts, SayWhatIsPendingOrOnlyABound) {
  const ir::GateCounts counts = ir::count_gates(module_of(R"(
    table $0 (bits: 1, rows: 5, columns: 1, words: ?)
    function @sum { register addend[1] control register target[1] operand add }
    function @main { register q[3] operand variable w word variable m bit gates {
      for w in $0 { if bit(w, 0) { x q[0] } call @sum(q[0:2]) }
      while m { and q[0], q[1], q[2] phase q[0], 0.1 } } })"))
                                    .gates;
  EXPECT_EQ(counts.pending,
            (std::map<std::string, ir::BigCount>{{"add", 5}, {"and", 1}, {"phase", 1}}));
  EXPECT_EQ(counts.t_worst, 4);
  EXPECT_EQ(counts.clifford, 5);
  EXPECT_TRUE(counts.clifford_is_bound);
  EXPECT_TRUE(counts.per_iteration);
}

TEST(Depth, FollowsQubitsAndMeasurements) {
  const auto depth = [](const char* gates) { return ir::t_depth(circuit_of(kThreeQubits, gates)); };
  EXPECT_EQ(depth("t q[0] t q[1] t q[2]"), 1);
  EXPECT_EQ(depth("t q[0] cx q[0], q[1] t q[1] t q[2]"), 2);
  EXPECT_EQ(depth("t q[0] t q[0] measure q[0] into m if m { t q[1] }"), 3);
  EXPECT_EQ(depth("repeat 10 { t q[0] } repeat 10 { t q[1] }"), 10);
  const std::string idle = "h q[2] h q[2] h q[2] h q[2] h q[2] h q[2] ";
  EXPECT_EQ(depth(("repeat 1000 { t q[0] t q[0] t q[1] " + idle + "} t q[1]").c_str()), 2000);
  // The measured qubit overtakes the other only in the 51st turn.
  const std::string late = "repeat 100 { t q[0] t q[0] measure q[0] into m if m { h q[1] } " + idle;
  EXPECT_EQ(depth(("repeat 100 { t q[1] } " + late + "} t q[1]").c_str()), 201);
}

TEST(Depth, IsThatOfARunInWhichEveryConditionHolds) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    ir::Module module = random_unitary_module(random);
    std::string text = printed(module);
    for (auto at = text.find("if bit("); at != std::string::npos; at = text.find("if bit(")) {
      text.replace(at, text.find(')', at) + 1 - at, "if 1");
    }
    std::map<unsigned, unsigned> levels;
    unsigned deepest = 0;
    const Trace trace(ir::parse(text, "a.ir"));
    for (const std::string& step : trace.steps) {
      const unsigned first = std::stoul(step.substr(step.find(' ')));
      const unsigned last = std::stoul(step.substr(step.rfind(' ')));
      const unsigned level = std::max(levels[first], levels[last]) + (step[0] == 't' ? 1 : 0);
      deepest = std::max(deepest, levels[first] = levels[last] = level);
    }
    // The depth never exceeds the count, which knows the conditions on tables.
    const ir::BigCount count = ir::count_gates(module).gates.t_worst;
    EXPECT_EQ(ir::t_depth(module), std::min(ir::BigCount(deepest), count));
  }
}

}  // namespace
}  // namespace qlathe::testing_ir
