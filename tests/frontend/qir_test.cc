#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <random>
#include <sstream>

#include "backends/qir/writer.h"
#include "frontend/qir/reader.h"
#include "frontend/qir_program.h"
#include "ir/counts.h"
#include "ir/modules.h"
#include "ir/trace.h"
#include "runtime/flat/simulate.h"

namespace qlathe::frontend {
namespace {

using numerics::Complex;
using testing::HasSubstr;
using testing::StartsWith;

ir::Module read_body(const std::string& body, const std::string& others = "") {
  return read_qir(qir_program(body, others), "test.ll");
}

std::string qir_refusal(const std::string& text) {
  return testing_ir::refusal([&] { read_qir(text, "test.ll"); });
}

std::string only_shot(const ir::Module& module) {
  const runtime::ShotCounts counts = runtime::sample_shots(module, 50, 1);
  return counts.outcomes.size() == 1 ? counts.outcomes.begin()->first : "several";
}

TEST(QirReader, GatesHaveTheirMatricesAndPhases) {
  const Complex i(0, 1);
  const double c = std::cos(0.35);
  const double s = std::sin(0.35);
  const Complex e = std::polar(1.0, 0.35);
  const Complex turn = std::polar(1.0, 0.2);
  // The image of the basis state 1, in which qubit 0 is set.
  const std::map<std::string, std::vector<Complex>> images{
      {"rx__body(double 0.7, #0)", {-i * s, c}},
      {"ry__body(double 0.7, #0)", {-s, c}},
      {"rz__body(double 0.7, #0)", {0, e}},
      {"rxx__body(double 0.7, #0, #1)", {0, c, -i * s, 0}},
      {"ryy__body(double 0.7, #0, #1)", {0, c, -i * s, 0}},
      {"rzz__body(double 0.7, #0, #1)", {0, e, 0, 0}},
      {"rxy__body(double 0.7, double 0.2, #0)", {-i * s / turn, c}},
      {"sx__body(#0)", {(1.0 - i) / 2.0, (1.0 + i) / 2.0}},
      {"y__body(#0)", {-i, 0}},
      {"s__adj(#0)", {0, -i}},
      {"t__adj(#0)", {0, std::sqrt(-i)}},
      {"cy__body(#0, #1)", {0, 0, 0, i}},
      {"cx__body(#0, #1)", {0, 0, 0, 1}},
      {"swap__body(#0, #1)", {0, 0, 1, 0}}};
  for (const auto& [gate, image] : images) {
    const runtime::FinalState state =
        runtime::final_state(read_body("call void @q." + gate), {{1, 1}});
    for (unsigned row = 0; row < image.size(); ++row) {
      EXPECT_LT(std::abs(state.amplitude(row) - image[row]), 1e-12) << gate << " row " << row;
    }
  }
  const ir::Module yy = read_body("call void @q.ryy__body(double 0.7, #0, #1)");
  EXPECT_LT(std::abs(runtime::final_state(yy).amplitude(3) - i * s), 1e-12);
}

TEST(QirReader, AnAngleMayDependOnAMeasurement) {
  const ir::Module module = read_body(kMeasureOne + R"(
    %angle = select i1 %one, double 0.7, double 0.0
    call void @q.ry__body(double %angle, #0))");
  EXPECT_NEAR(std::abs(runtime::final_state(module).amplitude(1)), std::sin(0.35), 1e-12);
}

TEST(QirReader, ARecordKeepsTheValueThatItsResultHadThen) {
  const ir::Module module = read_body(kMeasureOne + R"(
    call void @r.tuple_record_output(i64 3, ptr null)
    call void @r.array_record_output(i64 2, ptr @name)
    call void @r.result_record_output(#0, ptr null)
    call void @q.mz__body(#0, #0)
    call void @r.result_record_output(#0, ptr null)
    call void @r.bool_record_output(i1 %one, ptr null)
    %third = select i1 %one, double 0x3FD5555555555555, double 0.0
    %short = fptrunc double %third to float
    %long = fpext float %short to double
    call void @r.double_record_output(double %long, ptr null))",
                                      R"(@name = constant [5 x i8] c"bits\00")");
  EXPECT_EQ(only_shot(module), "0.3333333432674408 1 01");
  EXPECT_EQ(module.outputs.front().name, "bits");
}

TEST(QirReader, AFailingPathReportsItsExitCode) {
  EXPECT_EQ(only_shot(read_body(kMeasureOne + R"(br i1 %one, label %fail, label %pass
    fail: ret i64 3
    pass: call void @r.int_record_output(i64 9, ptr null))")),
            "3 0");
}

TEST(QirReader, AnAllocatedQubitIsZeroEvenIfItWasUsed) {
  EXPECT_EQ(only_shot(read_body(R"(%qubits = alloca [2 x ptr]
    %results = alloca [2 x ptr]
    %old = call ptr @r.qubit_allocate(ptr null)
    call void @q.x__body(ptr %old)
    call void @r.qubit_release(ptr %old)
    call void @r.qubit_array_allocate(i64 2, ptr %qubits, ptr null)
    call void @r.result_array_allocate(i64 2, ptr %results, ptr null)
    %q = load [2 x ptr], ptr %qubits
    %r = load [2 x ptr], ptr %results
    %q0 = extractvalue [2 x ptr] %q, 0
    %q1 = extractvalue [2 x ptr] %q, 1
    %r0 = extractvalue [2 x ptr] %r, 0
    %r1 = extractvalue [2 x ptr] %r, 1
    call void @q.x__body(ptr %q1)
    call void @q.mz__body(ptr %q0, ptr %r0)
    call void @q.mz__body(ptr %q1, ptr %r1)
    call void @r.result_array_record_output(i64 2, ptr %results, ptr null)
    call void @r.qubit_array_release(i64 2, ptr %qubits))")),
            "10");
}

std::string counting_loop(const std::string& type, int first, int step, const std::string& test) {
  return fmt::format(R"(br label %loop
    loop: %i = phi {0} [{1}, %0], [%next, %loop]
    call void @q.t__body(#0)
    %next = add {0} %i, {2}
    %more = icmp {3}
    br i1 %more, label %loop, label %done
    done:)",
                     type, first, step, test);
}

TEST(QirReader, CountedLoopsRunAsOftenAsTheySay) {
  const auto passes = [](const std::string& loop) {
    return ir::count_gates(read_body(loop)).gates.t_worst;
  };
  EXPECT_EQ(passes(counting_loop("i64", 0, 1, "slt i64 %next, 1000000000000")), 1000000000000);
  EXPECT_EQ(passes(counting_loop("i64", 0, 3, "sle i64 %next, 99")), 34);
  EXPECT_EQ(passes(counting_loop("i32", 50, -2, "sgt i32 %i, -7")), 30);
  EXPECT_EQ(passes(counting_loop("i64", 40, -1, "ne i64 %next, 0")), 40);
  EXPECT_EQ(passes(counting_loop("i8", 100, 1, "sgt i8 %next, 0")), 28);
  // 7 * 73 = 511, which is the first multiple of 7 to end in 255.
  EXPECT_EQ(passes(counting_loop("i8", 0, 7, "ult i8 %next, 255")), 73);
}

TEST(QirReader, ALoopThatAMeasurementEndsIsUnrolledOnlyIfItNeedsItsCounter) {
  const auto counts = [](const std::string& qubit) {
    return ir::count_gates(read_body(fmt::format(R"(br label %loop
      loop: %i = phi i64 [0, %0], [%next, %again]
      %q = inttoptr i64 {} to ptr
      call void @q.t__body(ptr %q)
      call void @q.mz__body(ptr %q, #0)
      %found = call i1 @r.read_result(#0)
      br i1 %found, label %done, label %again
      again: %next = add i64 %i, 1
      %more = icmp ult i64 %next, 2000
      br i1 %more, label %loop, label %done
      done:)",
                                                 qubit)))
        .gates;
  };
  EXPECT_EQ(counts("%i").t_worst, 2000);
  EXPECT_TRUE(counts("0").per_iteration);
}

TEST(QirReader, NestedFunctionsAreNotUnrolled) {
  std::string functions = "define void @f0(ptr %q) {\ncall void @q.t__body(ptr %q)\nret void\n}\n";
  for (int level = 1; level <= 60; ++level) {
    functions += fmt::format(
        "define void @f{0}(ptr %q) {{\ncall void @f{1}(ptr %q)\ncall void @f{1}(#1)\nret "
        "void\n}}\n",
        level, level - 1);
  }
  EXPECT_EQ(ir::count_gates(read_body("call void @f60(#0)", functions)).gates.t_worst,
            std::uint64_t{1} << 60);
  // The last call of each level goes to qubit 1, so qubit 0 gets one gate of the 2^10.
  const testing_ir::Trace trace(read_body("call void @f10(#0)", functions));
  EXPECT_EQ(std::ranges::count(trace.steps, "t 0"), 1);
  EXPECT_EQ(std::ranges::count(trace.steps, "t 1"), 1023);
}

TEST(QirReader, ALongChainOfEarlyExitsDoesNotNest) {
  std::string body = kMeasureOne;
  for (int i = 0; i < 300; ++i) {
    body +=
        fmt::format("br i1 %one, label %b{0}, label %done\nb{0}: call void @q.t__body(#0)\n", i);
  }
  const ir::Module module = read_body(body + "br label %done\ndone: call void @q.h__body(#0)");
  std::set<std::size_t> lengths;
  for (unsigned seed = 0; seed < 8; ++seed)
    lengths.insert(testing_ir::Trace(module, seed).steps.size());
  EXPECT_EQ(lengths, (std::set<std::size_t>{4, 304}));
}

TEST(QirReader, FaultsAreRefusedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"call void @q.h__body(#0)\ncall void @q.magic__body(#0)",
       "3: error: the function '__quantum__qis__magic__body' is not known"},
      {"call void @q.cx__body(#1, #1)", "2: error: 'cx__body' is given one qubit twice"},
      {"call void @q.rx__body(#0, double 1.0)", "2: error: 'rx__body' has the wrong operands"},
      {"call void @q.mz__body(#0)", "2: error: '__quantum__qis__mz__body' has the wrong"},
      {"call void @q.rz__body(double 0x7FF8000000000000, #0)", "2: error: the angle is not finite"},
      {"call void @q.h__body(#2)", "2: error: there is no qubit 2: the entry point asks for 2"},
      {"call void @q.rx__body(double 1, #0)", "2:"},
      {"%a = add i64 %b, 1\n%b = add i64 1, 1", "3: error: the LLVM code is not valid"},
      {"%a = add i128 1, 1", "2: error: values of type i128"},
      {"br label %a\na: br label %a\nb:", "3: error: this loop never ends"},
      {"%a = call i64 @main()", "2: error: calls and loops nest more than 200 deep"},
      {kMeasureOne + "%q = select i1 %one, #0, #1\ncall void @q.h__body(ptr %q)",
       "6: error: the choice of qubit depends on a measurement"},
      {kMeasureOne + "br i1 %one, label %a, label %b\na: br label %b\nb: br i1 %one, label %a, "
                     "label %c\nc:",
       "5: error: a loop of 'main' can be entered in two places"},
      {"%a = alloca " + std::string(100000, '{'), "2: error: brackets nest more than 256 deep"},
      {"%q = call ptr @r.qubit_allocate()\ncall void @r.qubit_release(ptr %q)\n"
       "call void @q.h__body(ptr %q)",
       "4: error: this qubit has been released"}};
  for (const auto& [body, message] : faults) {
    EXPECT_THAT(qir_refusal(qir_program(body, "", R"("required_num_qubits"="2")")),
                StartsWith("test.ll:" + message));
  }
  EXPECT_THAT(qir_refusal(qir_program("br\u00a0label %a\na:")), HasSubstr("not plain ASCII"));
  EXPECT_THAT(qir_refusal(""), HasSubstr("there is no entry point"));
  EXPECT_THAT(qir_refusal(qir_program("", "", R"("required_num_qubits"="99999999999")")),
              HasSubstr("limit of 16777216"));
  EXPECT_THAT(qir_refusal(qir_program("", "", R"("qlathe.format"="2")")), HasSubstr("newer"));
  EXPECT_THAT(qir_refusal(qir_program(counting_loop("i64", 0, 2, "ne i64 %next, 7"))),
              HasSubstr("more than 10000000 steps"));
  EXPECT_THAT(qir_refusal(qir_program(kMeasureOne + R"(br i1 %one, label %a, label %b
    a: call void @r.int_record_output(i64 1, ptr null)
    br label %b
    b:)")),
              HasSubstr("which outputs are recorded depends on a measurement"));
}

TEST(QirReader, ByteOrderMarksAndLineEndsChangeNothing) {
  const std::string plain = qir_program(kMeasureOne);
  std::string saved = "\xEF\xBB\xBF; Gr\xC3\xB6\xC3\x9F (((\r\n";
  for (const char letter : plain) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  saved.resize(saved.size() - 2);
  EXPECT_EQ(testing_ir::printed(read_qir(saved, "a.ll")),
            testing_ir::printed(read_qir(plain, "a.ll")));
}

TEST(QirReader, DamagedBitcodeGetsAMessage) {
  std::ostringstream stream;
  backends::write_qir(read_body(kMeasureOne), {.bitcode = true}, stream);
  const std::string whole = stream.str();
  ASSERT_EQ(qir_refusal(whole), "accepted");
  EXPECT_THAT(qir_refusal(whole.substr(0, whole.size() / 8 * 4)),
              HasSubstr("cannot read the bitcode"));
  std::mt19937 random(1);
  unsigned refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    refused += qir_refusal(damaged) == "accepted" ? 0 : 1;
  }
  EXPECT_GT(refused, 50U);
}

}  // namespace
}  // namespace qlathe::frontend
