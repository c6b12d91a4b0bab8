#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "frontend/qla/builtins.h"
#include "frontend/qla/gates.h"
#include "frontend/qla/qasm_unitary.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {
namespace {

using enum ir::GateKind;
using std::numbers::pi;

/// The controls are the lowest qubits.
ir::EncodingRef one_gate(ir::GateKind kind, unsigned controls, double angle = 0) {
  const std::uint64_t mask = low_mask(kind == Phase ? controls + 1 : controls);
  return ir::from_gates({{kind, mask, controls, angle}}, controls + 1);
}

ir::EncodingRef swap_gate(unsigned controls) {
  const ir::ControlledGate outer{X, power_of_two(controls + 1), controls};
  return ir::from_gates({outer, {X, low_mask(controls + 1), controls + 1}, outer}, controls + 2);
}

/// A square root of X, or its adjoint.
ir::EncodingRef root_of_x(double angle) {
  return ir::from_gates({{H}, {Phase, 1, 0, angle}, {H}}, 1);
}

Builtin rotation_builtin(const char* name, ir::GateKind kind, unsigned controls,
                         const char* summary) {
  return {
      name, {"t"}, {}, summary, [=](Call& call) { return one_gate(kind, controls, call.real(0)); }};
}

/// CX turns the rotation `kind` of this target into one about two qubits.
Builtin pair_builtin(const char* name, ir::GateKind kind, const char* summary) {
  return {name, {"t"}, {}, summary, [=](Call& call) {
            std::vector<ir::ControlledGate> before{{X, kind == Rz ? 2U : 1U, kind == Rz ? 0U : 1U}};
            if (kind == Ry) before.insert(before.begin(), {{Phase, 2, 0, -pi / 2}});
            std::vector<ir::ControlledGate> gates = before;
            gates.push_back({kind, 0, 0, call.real(0)});
            for (; !before.empty(); before.pop_back()) gates.push_back(before.back().inverse());
            return ir::from_gates(gates, 2);
          }};
}

Value euler_gate(Call& call) {
  return ir::from_gates(
      {{Phase, 1, 0, call.real(2)}, {Ry, 0, 0, call.real(0)}, {Phase, 1, 0, call.real(1)}}, 1);
}

std::string qasm_literal(const Value& value, const std::string& role) {
  if (is<TextRef>(value)) return to_text(value, role);
  const double number = to_real(value, role);
  if (!std::isfinite(number))
    throw InputError(role + " is NaN or infinite", "give a finite number");
  return fmt::format("{}", number);
}

Value qasm_file(Call& call) {
  call.require(!call.text(0).empty(), 0, "a path", "name the file to read");
  std::map<std::string, std::string> inputs;
  for (const Value& input : std::get<ListRef>(call.arguments[1])->items) {
    const Values& pair = std::get<ListRef>(input)->items;
    const std::string name =
        is<None>(pair[0]) ? fmt::format("#{}", inputs.size() + 1) : to_text(pair[0], call.role(1));
    const std::string role = fmt::format("the input {} of qasm", name);
    if (!inputs.emplace(name, qasm_literal(call.ledger.settle(pair[1]), role)).second) {
      throw InputError(role + " is given twice", "give it once");
    }
  }
  spend(1000 * kStep);
  return qasm_unitary(path_of(*std::get<TextRef>(call.arguments[0])), inputs);
}

}  // namespace

std::vector<std::pair<std::string, ir::EncodingRef>> fixed_gates() {
  return {{"x", one_gate(X, 0)},
          {"y", one_gate(Y, 0)},
          {"z", one_gate(Phase, 0, pi)},
          {"h", one_gate(H, 0)},
          {"s", one_gate(Phase, 0, pi / 2)},
          {"sdg", one_gate(Phase, 0, -pi / 2)},
          {"t", one_gate(Phase, 0, pi / 4)},
          {"tdg", one_gate(Phase, 0, -pi / 4)},
          {"sx", root_of_x(pi / 2)},
          {"sxdg", root_of_x(-pi / 2)},
          {"cx", one_gate(X, 1)},
          {"cy", one_gate(Y, 1)},
          {"cz", one_gate(Phase, 1, pi)},
          {"ch", one_gate(H, 1)},
          {"swap", swap_gate(0)},
          {"ccx", one_gate(X, 2)},
          {"ccz", one_gate(Phase, 2, pi)},
          {"cswap", swap_gate(1)}};
}

BuiltinTable gate_builtins() {
  // clang-format off
  return {
      rotation_builtin("rx", Rx, 0, "The gate exp(-i t X / 2)."),
      rotation_builtin("ry", Ry, 0, "The gate exp(-i t Y / 2)."),
      rotation_builtin("rz", Rz, 0, "The gate exp(-i t Z / 2)."),
      rotation_builtin("p", Phase, 0, "The gate diag(1, exp(i t))."),
      rotation_builtin("crx", Rx, 1, "controlled(rx(t))."),
      rotation_builtin("cry", Ry, 1, "controlled(ry(t))."),
      rotation_builtin("crz", Rz, 1, "controlled(rz(t))."),
      rotation_builtin("cp", Phase, 1, "controlled(p(t))."),
      pair_builtin("rxx", Rx, "The gate exp(-i t XX / 2)."),
      pair_builtin("ryy", Ry, "The gate exp(-i t YY / 2)."),
      pair_builtin("rzz", Rz, "The gate exp(-i t ZZ / 2)."),
      {"u", {"theta", "phi", "lam"}, {}, "The gate p(phi) @ ry(theta) @ p(lam).", euler_gate},
      {"qasm", {"path", "inputs..."}, {},
       "The unitary of an OpenQASM file, with its inputs in order or by name.", qasm_file},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
