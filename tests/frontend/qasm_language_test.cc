#include <fmt/format.h>

#include "frontend/qasm_fixture.h"
#include "ir/counts.h"
#include "ir/outputs.h"

namespace qlathe::testing_qasm {
namespace {

using ir::OpCode;

/// Runs a program twice: with `one` and `zero` constant, and with them known only at run time.
void expect_outputs(const std::string& program, const std::string& expected) {
  SCOPED_TRACE(program);
  const std::string declare = "qubit coin; int one = 1; int zero = 0;\n";
  EXPECT_EQ(outputs(version3(declare + program)), expected);
  const std::string hide = "zero = int(measure coin); x coin; one = int(measure coin);\n";
  const ir::Module hidden = version3(declare + hide + program);
  const bool checks_indices = hidden.outputs.back().name == ir::kInvalidIndexOutput;
  EXPECT_EQ(outputs(hidden), checks_indices ? expected + " 0" : expected);
}

TEST(QasmLanguage, ExpressionsAreTheSameFoldedOrRun) {
  const std::vector<std::array<std::string, 3>> cases{
      {"int", "-7 * one / 2", "-3"},
      {"int", "-7 * one % 3", "-1"},
      {"int", "(3 * one) ** (4 * one)", "81"},
      {"int", "1 + 2 * one << 2 | 1", "13"},
      {"int", "-8 * one >> 1", "-4"},
      {"int", "0xff & 0o17 * one ^ 0b1_01", "10"},
      {"int[4]", "9 * one", "-7"},
      {"uint[4]", "-one", "15"},
      {"uint[64]", "-one", "18446744073709551615"},
      {"int", "-uint(3 * one) - 1", "-4"},
      {"uint[8]", "~uint[4](5 * one)", "10"},
      {"int", "int(-2.7 * one)", "-2"},
      {"int", "int[2](bit[2](3 * one))", "-1"},
      {"uint", "popcount(bit[8](0xB5 * one))", "5"},
      {"bit[5]", "rotl(bit[5](3 * one), 4 * one)", "10001"},
      {"uint[4]", "rotr(uint[4](3 * one), 1)", "9"},
      {"bit[4]", "bit[4](3 * one) << 1 ^ \"1001\"", "1111"},
      {"bit[4]", "~bit[4](one) >> one", "0111"},
      {"bit[3]", "uint[8](0b0110100 * one)[2:4]", "101"},
      {"bit[3]", "bit[1](one) ++ \"10\"", "101"},
      {"bool", "one > zero && !(one <= zero) && one != 2 && -one < zero", "1"},
      {"bool", "zero >= one || 0.5 * one == 1", "0"},
      {"bool", "bit[3](5 * one) == 5 && bit[3](5 * one) != 13 && bit[3](5 * one) > 4", "1"},
      {"angle[4]", "pi * one / 2", "0100"},
      {"angle[4]", "-pi * one / 8", "1111"},
      {"angle[2]", "pi * one / 4", "00"},
      {"angle[2]", "3 * pi * one / 4", "10"},
      {"angle[2]", "angle[4](bit[4](6 * one))", "10"},
      {"angle[2]", "angle[4](bit[4](2 * one))", "00"},
      {"angle[4]", "angle[4](pi * one) * 3 + angle[4](pi / 2) / 2", "1010"},
      {"uint", "angle[4](pi * one) / angle[4](pi / 4)", "4"},
      {"float", "sqrt(2.25 * one) + floor(-0.5 * one) + ceiling(0.5 * one)", "1.5"},
      {"float", "mod(-5.5 * one, 2)", "-1.5"},
      {"float", "imag((one + 2im) * (3 - 1im) / (1 + 1im))", "0"},
      {"float", "real((one + 2im) * (3 - 1im))", "5"},
  };
  for (const auto& [type, expression, expected] : cases) {
    expect_outputs(fmt::format("output {} r; r = {};", type, expression), expected);
  }
}

TEST(QasmLanguage, RangesIncludeBothEndsAndBitZeroIsRightmost) {
  expect_outputs("output int r; for int i in [one:2:5] r = 10 * r + i;", "135");
  expect_outputs("output int r; for int i in [3:-1:one] r = 10 * r + i;", "321");
  expect_outputs("output int r; for int i in [one:0] r = 7;", "0");
  expect_outputs("output int r; for int i in {4, one, 2} r = 10 * r + i;", "412");
  expect_outputs("output int r; for bit b in \"110\" r = 10 * r + b + one;", "122");
  expect_outputs(R"(qubit[6] q; output bit[6] c;
    let pair = q[{4, 1}]; let all = pair ++ q[-1];
    x all[0]; x all[-one]; x q[2:-2:0]; cx q[0:1], q[2:3]; c = measure q;)",
                 "110001");
}

TEST(QasmLanguage, BitsAreAssignedTogether) {
  expect_outputs("output bit[3] c; c[0] = one; c <<= 1; c[0:2] = c[{1, 2, 0}]; c = rotr(c, 1);",
                 "100");
  expect_outputs("output uint[4] n; n[3 * one] = 1; n[0:1] = bit[2](one);", "9");
  expect_outputs("output bit[3] c; let top = c[1:2]; if (one == 1) { let b = top[1]; b = 1; }",
                 "100");
}

TEST(QasmLanguage, Arrays) {
  expect_outputs(R"(output int r; output array[int, 2] row;
    array[int, 2, 3] a = {{1, 2, 3}, {4, 5, 6}};
    def total(readonly array[int, #dim = 1] items) -> int {
      int sum; for int i in [0:sizeof(items) - 1] sum += items[i]; return sum;
    }
    def twice(mutable array[int, 3] items) { for int i in [0:2] items[i] *= 2; }
    a[one, zero] = 7;
    if (one == 1) twice(a[0]);
    r = 100 * total(a[one]) + total(a[0]) + sizeof(a, 1);
    row = a[:, 2];)",
                 "1815 6 6");
}

TEST(QasmLanguage, Jumps) {
  expect_outputs(R"(output int r;
    for int i in [1:9] {
      if (i == 2 * one) continue;
      for int j in [1:9] { if (j > one) break; r += 1; }
      r *= 10;
      if (i == 4 * one) break;
    })",
                 "1110");
  expect_outputs(R"(output int r;
    def find(int wanted) -> int { int i; while (true) { i += 1; if (i * i >= wanted) return i; } }
    r = find(10 * one);
    switch (r) { case 1, 2 { r = 0; } case 4 { r = 3; } case 3 { r = 0; } default { r = 0; } }
    switch (r) { case 1 { r = 0; } default { r += 20; } }
    if (r == 23) end;
    r = 0;)",
                 "23");
  expect_outputs(
      "output int r; def stop(int n) { if (n == 2) end; } for int i in [1:5] { stop(i * one); r += "
      "1; }",
      "1");
  expect_outputs(
      "output int r; def f(int n) -> int { if (n == 0) return 1; return n * f(n - 1); } r = f(5) * "
      "one;",
      "120");
}

