#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <sstream>

#include "backends/qir/writer.h"
#include "frontend/qir/reader.h"
#include "ir/builder.h"
#include "ir/counts.h"
#include "ir/modules.h"
#include "ir/trace.h"
#include "ir/verifier.h"
#include "runtime/flat/simulate.h"

namespace qlathe::backends {
namespace {

using ir::ExprKind;
using ir::OpCode;
using ir::Type;
using testing::HasSubstr;
using testing::Not;
using testing_ir::Trace;

std::string qir_of(const ir::Module& module, const QirOptions& options = {}) {
  std::ostringstream stream;
  write_qir(module, options, stream);
  return stream.str();
}

ir::Module qir_circuit(unsigned qubits, const std::function<void(ir::Builder&)>& write) {
  ir::Module module;
  module.entry = ir::define_once(module, {"main", {{"sys", ir::Role::Operand, qubits}}}, write);
  return module;
}

void measure_result(ir::Builder& b, unsigned qubit, const std::string& name = "m") {
  b.function().results.push_back(b.variable(name, Type::Bit));
  b.measure(ir::Qubit{qubit}, b.function().results.back());
}

/// Lowered modules with every kind of operation and expression.
class RandomQirCircuit {
 public:
  explicit RandomQirCircuit(unsigned seed) : random_(seed) {
    const auto words = std::make_shared<std::vector<std::uint64_t>>(6);
    for (std::uint64_t& word : *words) word = below(16);
    table_ = module.add(ir::Table{4, 3, 2, words});
    for (const char* name : {"cos", "a name", "main"}) write_function(name);
    module.entry = callees_.back();
  }

  ir::Module module;

 private:
  unsigned below(std::size_t bound) { return random_() % bound; }

  void write_function(const std::string& name) {
    const bool is_entry = name == "main";
    ir::Function signature{name, {{"q", ir::Role::Operand, 2}, {"work", ir::Role::Scratch, 1}}};
    signature.variables = {
        {"p", Type::Word}, {"bit", Type::Bit}, {"word", Type::Word}, {"real", Type::Real}};
    signature.parameter_count = is_entry ? 0 : 1;
    signature.results = {ir::Variable{2}};
    if (is_entry) signature.results = {ir::Variable{1}, ir::Variable{2}, ir::Variable{3}};
    callees_.push_back(ir::define_once(module, signature, [&](ir::Builder& b) {
      // A qubit that is measured twice keeps the circuit out of the base profile.
      for (int i = 0; i < 2; ++i) b.measure(ir::Qubit{0}, ir::Variable{1});
      write_block(b, 0);
    }));
  }

  ir::ExprId expression(ir::Builder& b, Type type, unsigned depth) {
    if (depth == 0) {
      if (type == Type::Bit) return b.read(ir::Variable{1});
      if (type == Type::Real) return below(2) ? b.read(ir::Variable{3}) : b.real(below(9) * 0.3);
      return below(3) ? b.read(ir::Variable{below(3)}) : b.word(below(70) - std::uint64_t{1});
    }
    for (;;) {
      const ir::ExprInfo& kind = ir::kExprTable[below(ir::kExprTable.size())];
      const bool fits = kind.result == type || (kind.result == Type::Bit && type == Type::Word);
      if (kind.arity == 0 || !fits) continue;
      const ir::ExprId left = expression(b, kind.operand, below(depth));
      if (kind.kind == ExprKind::BitAt) return b.bit_at(left, below(3));
      return b.compute(kind.kind, left, expression(b, kind.operand, below(depth)));
    }
  }

