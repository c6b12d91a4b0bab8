#include "runtime/equivalence/equivalence.h"

#include <fmt/core.h>

#include <sstream>

#include "ir/text/print.h"
#include "runtime/equivalence/proof.h"
#include "runtime/equivalence/trials.h"

namespace qlathe::runtime {
namespace {

using namespace equivalence;

Equivalence compare_sides(const Sides& sides, const EquivalenceOptions& options) {
  Equivalence result{.data_qubits = sides.reference.data.size(), .notes = sides.notes};
  const ProofAttempt proof = prove_by_path_sum(sides, options.error + kRoundingSlack, options);
  if (proof.error) {
    result.verdict = Verdict::Proved;
    result.error = *proof.error;
    result.detail = "by a sum over paths";
  } else {
    compare_by_simulation(sides, options, proof.suspects, result);
  }
  return result;
}

/// Compares the circuits with their synthesis undone, and charges for that. Nothing if there is
/// none to undo, or if the charge leaves the verdict open.
std::optional<Equivalence> compare_idealised(const Sides& sides, EquivalenceOptions options) {
  const Idealised& first = sides.reference.idealised;
  const Idealised& second = sides.other.idealised;
  const double allowed = options.error;
  const double charge = first.error + second.error;
  if ((!first.changed && !second.changed) || charge > allowed) return std::nullopt;
  options.error -= charge;
  Equivalence result = compare_sides(sides, options);
  if (!result.passed()) {
    result.error -= charge;
    const bool is_sure = result.verdict == Verdict::Different &&
                         result.error > allowed + kRoundingSlack &&
                         first.sampled_inputs + second.sampled_inputs == 0;
    return is_sure ? std::optional(result) : std::nullopt;
  }
  result.error += charge;
  if (charge > kRoundingSlack) {
    result.notes.push_back(
        fmt::format("synthesised rotations were multiplied out one by one, for every outcome; "
                    "their errors add up to {:.3g}",
                    charge));
  }
  if (const std::size_t sampled = first.sampled_inputs + second.sampled_inputs) {
    if (result.verdict == Verdict::Proved)
      result.detail = "of its sums of phases, and otherwise proved " + result.detail;
    result.verdict = Verdict::Tested;
    result.inputs += sampled;
  }
  return result;
}

Equivalence compare_modules(const ir::Module& first, const ir::Module& second,
                            const EquivalenceOptions& options) {
  const Sides idealised = match_sides(first, second, options, true);
  if (std::optional<Equivalence> result = compare_idealised(idealised, options))
    return *std::move(result);
  if (!idealised.reference.idealised.changed && !idealised.other.idealised.changed) {
    return compare_sides(idealised, options);
  }
  return compare_sides(match_sides(first, second, options), options);
}

std::string nameless_text(ir::Module module) {
  module.name = "circuit";
  std::ostringstream text;
  ir::print(module, text);
  return std::move(text).str();
}

}  // namespace

Equivalence check_equivalence(const ir::Module& first, const ir::Module& second,
                              const EquivalenceOptions& options) {
  Equivalence result = compare_modules(first, second, options);
  if (result.verdict == Verdict::Undecided && nameless_text(first) == nameless_text(second)) {
    result.verdict = Verdict::Proved;
    result.error = 0;
    result.detail = "by reading them, as they have the same operations";
  }
  return result;
}

std::string how_it_passed(const Equivalence& result) {
  if (result.verdict == Verdict::Proved) return "proved " + result.detail;
  return fmt::format("tested on {} inputs{}{}", result.inputs, result.detail.empty() ? "" : " ",
                     result.detail);
}

}  // namespace qlathe::runtime