TEST(QasmLanguage, TheRightSideOfALogicalOperatorRunsOnlyIfNeeded) {
  expect_outputs(R"(qubit q; output bit c;
    def flip(qubit p) -> bool { x p; return true; }
    if (zero == 1 && flip(q)) {} if (one == 1 || flip(q)) {} if (one == 1 && flip(q)) {}
    c = measure q;)",
                 "1");
}

TEST(QasmLanguage, AnInvalidIndexAtRunTimeIsReportedWithItsLine) {
  const auto reported = [](const std::string& fifth_line) {
    return outputs(
        version3("qubit[3] q; array[int, 3] a; x q[0];\n"
                 "output int one; one = int(measure q[0]);\n" +
                 fifth_line));
  };
  for (const char* valid :
       {"x q[2 * one];", "x q[-3 * one];", "cx q[0], q[one];", "if (one == 0) x q[9 * one];",
        "if (one == 0 && a[9 * one] == 0) {}", "if (one == 1 || a[9 * one] == 0) {}",
        "int i = one; while (i < 3 && a[i] == 0) i += 1;"}) {
    EXPECT_EQ(reported(valid), "1 0") << valid;
  }
  for (const char* invalid :
       {"x q[3 * one];", "x q[-4 * one];", "reset q[3 * one];", "a[3 * one] = 1;",
        "int b = a[3 * one];", "bit[2] c; c[2 * one] = measure q[0];", "cx q[1], q[one];",
        "if (one == 1 && a[3 * one] == 0) {}", "def f(qubit v, qubit w) {} f(q[1], q[one]);",
        "def f(qubit[3] r, int i) { x r[i]; } def g(qubit[3] r, int i) { f(r, i); } g(q, 3 * one);",
        "for int i in [0:3 * one] x q[i];"}) {
    EXPECT_EQ(reported(invalid), "1 5") << invalid;
  }
  EXPECT_EQ(reported("bit c = measure q[0]; x q[int(c)];"), "1");
}

