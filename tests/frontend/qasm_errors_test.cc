#include <fmt/core.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "frontend/qasm_fixture.h"
#include "ir/text/print.h"
#include "support/error.h"

namespace qlathe::testing_qasm {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

/// Each program is refused on its own line, which is the second.
void expect_refusals(const std::string& header,
                     const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [program, cause] : cases) {
    EXPECT_THAT(refusal_of(fmt::format("{}\n{}\n", header, program)),
                AllOf(StartsWith("test.qasm:2:"), HasSubstr(cause), HasSubstr("help: ")))
        << program.substr(0, 200);
  }
}

constexpr const char* kHeader2 =
    "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[2]; qreg r[3]; creg c[2];";
constexpr const char* kHeader3 = "include \"stdgates.inc\"; qubit[2] q; bit[2] c;";

TEST(QasmErrors, Version2) {
  expect_refusals(kHeader2, {
                                {"h q[2];", "index 2 is out of range"},
                                {"cx q[0], q;", "one qubit twice"},
                                {"gate g a,b { cx a,b; } g q[1],q[1];", "one qubit twice"},
                                {"gate unused a,b { cx a,a; }", "one qubit twice"},
                                {"cx q, r;", "different sizes, 2 and 3"},
                                {"measure r -> c;", "3 qubits into 2 bits"},
                                {"rz q[0];", "takes 1 angle, not 0"},
                                {"cx q[0];", "takes 2 qubits, not 1"},
                                {"h c[0];", "expected qubits"},
                                {"h p[0];", "'p' is not declared"},
                                {"h q[0]\nh q[1];", "not finished"},
                                {"qreg q[1];", "already declared"},
                                {"gate h a { }", "already defined"},
                                {"gate g a { g a; }", "recursive"},
                                {"gate g a { later a; } gate later a { }", "no gate named 'later'"},
                                {"gate g a { h q[0]; }", "cannot see it"},
                                {"gate g a { rz(theta) a; }", "'theta' is not declared"},
                                {"gate g a, a { }", "declared twice"},
                                {"gate g a { reset a; }", "only gates"},
                                {"gate g a { h a;", "ends inside"},
                                {"opaque box a; box q[0];", "opaque"},
                                {"rz(1/0) q[0];", "divides by 0"},
                                {"rz(1e999) q[0];", "out of range"},
                                {"rz(sqrt(-1)) q[0];", "not a finite number"},
                                {"OPENQASM 2.0;", "not the first statement"},
                                {"qubit[2] p;", "version line"},
                                {"h\u00a0q[0];", "0xC2"},
                                {"include \u201cother.inc\u201d;", "plain ASCII"},
                                {"include \"missing.inc\";", "does not exist"},
                                {"/* no end", "no end"},
                            });
}

TEST(QasmErrors, Version3) {
  expect_refusals(kHeader3,
                  {
                      {"extern f(int) -> int;", "'extern'"},
                      {"defcal x $0 { play drive($0), gaussian(...); }", "'defcal' is pulse-level"},
                      {"cal { }", "'cal' is pulse-level"},
                      {"if (10ns < durationof({x $0;})) x q;", "a duration decides"},
                      {"rz(10ns / 1us) q;", "a duration decides"},
                      {"rzz(1) q[0], q[1];", "qelib1.inc"},
                      {"gate swap a, b { }", "already defined"},
                      {"ctrl @ x q[0];", "takes 2 qubits, not 1"},
                      {"gate g a, b { cx a, b; } pow(0.5) @ g q[0], q[1];", "several qubits"},
                      {"input float theta;", "--set theta="},
                      {"const int n = 1; n = 2;", "cannot be changed"},
                      {"c = measure q; qubit[c] r;", "must be known before"},
                      {"c = \"101\";", "expected bit[2], but this is bit[3]"},
                      {"angle a; int n = int(a);", "this is angle"},
                      {"let both = q ++ q[0];", "one qubit twice"},
                      {"x q[1:0];", "empty"},
                      {"x $0;", "mixes physical"},
                      {"if (false) { nothing q; }", "no gate named"},
                      {"if (true) { qubit r; }", "top level"},
                      {"break;", "not inside a loop"},
                      {"def f(qubit a) { } f q[0];", "subroutine"},
                      {"def f(qubit a) { } f(q);", "expected qubit, but this is qubit[2]"},
                      {"def f() -> int { } f();", "returns none"},
                      {"switch (1) { case 1 { } case 1 { } }", "appears twice"},
                      {"array[int, 2] a = {1, 2, 3};", "3 items"},
                      {"int end;", "keyword"},
                  });
}

