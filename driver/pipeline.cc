#include "driver/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/counts.h"
#include "ir/depth.h"
#include "ir/figures.h"
#include "ir/verifier.h"
#include "passes/registry.h"
#include "support/error.h"
#include "support/interrupt.h"

namespace qlathe::driver {
namespace {

std::vector<std::string> pipeline(const passes::Options& options,
                                  const std::optional<std::string>& last) {
  if (last) passes::find_pass(*last);
  std::vector<std::string> names;
  for (const passes::Pass& pass : passes::all_passes()) {
    if (!pass.optional || options.level > 0) names.emplace_back(pass.name);
    if (pass.name == last) break;
  }
  return names;
}

std::uint64_t qubits_with(ir::Module module, passes::Options options) {
  options.counts_only = true;
  run_passes(module, pipeline(options, std::nullopt), options);
  return ir::total_qubits(module)[index(*module.entry)];
}

/// The options that spend most qubits on saving T gates, within the limit.
passes::Options fit_qubits(const ir::Module& module, passes::Options options, std::uint64_t limit) {
  if (qubits_with(module, options) <= limit) return options;
  const auto fits_with = [&](std::uint64_t allowance) {
    options.lookup_scratch = options.summed_bits = allowance;
    return qubits_with(module, options) <= limit;
  };
  if (!fits_with(0)) {
    options.no_ancillas = !ir::goal_operand(module.goal);
    if (const std::uint64_t least = qubits_with(module, options); least > limit) {
      throw InputError(fmt::format("this circuit does not fit in {} qubits", limit),
                       fmt::format("the smallest workable limit is --max-qubits {}", least));
    }
    return options;
  }
  std::uint64_t fits = 0;
  for (std::uint64_t too_many = limit + 1; too_many - fits > 1;) {
    const std::uint64_t middle = fits + (too_many - fits) / 2;
    (fits_with(middle) ? fits : too_many) = middle;
  }
  options.lookup_scratch = options.summed_bits = fits;
  return options;
}

using Bodies = std::vector<std::weak_ptr<const ir::Body>>;

/// Whether a circuit that was given as gates has the same bodies as when `seen` was last updated.
bool is_untouched(const ir::Module& module, Bodies& seen) {
  bool same = !ir::goal_operand(module.goal) && seen.size() == module.function_count();
  seen.resize(module.function_count());
  for (std::uint32_t i = 0; i < module.function_count(); ++i) {
    const auto* body = std::get_if<passes::BodyRef>(&module[ir::FunctionId{i}].definition);
    same = same && body && seen[i].lock() == *body;
    if (body) seen[i] = *body;
  }
  return same;
}

ir::BigCount depth_with(ir::Module module, passes::Options options) {
  options.counts_only = true;
  run_passes(module, pipeline(options, std::nullopt), options);
  return ir::t_depth(module);
}

/// The plan knows only T counts, so its allowance is searched for by the depth of what it gives.
passes::Options fit_depth(const ir::Module& module, passes::Options options) {
  const double limit = *std::exchange(options.max_depth, std::nullopt);
  if (depth_with(module, options) <= limit) return options;
  options.max_depth = 0;
  if (const ir::BigCount least = depth_with(module, options); least > limit) {
    throw InputError(fmt::format("this circuit does not fit in a T depth of {}", limit),
                     fmt::format("the smallest workable limit is --max-depth {}", least.get_str()));
  }
  double fits = 0;
  double too_deep = 64 * limit;
  for (int round = 0; round < 10; ++round) {
    options.max_depth = (fits + too_deep) / 2;
    (depth_with(module, options) <= limit ? fits : too_deep) = *options.max_depth;
  }
  options.max_depth = fits;
  return options;
}

/// Fewer qubits make a circuit deeper, and a shallower one may need finer angles.
passes::Options fit_limits(const ir::Module& module, passes::Options options,
                           std::optional<std::uint64_t> max_qubits) {
  constexpr int kRounds = 4;
  const std::optional<double> max_depth = options.max_depth;
  for (int round = 0; round < kRounds; ++round) {
    options.max_depth = max_depth;
    if (max_depth) options = fit_depth(module, options);
    if (max_qubits) options = fit_qubits(module, options, *max_qubits);
    if (!max_depth || !max_qubits || depth_with(module, options) <= *max_depth) return options;
  }
  throw InputError(fmt::format("this circuit does not fit in both {} qubits and a T depth of {}",
                               *max_qubits, *max_depth),
                   "raise --max-qubits or --max-depth");
}

ir::Module lower_at_level(ir::Module module, const Settings& settings,
                          const PassObserver& observe) {
  const bool finished = module.entry && module.figures.contains("error") &&
                        ir::count_gates(module).gates.pending.empty();
  passes::Options options = settings.options;
  if (finished && !settings.level_given) options.level = 0;
  options = fit_limits(module, options, settings.max_qubits);
  run_passes(module, pipeline(options, settings.after), options, observe);
  if (finished || settings.after) return module;
  module.figures = ir::figures_of(module);
  if (!module.plan) module.figures["error"] += options.error;
  return module;
}

/// Whether a circuit that was given as gates has rotations, and is small enough to compile twice.
bool has_few_rotations(const ir::Module& module) {
  constexpr std::size_t kMostOperations = 50'000;
  if (!module.entry || ir::goal_operand(module.goal)) return false;
  std::size_t operations = 0;
  bool rotates = false;
  for (const ir::FunctionId id : ir::callees_first(module)) {
    const ir::Body* body = module[id].body();
    if (!body) continue;
    operations += body->ops.size();
    if (operations > kMostOperations) return false;
    rotates = rotates || std::ranges::count(body->ops, ir::OpCode::Phase, &ir::Op::code) > 0;
  }
  return rotates;
}

}  // namespace

void run_passes(ir::Module& module, std::span<const std::string> names,
                const passes::Options& options, const PassObserver& observe) {
  Bodies verified;
  for (const std::string& name : names) {
    allow_interrupt();
    passes::find_pass(name).run(module, options);
    if (const std::optional<std::string> fault =
            is_untouched(module, verified) ? std::nullopt : ir::first_violation(module)) {
      throw CheckFailure(fmt::format("the pass '{}' left an invalid circuit: {}", name, *fault),
                         "this is a fault in qlathe; please report it with your input");
    }
    if (observe) observe(name, module);
  }
}

ir::Module lower(ir::Module module, const Settings& settings, const PassObserver& observe) {
  if (settings.options.level == 0 || !has_few_rotations(module)) {
    return lower_at_level(std::move(module), settings, observe);
  }
  // The optimiser prices all rotations alike, and may part those that would have been synthesised
  // together. Only the gates can tell whether it gained.
  Settings trial = settings;
  trial.after.reset();
  ir::Module best = lower_at_level(module, trial, {});
  trial.options.level = 0;
  try {
    ir::Module plain = lower_at_level(module, trial, {});
    if (ir::count_gates(plain).gates.t_mean() < ir::count_gates(best).gates.t_mean()) {
      best = std::move(plain);
    } else {
      trial = settings;
    }
  } catch (const InputError&) {
    trial = settings;  // Only the optimiser can meet the error.
  }
  if (!observe && !settings.after) return best;
  trial.after = settings.after;
  return lower_at_level(std::move(module), trial, observe);
}

}  // namespace qlathe::driver
