// The entry points for libFuzzer. scripts/fuzz builds and runs them:
//   fuzzer --target=NAME --seeds=FOLDER   writes the seeds there, and the dictionary to FOLDER.dict
//   fuzzer --target=NAME [--keep=valid] [libFuzzer's arguments]

#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <span>

#include "fuzz/mutate.h"
#include "fuzz/sandbox.h"
#include "fuzz/seeds.h"
#include "fuzz/targets.h"

namespace {

namespace fuzz = qlathe::fuzz;

const fuzz::Target* target = nullptr;
std::vector<std::string> words;
/// Edits of refused inputs seldom get past the parser, so leaving those out reaches deeper.
bool keeps_refused = true;

/// libFuzzer ignores arguments that start with two dashes.
std::string flag(std::span<char*> arguments, std::string_view name) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(name)) return std::string(argument.substr(name.size()));
  }
  return {};
}

void write_seeds(const std::string& folder) {
  std::size_t count = 0;
  std::vector<std::string> seeds = target->seeds();
  if (target->name == "ir") std::ranges::move(fuzz::goal_seeds(), std::back_inserter(seeds));
  for (const std::string& seed : seeds) {
    fuzz::write_file(fmt::format("{}/seed-{}", folder, count++), seed);
  }
  std::string entries;
  for (const std::string& word : words) {
    entries += '"';
    for (const unsigned char letter : word) entries += fmt::format("\\x{:02x}", letter);
    entries += "\"\n";
  }
  fuzz::write_file(folder + ".dict", entries);
}

std::string as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::size_t copy_out(const std::string& text, std::uint8_t* data, std::size_t capacity) {
  return text.copy(reinterpret_cast<char*>(data), capacity);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const std::span arguments(*argv, *argc);
  target = &fuzz::find_target(flag(arguments, "--target="));
  words = fuzz::dictionary(target->name);
  keeps_refused = flag(arguments, "--keep=") != "valid";
  if (const std::string folder = flag(arguments, "--seeds="); !folder.empty()) {
    write_seeds(folder);
    std::exit(0);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // An input that runs until it is interrupted is kept out of the corpus, which it would slow.
  const fuzz::Verdict verdict = fuzz::check(*target, as_text(data, size));
  const bool keeps =
      verdict == fuzz::Verdict::Accepted || (verdict == fuzz::Verdict::Refused && keeps_refused);
  return keeps ? 0 : -1;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                    unsigned seed) {
  if (seed % 4 == 0) return LLVMFuzzerMutate(data, size, capacity);
  std::minstd_rand random(seed);
  const std::string text = as_text(data, size);
  return copy_out(fuzz::mutated(text, text, words, random), data, capacity);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                      const std::uint8_t* second, std::size_t second_size,
                                      std::uint8_t* out, std::size_t capacity, unsigned seed) {
  std::minstd_rand random(seed);
  return copy_out(
      fuzz::mutated(as_text(first, first_size), as_text(second, second_size), words, random), out,
      capacity);
}
}
// NOLINTEND(readability-identifier-naming)
