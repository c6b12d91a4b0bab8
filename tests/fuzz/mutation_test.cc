#include <gtest/gtest.h>

#include "fuzz/mutate.h"
#include "fuzz/sandbox.h"
#include "fuzz/seeds.h"
#include "fuzz/targets.h"

namespace qlathe::fuzz {
namespace {

class Mutants : public testing::TestWithParam<std::string_view> {};

TEST_P(Mutants, AreReadOrRefusedWithAMessage) {
  constexpr int kTrials = 1500;
  const Target& target = find_target(GetParam());
  const std::vector<std::string> seeds = target.seeds();
  const std::vector<std::string> words = dictionary(target.name);
  ASSERT_FALSE(seeds.empty() || words.empty());
  std::minstd_rand random(1);
  int accepted = 0;
  int refused = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string text = seeds[random() % seeds.size()];
    const std::string& other = seeds[random() % seeds.size()];
    for (int edit = 0; edit <= trial % 2; ++edit) text = mutated(text, other, words, random);
    try {
      const Verdict verdict = check(target, text);
      accepted += verdict == Verdict::Accepted ? 1 : 0;
      refused += verdict == Verdict::Refused ? 1 : 0;
    } catch (const std::exception& error) {
      FAIL() << error.what() << "\non this input:\n" << text;
    }
  }
  EXPECT_GT(accepted, kTrials / 50);
  EXPECT_GT(refused, kTrials / 50);
}

INSTANTIATE_TEST_SUITE_P(Readers, Mutants,
                         testing::Values("qla", "qasm", "ir", "data", "qir", "hardware"),
                         [](const auto& test) { return std::string(test.param); });

TEST(Sandbox, IsAllThatAProgramCanRead) {
  const Target& qla = find_target("qla");
  const auto reading = [](const std::string& path) { return "output y = read(\"" + path + "\")"; };
  const std::string outside = sandbox().string() + "-outside.csv";
  write_file(outside, "1,2\n");
  EXPECT_EQ(check(qla, reading("a.csv")), Verdict::Accepted);
  EXPECT_EQ(check(qla, reading(outside)), Verdict::Refused);
  EXPECT_EQ(check(qla, reading("../" + std::filesystem::path(outside).filename().string())),
            Verdict::Refused);
  EXPECT_EQ(check(qla, "let g = read_graph(\"" + outside + "\")\noutput y = 1"), Verdict::Refused);
  write_file(outside, "qubit q;\n");
  EXPECT_EQ(check(find_target("qasm"), "include \"" + outside + "\";"), Verdict::Refused);
  std::filesystem::remove(outside);
}

}  // namespace
}  // namespace qlathe::fuzz