  void write_block(ir::Builder& b, unsigned depth) {
    const auto inner = [&] { write_block(b, depth + 1); };
    for (unsigned count = 2 + below(5); count > 0; --count) {
      const unsigned first = below(3);
      const std::array pair{ir::Qubit{first}, ir::Qubit{(first + 1) % 3}};
      const unsigned target = 1 + below(3);
      switch (below(depth < 2 ? 12 : 7)) {
        case 0: b.gate(static_cast<OpCode>(below(8)), pair[0]); break;
        case 1: b.gate(below(2) ? OpCode::CX : OpCode::CZ, pair[0], pair[1]); break;
        case 2: below(2) ? b.reset(pair[0]) : b.phase(std::nullopt, 0.25); break;
        case 3: b.measure(pair[0], ir::Variable{1}); break;
        case 4:
        case 5:
          b.assign(ir::Variable{target}, expression(b, static_cast<Type>(target - 1), below(4)));
          break;
        case 6:
          if (callees_.empty()) break;
          b.call(callees_[below(callees_.size())], {pair}, {expression(b, Type::Word, 1)},
                 ir::Variable{2});
          break;
        case 7:
        case 8: b.when(expression(b, below(2) ? Type::Bit : Type::Word, below(3)), inner); break;
        case 9: b.repeat(2, inner); break;
        case 10:
          b.for_each(table_, [&](std::span<const ir::ExprId> row) {
            b.body().ops.back().backwards = below(2) == 0;
            b.when(b.bit_at(row[below(2)], below(4)), inner);
          });
          break;
        default:
          b.loop_while(b.read(ir::Variable{1}), [&] {
            inner();
            b.measure(pair[0], ir::Variable{1});
          });
      }
    }
  }

  std::mt19937 random_;
  ir::TableId table_{};
  std::vector<ir::FunctionId> callees_;
};

/// What a run does and reports, without its global phases.
std::vector<std::string> qir_trace(const ir::Module& module, unsigned seed) {
  Trace trace(module, seed);
  std::erase_if(trace.steps, [](const std::string& step) { return step.starts_with("gphase"); });
  for (const auto [word, real] : trace.results) {
    trace.steps.push_back(fmt::format("{} {}", word, std::isnan(real) ? NAN : real));
  }
  return trace.steps;
}

std::string without_annotations(std::string text) {
  text.replace(text.find("qlathe.format"), 6, "others");
  return text;
}

TEST(QirWriter, RandomCircuitsComeBackTheSameAndWriteTheSameBytes) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const ir::Module module = RandomQirCircuit(seed).module;
    ASSERT_EQ(ir::first_violation(module), std::nullopt);
    const std::vector<std::string> expected = qir_trace(module, seed);
    for (const QirOptions options : {QirOptions{}, {.bitcode = true}, {.flat = true}}) {
      const std::string written = qir_of(module, options);
      const ir::Module again = frontend::read_qir(written, "other.ll");
      ASSERT_EQ(qir_trace(again, seed), expected);
      if (options.flat) continue;
      ASSERT_EQ(qir_of(again, options), written);
    }
    ASSERT_EQ(qir_trace(frontend::read_qir(without_annotations(qir_of(module)), "x.ll"), seed),
              expected);
  }
}

TEST(QirWriter, RunsOfGatesInTextMeanWhatLlvmWritesAsBitcode) {
  for (const bool adaptive : {false, true}) {
    std::mt19937 random(adaptive);
    const auto gates = [&](ir::Builder& b) {
      for (int i = 0; i < 2000; ++i) {
        const unsigned first = random() % 12;
        const ir::Qubit second{(first + 1 + static_cast<unsigned>(random() % 11)) % 12};
        b.gate(static_cast<OpCode>(random() % 8), ir::Qubit{first});
        b.gate(std::array{OpCode::CX, OpCode::CZ, OpCode::Swap}[i % 3], ir::Qubit{first}, second);
        if (i % 300 == 0) b.phase(std::nullopt, 0.125);
        if (adaptive && i % 70 == 0) b.reset(second);
      }
    };
    ir::Module module;
    const ir::Register sys{"sys", ir::Role::Operand, 12};
    const ir::FunctionId inner = ir::define_once(module, {"inner", {sys}}, gates);
    module.entry = ir::define_once(module, {"main", {sys}}, [&](ir::Builder& b) {
      gates(b);
      b.call(inner, {b.qubits("sys")});
      gates(b);
    });
    const std::string bitcode = qir_of(module, {.bitcode = true});
    const ir::Module from_text = frontend::read_qir(qir_of(module), "x.ll");
    EXPECT_EQ(qir_trace(from_text, 1), qir_trace(frontend::read_qir(bitcode, "x.bc"), 1));
    EXPECT_TRUE(qir_of(from_text, {.bitcode = true}) == bitcode);
  }
}