TEST(QasmErrors, Inputs) {
  EXPECT_THAT(refusal_of("input uint[2] n;", {{{"n", "4"}}}),
              AllOf(StartsWith("--set n:"), HasSubstr("does not fit")));
  EXPECT_THAT(refusal_of("input int n;", {{{"n", "1.5"}}}), HasSubstr("does not fit"));
  EXPECT_THAT(refusal_of("input float a;", {{{"a", "1,5"}}}), StartsWith("--set a:"));
  EXPECT_THAT(refusal_of("input float a;", {{{"a", ""}}}), StartsWith("--set a:"));
  EXPECT_THAT(refusal_of("input int n;", {{{"n", "1"}, {"m", "1"}}}),
              HasSubstr("no input named 'm'"));
}

TEST(QasmErrors, Limits) {
  std::string chain = "gate g0 a { t a; }";
  for (int i = 1; i <= 300; ++i) chain += fmt::format(" gate g{} a {{ g{} a; }}", i, i - 1);
  expect_refusals(
      kHeader3,
      {
          {"qubit[99999999999] r;", "limit of 1048576"},
          {"qubit[1048576] r;", "limit of 1048576"},
          {"bit[99999999999999999999999] d;", "too large"},
          {"qubit[0] r;", "from 1"},
          {"int[65] n;", "limit of 64"},
          {"array[int, 100000, 100000] a;", "limit of 4194304"},
          {"while (true) { x q; }", "does not end"},
          {"int i; while (i >= 0) i = 1;", "does not end"},
          {"def f(int n) { f(n + 1); } f(0);", "limit of 200"},
          {chain + " g300 q[0];", "limit of 200"},
          {"rz(" + repeated("(", 100'000) + "1" + repeated(")", 100'000) + ") q;", "400 deep"},
          {"rz(" + repeated("-", 100'000) + "1) q;", "400 deep"},
          {"rz(" + repeated("1+", 20'000) + "1) q;", "400 deep"},
          {repeated("inv @ ", 20'000) + "nothing q;", "no gate"},
          {"c" + repeated("[c", 100'000), "400 deep"},
          {repeated("{", 100'000), "400 deep"},
          {repeated("if (c[0]) ", 100'000) + "x q;", "400 deep"},
          {"c = measure q; " + repeated("if (c[0]) ", 70) + "x q;", "60 deep"},
      });
}

TEST(QasmErrors, IncludesAreRelativeAndMayNotCycle) {
  const std::filesystem::path folder = testing::TempDir() + "qasm_includes";
  std::filesystem::create_directories(folder / "lib");
  std::ofstream(folder / "main.qasm")
      << "include \"lib/a.inc\"; qubit q; flip q; bit c = measure q;";
  std::ofstream(folder / "lib/a.inc") << "include \"b.inc\";";
  std::ofstream(folder / "lib/b.inc") << "gate flip a { U(pi, 0, 0) a; }";
  EXPECT_EQ(outputs(frontend::qasm::read_module(folder / "main.qasm")), "1");
  std::ofstream(folder / "lib/b.inc") << "\ninclude \"../lib/a.inc\";";
  EXPECT_THAT(refusal_of(fmt::format("include \"{}\";", (folder / "main.qasm").string())),
              AllOf(HasSubstr("b.inc:2:"), HasSubstr("cycle")));
  std::filesystem::remove_all(folder);
}

TEST(QasmErrors, HowAFileIsSavedChangesNothing) {
  const auto ir_of = [](const std::string& text) {
    std::ostringstream out;
    ir::print(frontend::qasm::read_text(text, "test.qasm"), out);
    return out.str();
  };
  const std::vector<std::string> lines{
      "include \"qelib1.inc\";", "qreg q[2]; // two", "creg c[2];",
      "u3(1/2,0,2^-1) q[0];",    "cx q[0],q[1];",     "measure q -> c;"};
  const std::string bare = fmt::format("{}", fmt::join(lines, "\n"));
  const std::string clean = ir_of("OPENQASM 2.0;\n" + bare + "\n");
  EXPECT_EQ(ir_of(bare), clean);
  EXPECT_EQ(ir_of("\xEF\xBB\xBFOPENQASM 2.0;" + bare), clean);
  EXPECT_EQ(ir_of("// größer, 量子, Latin-1 \xE9, stdgates.inc\n" + bare + " // \xFF"), clean);
  for (const char* end : {"\r\n", "\r", " \t\n\n"}) {
    EXPECT_EQ(ir_of(fmt::format("{}{}", fmt::join(lines, end), end)), clean);
  }
  EXPECT_EQ(ir_of("qreg q[1]; U(1/2,0,0) q;"), ir_of("OPENQASM 2.0; qreg q[1]; U(1/2,0,0) q;"));
  EXPECT_THAT(refusal_of("qreg q[1];\r\n\rw q;"), StartsWith("test.qasm:3:1:"));
  EXPECT_THAT(refusal_of(std::string("\xFF\xFEq\0r\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal_of("// nothing\n"), HasSubstr("no statement"));
}

/// A line break inside a statement sends it to the grammar.
TEST(QasmErrors, TheScannerAndTheGrammarAgree) {
  const auto outcome = [](const std::string& text) -> std::string {
    std::ostringstream out;
    try {
      ir::print(frontend::qasm::read_text(text, "test.qasm"), out);
    } catch (const InputError&) {
      return "refused";
    }
    return out.str();
  };
  for (const std::string header : {kHeader2, kHeader3}) {
    for (const char* line : {"rz(-3*pi/8) q[1]",
                             "rz(3/2) q",
                             "rz(3/-2.) q[0]",
                             "rz(.5e-1*2/pi) q[0]",
                             "rz(1e) q[0]",
                             "rz(1.2.3) q[0]",
                             "rz(2**3) q[0]",
                             "rz(1_0) q[0]",
                             "rz(0x10) q[0]",
                             "rz(1.5im) q[0]",
                             "rz(2pi) q[0]",
                             "rz(1-2/4-(pi-1)*-3) q[0]",
                             "rz(1./(3-3)) q[0]",
                             "rz(pi++1) q[0]",
                             "rz(1.--2) q[0]",
                             "rz((1+2)/2.) q[0]",
                             "rz(1.//2) q[0]",
                             "rz(sqrt(2)*sin(1)-cos(pi/3)/tan(.4)) q[0]",
                             "rz(exp(ln(3)+1)) q[0]",
                             "rz(-2^2) q[0]",
                             "rz(2^-1^2*3) q[0]",
                             "rz(2^3^.5) q[0]",
                             "rz((-2)^.5) q[0]",
                             "rz(1/ln(0)) q[0]",
                             "rz(sqrt(-1)^0) q[0]",
                             "rz(sinh(1)) q[0]",
                             "rz(sin(1,2)) q[0]",
                             "rz(pi(1)) q[0]",
                             "cx q[0] , q[ 01 ]",
                             "h q[4294967296]",
                             "h() q[0]",
                             "h q[0] q[1]",
                             "reset q",
                             "barrier q, q[0]",
                             "reset(1) q[0]",
                             "measure q[0] -> c[1]",
                             "c = measure q",
                             "c[1] = measure q[0]",
                             "if (c == 2) x q[1]",
                             "if (c[1]) measure q[0] -> c[0]",
                             "if (c[0] == 2) x q[1]",
                             "if (c) x q[1]",
                             "if (d == 1) x q[1]",
                             "if (q) x q[1]",
                             "if (pi) x q[1]",
                             "if (true) x q[1]",
                             "if (d) x q[1]",
                             "bit m = 1; if (m) x q[1]",
                             "bit m; m = measure q[0]; if (m) x q[1]",
                             "qreg p",
                             "qreg p [ 02 ]",
                             "qreg[2] p",
                             "creg d[0]",
                             "creg bit[1]",
                             "qubit[3] p",
                             "qubit p[3]",
                             "bit[1_0] d",
                             "bit[2] c",
                             "bit",
                             "OPENQASM 2.0",
                             "include \"qelib1.inc\"",
                             "include \"qelib1.inc",
                             "x q[0]q"}) {
      const std::string start = header + "measure q -> c;\n" + line;
      EXPECT_EQ(outcome(start + ";"), outcome(start + "\n;")) << start;
    }
  }
}

}  // namespace
}  // namespace qlathe::testing_qasm
