// Each input here once crashed a reader, or broke one of its properties.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fuzz/targets.h"
#include "support/error.h"

namespace qlathe::fuzz {
namespace {

using testing::HasSubstr;

std::string outcome(std::string_view target, const std::string& text) {
  try {
    find_target(target).read(text);
  } catch (const InputError& error) {
    return error.render();
  }
  return "accepted";
}

std::string qir_outcome(const std::string& body, const std::string& others = "") {
  return outcome(
      "qir",
      fmt::format("define void @main() \"entry_point\" {{\n{}\nret void\n}}\n{}\n", body, others));
}

TEST(Findings, ALineOfAProgramEndsInsideACharacter) {
  for (const std::string cut : {"\xC3", "\xE9", "\xF0", "\xF0\x9F"}) {
    EXPECT_THAT(outcome("qla", "let y = 1\n# caf" + cut + "\noutput z = y\n"),
                HasSubstr("main.qla:2: error: this line is not valid UTF-8"));
  }
}

TEST(Findings, AVertexHasTheLeastNumber) {
  EXPECT_EQ(outcome("data", "-9223372036854775808 1 5\n1 2 5\n2 3 5\n"), "accepted");
}

TEST(Findings, AnAdjointNamesARegisterLikeTheScratchOfItsOriginal) {
  EXPECT_EQ(outcome("ir", R"(qlathe-ir 1
    function @f { register q[1] operand register w[1] scratch undone_by @g gates { t q } }
    function @g { register w[1] operand undone_by @f adjoint })"),
            "accepted");
}

TEST(Findings, ANumberedNameIsOneThatLlvmReserves) {
  for (const char* line : {"%a = add i64 %4294967295, 1", "br label %9223372036854775807",
                           "4294967294:", "call void @4294967295()"}) {
    EXPECT_THAT(qir_outcome(line), HasSubstr("main.ll:2: error: a name that is a number"));
  }
  EXPECT_EQ(qir_outcome("%a4294967295 = add i64 4294967295, 1"), "accepted");
}

TEST(Findings, LlvmTrustsWhatTheTextSays) {
  EXPECT_THAT(qir_outcome("call void @llvm.dbg.value()", "declare void @llvm.dbg.value()"),
              HasSubstr("error: "));
  EXPECT_THAT(
      qir_outcome("call void @llvm.x86.sse2.pcmpeq.b()", "declare void @llvm.x86.sse2.pcmpeq.b()"),
      HasSubstr("error: "));
  EXPECT_NO_THROW(qir_outcome("%a = alloca i64\n#dbg_declare(ptr %a, !0, !0, !0)", "!0 = !{}"));
  std::string chain = "!first = !{!0}\n";
  for (int i = 0; i < 200'000; ++i) chain += fmt::format("!{} = !{{!{}}}\n", i, i + 1);
  EXPECT_NO_THROW(qir_outcome("", chain + "!200000 = !{}"));
}

TEST(Findings, AnArrayHoldsVectorsOfUnknownLength) {
  EXPECT_THAT(qir_outcome("%a = alloca i64, i64 2\n%b = load [2 x <vscale x 1 x i64>], ptr %a"),
              HasSubstr("are not supported here"));
}

TEST(Findings, QirLoopsNestTooDeep) {
  constexpr int kDepth = 201;
  std::string body = "br label %head0\n";
  for (int i = 0; i < kDepth; ++i) {
    body += fmt::format(
        "head{0}:\nbr label %head{1}\nend{1}:\nbr i1 false, label %head{0}, label %end{0}\n", i,
        i + 1);
  }
  EXPECT_THAT(qir_outcome(body + fmt::format("head{0}:\nbr label %end{0}\nend0:", kDepth)),
              HasSubstr("loops nest more than 200 deep"));
}

}  // namespace
}  // namespace qlathe::fuzz
