#include "fuzz/targets.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>

#include "backends/surface_code/hardware.h"
#include "driver/checkpoint.h"
#include "frontend/data/read.h"
#include "frontend/qasm/reader.h"
#include "frontend/qir/reader.h"
#include "frontend/qla/program.h"
#include "fuzz/sandbox.h"
#include "fuzz/seeds.h"
#include "ir/adjoint.h"
#include "ir/counts.h"
#include "ir/encoding.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "ir/verifier.h"
#include "runtime/reference/reference.h"
#include "support/error.h"
#include "support/interrupt.h"

namespace qlathe::fuzz {
namespace {

void require(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("broken property: " + property);
}

/// Runs a step that comes after the input was accepted, and so must not refuse it.
template <class Step>
auto without_refusal(const std::string& what, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    throw std::logic_error("broken property: " + what + ": " + error.render());
  }
}

std::string text_of(const ir::Module& module) {
  std::ostringstream text;
  ir::print(module, text);
  return text.str();
}

void check_module(const ir::Module& module) {
  const std::optional<std::string> violation = ir::first_violation(module);
  require(!violation, "the module is valid: " + violation.value_or(""));
  const std::string text = text_of(module);
  const ir::Module copy =
      without_refusal("its text parses", [&] { return ir::parse(text, "a.ir"); });
  require(text_of(copy) == text, "its text round-trips");
  if (module.entry) ir::count_gates(module);
}

/// Works out small encodings only, and answers every other readout with a constant.
class CheapHost : public frontend::Host {
 public:
  frontend::Reading estimate(const ir::Estimate& readout, std::uint64_t key) override {
    return estimate_all(readout, key).at(0);
  }
  std::vector<frontend::Reading> estimate_all(const ir::Estimate& readout,
                                              std::uint64_t /*key*/) override {
    return {readout.operand->rows * readout.operand->cols, {0.5 + readout.within / 2, 0.5}};
  }
  std::vector<frontend::Reading> sample(const ir::Sample& draws, std::uint64_t /*key*/) override {
    return std::vector<frontend::Reading>(draws.shots);
  }
  std::optional<numerics::Matrix> matrix(const ir::EncodingRef& encoding) override {
    constexpr std::uint64_t kLongestSide = 16;
    const bool small = std::ranges::all_of(ir::post_order(encoding), [&](const auto& part) {
      return part->rows <= kLongestSide && part->cols <= kLongestSide;
    });
    return small ? runtime::dense_reference(encoding) : std::nullopt;
  }
  double forecast(const ir::Estimate& readout) override { return 1 / readout.within; }
};

/// The program's last request, as a module.
ir::Module last_goal(const std::string& text) {
  CheapHost host;
  frontend::Settings settings;
  settings.run_rivals = text.size() % 2 == 0;
  const frontend::Evaluation evaluation =
      frontend::evaluate_program(text, sandbox() / "main.qla", settings, host);
  for (const frontend::Output& output : evaluation.outputs) {
    for (const std::size_t request : output.requests) {
      require(request < evaluation.requests.size(), "an output's requests exist");
    }
  }
  ir::Module module;
  if (!evaluation.requests.empty()) module.goal = evaluation.requests.back().goal;
  return module;
}

void read_qla(const std::string& text) { check_module(last_goal(text)); }

void read_qasm(const std::string& text) {
  frontend::qasm::ReadOptions options;
  options.ancillas = text.size() % 2 == 0;
  if (text.find("input") != std::string::npos) options.inputs["#1"] = "1";
  check_module(frontend::qasm::read_text(text, sandbox() / "main.qasm", options));
}

void read_ir(const std::string& text) {
  ir::Module module = ir::parse(text, "main.ir");
  check_module(module);
  ir::mirror_adjoints(module);
  const std::optional<std::string> violation = ir::first_violation(module);
  require(!violation, "the mirrored module is valid: " + violation.value_or(""));
}

void read_qir(const std::string& text) {
  // Bitcode goes to a child process, whose coverage is not seen: tests/peers/test_qir.py damages
  // it.
  if (text.starts_with("BC\xC0\xDE") || text.starts_with("\xDE\xC0\x17\x0B")) return;
  check_module(frontend::read_qir(text, "main.ll"));
}

void check_dataset(const frontend::data::Dataset& dataset) {
  std::size_t size = 1;
  for (const std::size_t length : dataset.shape) size *= length;
  require(dataset.values.size() == (dataset.offsets ? dataset.offsets->size() : size),
          "there is one value for each entry");
  require(!dataset.offsets ||
              std::ranges::all_of(*dataset.offsets, [&](std::size_t at) { return at < size; }),
          "sparse entries lie in the matrix");
  require(!dataset.real ||
              std::ranges::all_of(dataset.values, [](auto value) { return value.imag() == 0; }),
          "real data is real");
}

/// The file's length picks them, so that a finding is a plain data file.
frontend::data::ReadOptions options_for(const std::string& bytes) {
  std::mt19937 random(bytes.size());
  const auto sometimes = [&] { return random() % 4 == 0; };
  frontend::data::ReadOptions options;
  while (sometimes()) options.columns.emplace_back(static_cast<std::int64_t>(random() % 6) - 3);
  if (sometimes()) options.columns.emplace_back("x");
  if (sometimes()) options.skip = random() % 4;
  if (sometimes()) options.delimiter = ",; \t|"[random() % 5];
  if (sometimes()) options.decimal = ".,"[random() % 2];
  if (sometimes()) options.header = random() % 2 == 0;
  options.triangle = sometimes();
  return options;
}

/// Runs every way of reading. Throws the first way's error if all refuse the file.
template <class... Ways>
void read_any_way(const Ways&... ways) {
  std::vector<InputError> refusals;
  const auto attempt = [&](const auto& way) {
    try {
      way();
    } catch (const InputError& error) {
      refusals.push_back(error);
    }
  };
  (attempt(ways), ...);
  if (refusals.size() == sizeof...(ways)) throw InputError(refusals.front());
}

void read_data(const std::string& bytes) {
  namespace data = frontend::data;
  const data::ReadOptions options = options_for(bytes);
  read_any_way([&] { check_dataset(data::parse_dataset(bytes, "a.csv", {})); },
               [&] { check_dataset(data::parse_dataset(bytes, "a.csv", options)); },
               [&] {
                 const numerics::Graph graph =
                     data::parse_graph(bytes, "a.edges", {options.skip, options.header});
                 require(graph.words.size() == graph.vertices * graph.row_words(),
                         "the graph has a row for each vertex");
               });
}

void read_machine(const std::string& text) {
  const backends::surface_code::Hardware hardware = backends::surface_code::parse_hardware(text);
  require(hardware.error_rate < hardware.threshold && std::isfinite(hardware.logical_error(3)) &&
              hardware.step_seconds(3) > 0,
          "the hardware can correct errors");
}

void read_checkpoint(const std::string& text) {
  const std::filesystem::path path = sandbox() / "checkpoint.json";
  write_file(path, text);
  for (const frontend::SavedArray& array :
       driver::Checkpoint(path).restore("training").value_or(frontend::SavedState{})) {
    std::size_t size = 1;
    for (const std::size_t length : array.shape) size *= length;
    require(size == array.values.size(), "a saved array fills its shape");
  }
}

void read_hardware(const std::string& text) {
  read_any_way([&] { read_machine(text); }, [&] { read_checkpoint(text); });
}

template <class Read>
Verdict verdict_on(const Read& read) {
  const std::clock_t deadline = std::clock() + CLOCKS_PER_SEC / 10;
  const InterruptWatch watch([&] { return std::clock() > deadline; });
  try {
    read();
    return Verdict::Accepted;
  } catch (const Error& error) {
    require(*error.what() != '\0' && !error.render().empty(), "an error names its cause");
    return Verdict::Refused;
  } catch (const Interrupted&) {
    return Verdict::Interrupted;
  }
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all{
      {"qla", read_qla, qla_seeds}, {"qasm", read_qasm, qasm_seeds},
      {"ir", read_ir, ir_seeds},    {"data", read_data, data_seeds},
      {"qir", read_qir, qir_seeds}, {"hardware", read_hardware, hardware_seeds}};
  return all;
}

const Target& find_target(std::string_view name) {
  const auto found = std::ranges::find(targets(), name, &Target::name);
  if (found == targets().end()) throw std::invalid_argument("no such fuzz target");
  return *found;
}

Verdict check(const Target& target, const std::string& bytes) {
  return verdict_on([&] { target.read(bytes); });
}

std::vector<std::string> goal_seeds() {
  std::set<std::string> texts;
  for (const std::string& program : qla_seeds()) {
    verdict_on([&] { texts.insert(text_of(last_goal(program))); });
  }
  std::erase_if(texts, [](const std::string& text) { return text.size() > kLongestInput; });
  return {texts.begin(), texts.end()};
}

}  // namespace qlathe::fuzz
