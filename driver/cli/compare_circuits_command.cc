#include <fmt/format.h>

#include <array>

#include "driver/cli/commands.h"
#include "driver/cli/print_state.h"
#include "driver/cli/progress.h"
#include "driver/cli/table.h"
#include "driver/json.h"

namespace qlathe::driver::cli {
namespace {

using runtime::Equivalence;

std::string verdict_in_words(const Equivalence& result, double allowed) {
  switch (result.verdict) {
    case runtime::Verdict::Proved:
      return fmt::format("{}: the error is at most {:.3g}, and {:g} is allowed",
                         how_it_passed(result), result.error, allowed);
    case runtime::Verdict::Tested:
      return fmt::format("{}: the largest error was {:.3g}, and {:g} is allowed",
                         how_it_passed(result), result.error, allowed);
    case runtime::Verdict::Different:
      return fmt::format(
          "different: the error is at least {:.3g}, and {:g} is allowed. This input shows it:",
          result.error, allowed);
    default: return fmt::format("undecided: {}", result.detail);
  }
}

Json comparison_json(const Equivalence& result, double allowed) {
  constexpr std::array kNames{"proved", "tested", "different", "undecided"};
  Json json{{"passed", result.passed()}, {"verdict", kNames[ir::index(result.verdict)]},
            {"detail", result.detail},   {"measured", result.error},
            {"budget", allowed},         {"inputs", result.inputs},
            {"notes", result.notes}};
  for (const auto& [state, amplitude] : result.failing_input) {
    json["failing_input"].push_back({{"bits", bit_string(state, result.data_qubits)},
                                     {"re", amplitude.real()},
                                     {"im", amplitude.imag()}});
  }
  return json;
}

/// Compiling fills in a circuit's inputs, so --set goes only to a file that cannot be read without.
std::array<ir::Module, 2> read_both(const Source& first, const Source& second,
                                    const Settings& settings) {
  Settings plain = settings;
  plain.parameters.clear();
  bool is_set_used = settings.parameters.empty();
  const auto read = [&](const Source& source) {
    try {
      return read_circuit(source, plain);
    } catch (const InputError&) {
      if (settings.parameters.empty()) throw;
    }
    is_set_used = true;
    return read_circuit(source, settings);
  };
  std::array modules{read(first), read(second)};
  // The reader says what is wrong with a --set that neither takes.
  if (!is_set_used) modules[0] = read_circuit(first, settings);
  return modules;
}

}  // namespace

void compare_circuits_command(const Source& first, const Arguments& arguments, std::ostream& out,
                              std::ostream& err) {
  runtime::EquivalenceOptions options = arguments.comparison;
  options.error = arguments.settings.options.error;
  options.seed = arguments.settings.seed;
  options.memory_limit = arguments.simulation.options.memory_limit;
  const Source other = arguments.source(arguments.other_file);
  if (other.language == Language::Qla) {
    throw InputError(fmt::format("'{}' is a program, not a circuit file", other.path.string()),
                     "name the program first, and then the circuit");
  }
  const std::array modules = read_both(first, other, arguments.settings);
  const Equivalence result = with_progress(
      err, [&] { return runtime::check_equivalence(modules[0], modules[1], options); });
  if (arguments.json) {
    out << dump(comparison_json(result, options.error));
  } else {
    out << verdict_in_words(result, options.error) << '\n';
    print_amplitudes(result.failing_input, result.data_qubits, out);
    print_notes(result.notes, out);
  }
  if (result.passed()) return;
  out.flush();
  const std::string names =
      fmt::format("'{}' and '{}'", arguments.file.string(), other.path.string());
  if (result.verdict == runtime::Verdict::Different) throw CheckFailure(names + " differ");
  throw CheckFailure(fmt::format("cannot tell whether {} differ", names),
                     "raise --effort, --max-memory or --error, or compare smaller parts");
}

}  // namespace qlathe::driver::cli
