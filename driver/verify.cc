#include "driver/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>

#include "driver/run.h"
#include "driver/simulation_guard.h"
#include "ir/adjoint.h"
#include "runtime/progress.h"
#include "support/parallel.h"

namespace qlathe::driver {
namespace {

Check check_stage(const Circuit& source, std::string stage, const ir::Module& module,
                  const Settings& settings) {
  Check check{source.module.name, std::move(stage)};
  try {
    check.finding = runtime::check_against_goal(module, source.module.goal, settings.seed,
                                                state_memory(settings));
    if (const std::uint64_t runs = check.finding->drawn_runs) {
      check.cause = fmt::format("on {} runs with drawn outcomes", runs);
    }
  } catch (const CheckFailure& failure) {
    check.verdict = Verdict::Failed;
    check.cause = failure.what();
  } catch (const TooLarge& limit) {
    check.verdict = Verdict::Undecided;
    check.cause = limit.what();
  }
  return check;
}

/// The first few terms, with qubit 0 on the right.
std::string input_text(const runtime::Equivalence& result) {
  constexpr std::size_t kTermsShown = 4;
  std::vector<std::string> terms;
  for (const auto& [state, amplitude] : result.failing_input) {
    if (terms.size() == kTermsShown) {
      terms.push_back(fmt::format("{} more", result.failing_input.size() - kTermsShown));
      break;
    }
    terms.push_back(fmt::format("({:.3g}{:+.3g}j)|{:0>{}}>", amplitude.real(), amplitude.imag(),
                                state.get_str(2), result.data_qubits));
  }
  return fmt::format("{}", fmt::join(terms, " + "));
}

/// A circuit that was given as gates has no goal but to do what it did.
Check compare_stage(const Circuit& source, std::string stage, ir::Module module,
                    const runtime::EquivalenceOptions& comparison) {
  ir::Module original = source.module;
  ir::mirror_adjoints(original);
  ir::mirror_adjoints(module);
  const runtime::Equivalence result = runtime::check_equivalence(original, module, comparison);
  Check check{source.module.name, std::move(stage)};
  if (result.passed()) {
    check.finding = {.measured = result.error, .budget = comparison.error};
    check.cause = runtime::how_it_passed(result);
  } else if (result.verdict == runtime::Verdict::Different) {
    check.verdict = Verdict::Failed;
    check.cause = fmt::format("it is at least {:.3g} from the source on the input {}", result.error,
                              input_text(result));
  } else {
    check.verdict = Verdict::Undecided;
    check.cause = result.detail;
  }
  return check;
}

/// Bodies are shared until a pass rewrites them, so their addresses tell what has changed.
std::vector<std::shared_ptr<const ir::Body>> reached_bodies(const ir::Module& module) {
  std::vector<std::shared_ptr<const ir::Body>> bodies;
  for (const ir::FunctionId id : ir::callees_first(module)) {
    const auto* body = std::get_if<std::shared_ptr<const ir::Body>>(&module[id].definition);
    if (body) bodies.push_back(*body);
  }
  return bodies;
}

bool has_bare_encodings(const ir::Module& module) {
  return std::ranges::any_of(ir::callees_first(module), [&](ir::FunctionId id) {
    return std::holds_alternative<ir::Encodes>(module[id].definition);
  });
}

/// Lowers the circuit, and shows `observe` each pass that changes its gates.
void for_each_change(const Circuit& circuit, const Settings& settings,
                     const PassObserver& observe) {
  std::vector<std::shared_ptr<const ir::Body>> seen;
  if (!ir::goal_operand(circuit.module.goal)) seen = reached_bodies(circuit.module);
  lower(circuit, settings, [&](std::string_view pass, const ir::Module& module) {
    if (module.entry && reached_bodies(module) != seen) {
      seen = reached_bodies(module);
      observe(pass, module);
    }
    refuse_early(settings)(pass, module);
  });
}

/// Adds a check for each stage, up to the first that does not pass. Stages run side by side,
/// unless memory is limited.
void check_stages(const Circuit& circuit, const Settings& settings, std::vector<Check>& checks) {
  std::vector<std::pair<std::string, ir::Module>> stages;
  for_each_change(circuit, settings, [&](std::string_view pass, const ir::Module& module) {
    stages.emplace_back(pass, module);
  });
  const std::string verb = fmt::format("checking '{}' after", circuit.module.name);
  std::vector<std::optional<Check>> found(stages.size());
  std::atomic<std::size_t> failed = stages.size();
  const auto check_one = [&](std::size_t i) {
    if (failed < i) return;
    const auto& [pass, module] = stages[i];
    const runtime::Step step(verb, pass, 0);
    try {
      found[i] = check_stage(circuit, pass, module, settings);
      if (found[i]->verdict != Verdict::Passed) failed = i;
    } catch (const InputError&) {
      // A circuit that measures signal qubits needs more than blocks. Later stages check it.
      if (!has_bare_encodings(module)) throw;
    }
  };
  if (settings.max_memory) {
    std::ranges::for_each(std::views::iota(std::size_t{0}, stages.size()), check_one);
  } else {
    for_each_index(stages.size(), check_one);
  }
  for (std::optional<Check>& check : found) {
    if (check && checks.emplace_back(*std::move(check)).verdict != Verdict::Passed) return;
  }
}

/// Likewise, but in turn: one comparison may take all the memory that is allowed.
void compare_stages(const Circuit& circuit, const Settings& settings,
                    const runtime::EquivalenceOptions& comparison, std::vector<Check>& checks) {
  const std::string verb = fmt::format("checking '{}' after", circuit.module.name);
  bool stopped = false;
  for_each_change(circuit, settings, [&](std::string_view pass, const ir::Module& module) {
    if (stopped) return;
    const runtime::Step step(verb, pass, 0);
    checks.push_back(compare_stage(circuit, std::string(pass), module, comparison));
    stopped = checks.back().verdict != Verdict::Passed;
  });
}

VerifyReport with_notes(VerifyReport report, const Job& program) {
  std::set<std::string> sampled;
  for (const Check& check : report.checks) {
    if (!check.finding) continue;
    sampled.insert(check.finding->sampled_functions.begin(),
                   check.finding->sampled_functions.end());
  }
  report.notes = program.notes;
  std::ranges::move(sampling_notes({sampled.begin(), sampled.end()}),
                    std::back_inserter(report.notes));
  return report;
}

}  // namespace

bool VerifyReport::passed() const {
  return std::ranges::all_of(checks, [](const Check& c) { return c.verdict == Verdict::Passed; });
}

VerifyReport verify_passes(const Job& program, const Settings& settings,
                           runtime::EquivalenceOptions comparison) {
  comparison.error = settings.options.error;
  comparison.seed = settings.seed;
  require_a_circuit(program);
  VerifyReport report;
  for (const Circuit& circuit : program.circuits) {
    try {
      if (ir::goal_operand(circuit.module.goal)) {
        check_stages(circuit, settings, report.checks);
      } else {
        compare_stages(circuit, settings, comparison, report.checks);
      }
    } catch (const TooLarge& limit) {
      report.checks.push_back(
          {circuit.module.name, "compiling", Verdict::Undecided, {}, limit.what()});
    }
  }
  report = with_notes(std::move(report), program);
  if (report.checks.empty()) {
    report.notes.emplace_back(
        "no pass changes this circuit, so there was nothing to check; 'qlathe verify SOURCE FILE' "
        "holds it to its source");
  }
  return report;
}

VerifyReport verify_against(const Job& program, const Source& other, const Settings& settings) {
  const ir::Module module = read_circuit(other, {});
  const auto is_meant = [&](const Circuit& circuit) {
    return program.circuits.size() == 1 || circuit.module.name == module.name;
  };
  const auto meant = std::ranges::find_if(program.circuits, is_meant);
  if (meant == program.circuits.end()) {
    throw InputError(fmt::format("cannot tell which output '{}' is for", other.path.string()),
                     "name it with --output NAME");
  }
  return with_notes({{check_stage(*meant, other.path.filename(), module, settings)}}, program);
}

}  // namespace qlathe::driver