TEST(QasmLanguage, AnglesAndPowersMayDependOnTheRun) {
  const std::string start =
      "qubit[2] q; output bit c; gate turn(tau) p { rz(tau / 2) p; rz(tau / 2) p; }\n";
  for (const char* half_turn :
       {"rz(pi * one) q[0];", "p(angle[3](pi * one)) q[0];", "inv @ turn(arccos(-one)) q[0];",
        "x q[1]; cp(pi / 2 + pi / 2 * bit(one)) q[1], q[0];", "pow(4 * one) @ t q[0];",
        "pow(-one) @ t q[0]; p(5 * pi / 4) q[0];",
        "x q[1]; ctrl @ U(0, pi * one, 0) q[1], q[zero];"}) {
    expect_outputs(start + "h q[0];" + half_turn + "h q[0]; c = measure q[0];", "1");
  }
  const ir::Module module =
      version3("qubit q; angle[10] a; for int i in [0:9] a[i] = measure q; p(a) q;");
  EXPECT_EQ(occurrences(module, OpCode::If), 10);
}

TEST(QasmLanguage, LoopsAndSubroutinesAreKept) {
  const ir::Module module = version3(R"(qubit q; output int ones;
    def trial(qubit p) -> bit { t p; return measure p; }
    for int i in [1:1000000000] for int j in [1:1000] ones += int(trial(q));)");
  EXPECT_EQ(ir::count_gates(module).gates.t_worst, 1'000'000'000'000);
  EXPECT_EQ(module.function_count(), 2);

  const ir::Module until =
      version3("qubit q; bit c; while (true) { t q; c = measure q; if (c) break; }");
  EXPECT_TRUE(ir::count_gates(until).gates.per_iteration);
  EXPECT_EQ(ir::count_gates(until).gates.t_worst, 1);

  const ir::Module skipping = version3(
      "qubit q; bit c; for int i in [1:4] { t q; c = measure q; if (c) continue; h q; } t q;");
  EXPECT_EQ(ir::count_gates(skipping).gates.t_worst, 5);
  EXPECT_EQ(ir::count_gates(skipping).gates.t_skipped, 0);

  const ir::Module growing = version3("qubit q; float a; for int i in [1:3] { a += 0.1; p(a) q; }");
  EXPECT_EQ(occurrences(growing, OpCode::Phase), 3);
  EXPECT_EQ(outputs(version3("output int r; for int i in [1:1000001] r += i;")), "500001500001");
}

TEST(QasmLanguage, Version2TestsWholeRegistersOfAnyWidth) {
  EXPECT_EQ(outputs(version2(R"(qreg q[3]; creg wide[70]; creg c[2];
    x q[0]; measure q[0] -> wide[69]; measure q[0] -> wide[0];
    if (wide == 1) x q[1];
    if (wide == 590295810358705651713) x q[2];
    if (c == 4) x q[1];
    measure q[1] -> c[0]; if (c == 0) measure q[2] -> c[1];)")),
            "1" + std::string(68, '0') + "1 10");
}

TEST(QasmLanguage, Version2HasNoneOfTheNewKeywords) {
  EXPECT_EQ(outputs(version2(R"(qreg input[1]; creg output[1]; opaque delay(t) a;
    gate inv(angle, tau) in, { rx(angle + tau) in; barrier in; }
    inv(pi/2, pi/2) input;; delay(10) input[0]; measure input -> output;)")),
            "1");
}

TEST(QasmLanguage, InputsAreBoundFromText) {
  const std::string program = R"(input float a; input bit[3] b; input int n; input array[int, 2] v;
    output float r; output bit[3] c; r = a * n + v[1]; c = b;)";
  EXPECT_EQ(
      outputs(version3(program, {{{"a", "1/2"}, {"b", "011"}, {"n", "-3"}, {"v", "{1, 2}"}}})),
      "0.5 011");
}

TEST(QasmLanguage, WithNoOutputBitsAndWhatTheRunDecidesAreReported) {
  EXPECT_EQ(
      outputs(version3("qubit q; int fixed = 3; bit[2] idle; x q; int seen = int(measure q);")),
      "00 1");
  EXPECT_THAT(version2("qreg q[1]; creg c[1]; h q;").outputs, testing::IsEmpty());
}

TEST(QasmLanguage, PhysicalQubitsKeepTheirNumbersAndTimingIsIgnored) {
  const ir::Module module =
      version3(R"(bit c; stretch gap; duration wait = 2 * durationof({x $0;}) + 5ns;
    def flip() { x $4; }
    #pragma anything at all
    @unknown note
    box[1ms] { delay[wait + gap] $1; flip(); barrier; }
    c = measure $4;)");
  EXPECT_EQ(outputs(module), "1");
  EXPECT_EQ(ir::count_gates(module).qubits, 5);
}

TEST(QasmLanguage, ALoopWithoutBracesTakesOneStatement) {
  expect_outputs(
      "qubit[2] q; output bit[2] c; { for int i in {1, 2} x q[0]; x q[1]; } c = measure q;", "10");
  expect_outputs("qubit[2] q; output bit[2] c;\nif (c[0]) x q[0];\nelse x q[1];\nc = measure q;",
                 "10");
}

}  // namespace
}  // namespace qlathe::testing_qasm
