#include "frontend/qla/builtins.h"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <numbers>

#include "frontend/qla/gates.h"
#include "frontend/qla/graphs.h"
#include "frontend/qla/interpreter.h"
#include "frontend/qla/training.h"
#include "frontend/qla/walks.h"

namespace qlathe::frontend::qla {

namespace {

// clang-format off
constexpr std::array kTopics{
    algebra_builtins,
    array_builtins,
    authoring_builtins,
    data_builtins,
    dequantized_builtins,
    function_builtins,
    gate_builtins,
    graph_builtins,
    homology_builtins,
    linear_algebra_builtins,
    loading_builtins,
    math_builtins,
    program_builtins,
    quantum_builtins,
    random_builtins,
    readout_builtins,
    reduction_builtins,
    sequence_builtins,
    subset_builtins,
    training_builtins,
    subspace_builtins,
    transform_builtins,
    walk_builtins,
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
    for (const auto topic : kTopics) {
      for (Builtin& builtin : topic()) {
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