TEST(QirWriter, BaseProfileUnrollsAndMeasuresLast) {
  const std::string text = qir_of(qir_circuit(2, [](ir::Builder& b) {
    b.reset(ir::Qubit{0});
    measure_result(b, 0);
    b.repeat(2, [&] { b.gate(OpCode::Tdg, ir::Qubit{1}); });
  }));
  EXPECT_THAT(text, HasSubstr(R"("qir_profiles"="base_profile")"));
  EXPECT_EQ(qir_trace(frontend::read_qir(text, "x.ll"), 1),
            (std::vector<std::string>{"reset 0", "tdg 1", "tdg 1", "measure 0", "1 0"}));
  EXPECT_THAT(text, Not(HasSubstr("__quantum__qis__reset")));
  EXPECT_THAT(text, Not(HasSubstr("read_result")));
}

TEST(QirWriter, ReusingAMeasuredQubitNeedsTheAdaptiveProfile) {
  EXPECT_THAT(qir_of(qir_circuit(1,
                                 [](ir::Builder& b) {
                                   measure_result(b, 0);
                                   b.h(ir::Qubit{0});
                                 })),
              HasSubstr(R"("qir_profiles"="adaptive_profile")"));
}

TEST(QirWriter, AHugeLoopStaysALoopUnlessItMustBeFlat) {
  constexpr std::uint64_t kTurns = 100'000'000'000'000'000;
  const ir::Module module = qir_circuit(
      1, [](ir::Builder& b) { b.repeat(kTurns, [&] { b.gate(OpCode::T, ir::Qubit{0}); }); });
  const std::string text = qir_of(module);
  EXPECT_THAT(text, HasSubstr(R"(!"backwards_branching", i2 1)"));
  for (const std::string& form : {text, without_annotations(text)}) {
    EXPECT_EQ(ir::count_gates(frontend::read_qir(form, "x.ll")).gates.t_worst, kTurns);
  }
  EXPECT_THAT(testing_ir::refusal([&] { qir_of(module, {.flat = true}); }),
              HasSubstr("--max-flat-operations"));
}

TEST(QirWriter, GlobalPhaseAndSwapComeBack) {
  const ir::Module module = qir_circuit(2, [](ir::Builder& b) {
    b.phase(std::nullopt, std::numbers::pi / 5);
    b.h(ir::Qubit{0});
    b.gate(OpCode::Swap, ir::Qubit{0}, ir::Qubit{1});
  });
  const ir::Module again = frontend::read_qir(qir_of(module), "x.ll");
  EXPECT_EQ(again[*again.entry].qubits("sys").size(), 2U);
  const std::complex<double> expected(0.5720614028, 0.4156269378);
  const runtime::FinalState state = runtime::final_state(again);
  EXPECT_LT(std::abs(state.amplitude(0) - expected), 1e-9);
  EXPECT_LT(std::abs(state.amplitude(2) - expected), 1e-9);
}

TEST(QirWriter, NamesAreNeverPasted) {
  ir::Module module = qir_circuit(2, [](ir::Builder& b) {
    measure_result(b, 0, "a\tb");
    measure_result(b, 1, "a\nb");
  });
  module.name = "x\nret";
  const ir::Module again = frontend::read_qir(qir_of(module), "x.ll");
  EXPECT_EQ(again.name, "x_ret");
  EXPECT_EQ(again.outputs, (std::vector<ir::Output>{{"a_b"}, {"a_b_1"}}));
}

TEST(QirWriter, GatesOutsideCliffordTAreRefused) {
  EXPECT_THAT(testing_ir::refusal([] {
                qir_of(qir_circuit(1, [](ir::Builder& b) { b.phase(ir::Qubit{0}, 0.3); }));
              }),
              HasSubstr("not a Clifford+T gate"));
}

}  // namespace
}  // namespace qlathe::backends
