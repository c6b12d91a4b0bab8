#include "ir/adjoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace qlathe::ir {
namespace {

Op inverted(Module& module, Body& body, Op op) {
  switch (op.code) {
    case OpCode::Phase:
    case OpCode::GlobalPhase: {
      const Rotation rotation = body.rotation(op);
      op.fields[2] = static_cast<std::uint32_t>(body.rotations.size());
      body.rotations.push_back({-rotation.angle, rotation.error});
      return op;
    }
    case OpCode::Call: {
      Call call = body.call(op);
      call.callee = adjoint_of(module, call.callee);
      op.fields[2] = static_cast<std::uint32_t>(body.calls.size());
      body.calls.push_back(std::move(call));
      return op;
    }
    case OpCode::ForEach: op.backwards = !op.backwards; return op;
    case OpCode::Measure:
    case OpCode::Reset:
    case OpCode::Assign:
    case OpCode::While:
      throw InputError(fmt::format("'{}' cannot be undone", info(op.code).name),
                       "take adjoints only of unitary operations");
    default: op.code = info(op.code).adjoint; return op;
  }
}

}  // namespace

FunctionId adjoint_of(Module& module, FunctionId id) {
  if (module[id].adjoint) return *module[id].adjoint;
  const Function& original = module[id];
  Function adjoint{.name = original.name + "_adj",
                   .definition = AdjointOf{},
                   .variables = original.variables,
                   .parameter_count = original.parameter_count,
                   .adjoint = id};
  adjoint.variables.resize(original.parameter_count);
  for (Register reg : original.registers) {
    if (reg.role == Role::Scratch) continue;
    if (reg.role == Role::Fresh || reg.role == Role::Spent) {
      reg.role = reg.role == Role::Fresh ? Role::Spent : Role::Fresh;
    }
    adjoint.registers.push_back(std::move(reg));
  }
  return *(module[id].adjoint = module.add(std::move(adjoint)));
}

std::vector<Op> mirrored(Module& module, Body& body, std::span<const Op> ops) {
  std::vector<Op> result(ops.size());
  std::vector<std::size_t> openers;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const std::size_t image = ops.size() - 1 - i;
    if (opens_block(ops[i].code)) {
      openers.push_back(i);  // Its image is an End, which is the default.
    } else if (ops[i].code == OpCode::End) {
      result[image] = inverted(module, body, ops[openers.back()]);
      openers.pop_back();
    } else {
      result[image] = inverted(module, body, ops[i]);
    }
  }
  return result;
}

void mirror_adjoints(Module& module) {
  for (std::uint32_t i = 0; i < module.function_count(); ++i) {
    Function& function = module[FunctionId{i}];
    if (!std::holds_alternative<AdjointOf>(function.definition)) continue;
    const Function& original = module[*function.adjoint];
    const Body* gates = original.body();
    if (!gates) continue;
    Body body{{}, gates->rotations, gates->calls, gates->call_qubits, gates->expressions};
    body.ops = mirrored(module, body, gates->ops);
    for (Register reg : original.registers) {
      if (reg.role != Role::Scratch) continue;
      while (std::ranges::count(function.registers, reg.name, &Register::name) > 0) reg.name += '_';
      function.registers.push_back(std::move(reg));
    }
    function.variables = original.variables;
    function.shortcut = original.shortcut;
    function.definition = std::make_shared<const Body>(std::move(body));
  }
}

}  // namespace qlathe::ir
