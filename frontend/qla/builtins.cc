#include "frontend/qla/builtins.h"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <numbers>
#include <utility>

#include "frontend/qla/gates.h"
#include "frontend/qla/graphs.h"
#include "frontend/qla/interpreter.h"
#include "frontend/qla/training.h"
#include "frontend/qla/walks.h"

namespace qlathe::frontend::qla {

namespace {

struct Topic {
  BuiltinTable (*table)();
  /// What each call costs at least, so that an endless loop of them meets the limit on steps soon.
  std::uint64_t steps = 0;
};
constexpr std::uint64_t kKeptSteps = 16;    ///< The result is small, but is no metered value.
constexpr std::uint64_t kHeavySteps = 100;  ///< Even the smallest case takes microseconds.

// clang-format off
constexpr std::array kTopics{
    Topic{algebra_builtins},
    Topic{array_builtins},
    Topic{authoring_builtins},
    Topic{data_builtins},
    Topic{dequantized_builtins, kHeavySteps},
    Topic{function_builtins, kHeavySteps},
    Topic{gate_builtins, kKeptSteps},
    Topic{graph_builtins},
    Topic{homology_builtins, kHeavySteps},
    Topic{linear_algebra_builtins, kHeavySteps},
    Topic{loading_builtins},
    Topic{math_builtins},
    Topic{program_builtins},
    Topic{quantum_builtins},
    Topic{random_builtins},
    Topic{readout_builtins},
    Topic{reduction_builtins},
    Topic{sequence_builtins},
    Topic{subset_builtins, kHeavySteps},
    Topic{training_builtins},
    Topic{subspace_builtins, kHeavySteps},
    Topic{transform_builtins, kHeavySteps},
    Topic{walk_builtins, kHeavySteps},
};
// clang-format on

}  // namespace

const std::string& Call::role(std::size_t i) const { return builtin.roles[i]; }

Value Call::invoke(std::size_t i, std::vector<Value> inputs) const {
  require(is_function(arguments[i]), i, "a function", "give the name of a def, without ( )");
  return interpreter.invoke(arguments[i], std::move(inputs), site);
}

Shape Call::shape(std::size_t i, std::optional<std::size_t> total) const {
  const ArrayRef lengths = to_array(settled(i), role(i));
  require(lengths->rank() <= 1, i, "a length or a list of lengths", "write it as [2, 3]");
  Shape result;
  std::optional<std::size_t> open;
  for (std::size_t axis = 0; axis < lengths->size(); ++axis) {
    if (total && !open && lengths->values()[axis] == -1.0) open = axis;
    result.push_back(open == axis ? 1 : to_count(lengths->at(axis), role(i)));
  }
  if (open) result[*open] = *total / std::max<std::size_t>(checked_size(result), 1);
  return result;
}

void Call::require(bool holds, std::size_t i, std::string_view wanted,
                   std::string_view remedy) const {
  if (holds) return;
  throw InputError(
      fmt::format("{} must be {}, but it is {}", role(i), wanted, describe(arguments[i])),
      std::string(remedy));
}

std::string signature(const Builtin& builtin) {
  std::vector<std::string> parts = builtin.parameters;
  auto part = parts.end() - std::ssize(builtin.defaults);
  for (const Value& value : builtin.defaults) {
    *part++ += " = " + (is<None>(value) ? "none" : to_string(std::get<Number>(value)));
  }
  return fmt::format("{}({})", builtin.name, fmt::join(parts, ", "));
}

const BuiltinTable& builtins() {
  static const BuiltinTable table = [] {
    BuiltinTable all;
    for (const Topic& topic : kTopics) {
      for (Builtin& builtin : topic.table()) {
        if (topic.steps > 0) {
          builtin.implementation = [steps = topic.steps,
                                    run = std::move(builtin.implementation)](Call& call) {
            spend(steps * kStep);
            return run(call);
          };
        }
        for (const std::string& parameter : builtin.parameters) {
          builtin.roles.push_back(fmt::format("`{}` of {}", parameter, builtin.name));
        }
        all.push_back(std::move(builtin));
      }
    }
    return all;
  }();
  return table;
}

const std::map<std::string, Value, std::less<>>& predefined_names() {
  static const auto names = [] {
    std::map<std::string, Value, std::less<>> all{
        {"pi", Number{std::numbers::pi}},
        {"inf", Number{std::numeric_limits<double>::infinity()}},
        {"nan", Number{std::numeric_limits<double>::quiet_NaN()}},
        {"none", None{}}};
    for (const Builtin& builtin : builtins()) all.emplace(builtin.name, &builtin);
    for (const auto& [name, gate] : fixed_gates()) all.emplace(name, gate);
    return all;
  }();
  return names;
}

}  // namespace qlathe::frontend::qla
