#include "runtime/bottom_up/analysis.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/counts.h"

namespace qlathe::runtime::bottom_up {
namespace {

using ir::OpCode;
using ir::Role;

bool reads_any(const ir::Body& body, ir::ExprId id, const std::vector<bool>& variables) {
  const ir::Expr& expr = body.expression(id);
  if (expr.kind == ir::ExprKind::Variable) return variables[index(expr.variable())];
  for (unsigned i = 0; i < ir::info(expr.kind).arity; ++i) {
    if (reads_any(body, expr.operands[i], variables)) return true;
  }
  return false;
}

/// Outcomes are never drawn, so nothing may depend on one but a sign.
void check_erasures(const ir::Function& function) {
  const ir::Body& body = *function.body();
  std::vector<bool> erased(function.variables.size());
  for (std::size_t i = 0; i < body.ops.size(); ++i) {
    if (is_erasure(body, i)) {
      erased[index(body.ops[i + 1].variable())] = true;
      i += 2;
    } else if (body.ops[i].code == OpCode::Measure || body.ops[i].code == OpCode::Reset) {
      throw fault_in(function, "measures or resets a qubit other than to erase it");
    }
  }
  if (std::ranges::find(erased, true) == erased.end()) return;
  const auto depends = [&](ir::ExprId id) { return reads_any(body, id, erased); };
  const auto is_erased = [&](ir::Variable variable) { return erased[index(variable)]; };
  for (std::size_t i = 0; i < body.ops.size(); ++i) {
    const ir::Op& op = body.ops[i];
    bool sound = true;
    if (op.code == OpCode::Call) sound = std::ranges::none_of(body.call(op).arguments, depends);
    if (op.code == OpCode::While) sound = !depends(op.expression());
    if (op.code == OpCode::Assign) sound = !depends(op.expression()) && !is_erased(op.variable());
    if (op.code == OpCode::If && depends(op.expression())) {
      const std::vector<ir::Variable> terms = parity_terms(body, op.expression());
      ++i;
      while (body.ops[i].code == OpCode::Z || body.ops[i].code == OpCode::CZ) ++i;
      sound = body.ops[i].code == OpCode::End && !terms.empty() &&
              std::ranges::all_of(terms, is_erased);
    }
    if (!sound) throw fault_in(function, "lets an erasure's outcome decide more than a sign");
  }
}

void find_last_touches(const ir::Body& body, Facts& facts) {
  facts.last_touch.assign(facts.roles.size(), body.ops.size());
  std::size_t outermost = 0;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < body.ops.size(); ++i) {
    const ir::Op& op = body.ops[i];
    if (depth == 0) outermost = i;
    if (ir::opens_block(op.code)) ++depth;
    if (op.code == OpCode::End) --depth;
    body.for_each_qubit(op, [&](ir::Qubit qubit) { facts.last_touch[index(qubit)] = outermost; });
  }
  for (std::uint32_t qubit = 0; qubit < facts.roles.size(); ++qubit) {
    if (facts.roles[qubit] == Role::Scratch) continue;
    facts.released[facts.last_touch[qubit]].push_back(ir::Qubit{qubit});
  }
}

void read_roles(Facts& facts) {
  for (std::uint32_t i = 0; i < facts.roles.size(); ++i) {
    const Role role = facts.roles[i];
    if (role == Role::Fresh) facts.zero_on_entry.push_back(ir::Qubit{i});
    if (role == Role::Spent || role == Role::Scratch) facts.zero_on_exit.push_back(ir::Qubit{i});
    if (role == Role::Control) facts.control = ir::Qubit{i};
  }
  if (std::ranges::count(facts.roles, Role::Control) != 1) facts.control.reset();
}

}  // namespace

Analysis::Analysis(const ir::Module& module) : module_(module), facts_(module.function_count()) {
  for (const ir::FunctionId id : ir::callees_first(module)) {
    const Facts& facts = facts_[index(id)] = analyse(id);
    catalyst_wires_ =
        std::max<std::uint32_t>(catalyst_wires_, std::ranges::count(facts.roles, Role::Catalyst));
  }
}

Facts Analysis::analyse(ir::FunctionId id) const {
  const ir::Function& function = module_[id];
  Facts facts{.roles = function.roles(), .samples = !function.results.empty(), .operations = 1};
  read_roles(facts);
  if (!function.body()) {
    facts.classical = std::holds_alternative<ir::Add>(original_of(module_, id).definition);
    return facts;
  }
  if (!facts.samples) check_erasures(function);
  read_body(function, facts);
  if (const auto unitary = facts.classical ? std::nullopt : small_unitary(function)) {
    facts.gadget = as_gadget(*unitary);
    facts.classical = facts.gadget.has_value();
    if (!facts.classical && unitary->rows == 2) {
      std::ranges::copy(unitary->entries, facts.one_qubit.emplace().begin());
    }
    if (facts.gadget || facts.one_qubit) facts.operations = 1;
  }
  if (!facts.classical) find_last_touches(*function.body(), facts);
  if (facts.touches_catalyst && !facts.classical && id != module_.entry) {
    const ir::Function& cause = innermost_superposing(id);
    if (&cause == &function)
      throw fault_in(function, "does more to the phase gradient than add into it");
    throw fault_in(
        cause, fmt::format("makes a superposition, but '{}' uses it to add into the phase gradient",
                           function.name));
  }
  return facts;
}

const ir::Function& Analysis::innermost_superposing(ir::FunctionId id) const {
  if (const ir::Body* body = module_[id].body()) {
    for (const ir::Op& op : body->ops) {
      if (op.code != OpCode::Call || (*this)[body->call(op).callee].classical) continue;
      return innermost_superposing(body->call(op).callee);
    }
  }
  return module_[id];
}

void Analysis::read_body(const ir::Function& function, Facts& facts) const {
  const ir::Body& body = *function.body();
  const ir::Qubits catalyst = function.qubits(Role::Catalyst);
  const auto is_catalyst = [&](ir::Qubit q) { return facts.roles[index(q)] == Role::Catalyst; };
  facts.classical = !facts.samples;
  std::vector<double> turns{1};
  for (std::size_t i = 0; i < body.ops.size(); ++i) {
    const ir::Op& op = body.ops[i];
    facts.operations += turns.back();
    for (unsigned k = 0; k < ir::info(op.code).qubits; ++k) {
      facts.touches_catalyst |= is_catalyst(op.qubit(k));
    }
    if (op.code == OpCode::Phase || (op.code == OpCode::H && !is_erasure(body, i))) {
      facts.classical = false;
    } else if (op.code == OpCode::End) {
      turns.pop_back();
    } else if (ir::opens_block(op.code)) {
      turns.push_back(turns.back() * ir::turns_of(module_, op));
    } else if (op.code == OpCode::Call) {
      const ir::Call& call = body.call(op);
      const Facts& callee = (*this)[call.callee];
      facts.classical &= callee.classical;
      facts.nested_variables = std::max(facts.nested_variables, callee.nested_variables);
      if (module_[call.callee].shortcut == ir::Shortcut::None) {
        facts.operations += turns.back() * callee.operations;
      }
      std::size_t handed_on = 0;
      for (std::size_t k = 0; const ir::Qubit qubit : body.qubits(call)) {
        if (callee.roles[k++] != Role::Catalyst) {
          facts.touches_catalyst |= is_catalyst(qubit);
        } else if (handed_on >= catalyst.size() || qubit != catalyst[handed_on]) {
          throw fault_in(function, "passes something other than its phase gradient as one");
        } else {
          ++handed_on;
        }
      }
    }
  }
  facts.nested_variables += function.variables.size();
}

bool is_erasure(const ir::Body& body, std::size_t position) {
  if (position + 2 >= body.ops.size()) return false;
  const ir::Op* ops = &body.ops[position];
  return ops[0].code == OpCode::H && ops[1].code == OpCode::Measure &&
         ops[2].code == OpCode::Reset && ops[0].qubit(0) == ops[1].qubit(0) &&
         ops[0].qubit(0) == ops[2].qubit(0);
}

std::vector<ir::Variable> parity_terms(const ir::Body& body, ir::ExprId expression) {
  const ir::Expr& expr = body.expression(expression);
  if (expr.kind == ir::ExprKind::Variable) return {expr.variable()};
  if (expr.kind != ir::ExprKind::Xor) return {};
  std::vector<ir::Variable> left = parity_terms(body, expr.operands[0]);
  const std::vector<ir::Variable> right = parity_terms(body, expr.operands[1]);
  if (left.empty() || right.empty()) return {};
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

const ir::Function& original_of(const ir::Module& module, ir::FunctionId id) {
  const ir::Function& function = module[id];
  return std::holds_alternative<ir::AdjointOf>(function.definition) ? module[*function.adjoint]
                                                                    : function;
}

CheckFailure fault_in(const ir::Function& function, const std::string& fault) {
  return CheckFailure(fmt::format("the function '{}' {}", function.name, fault),
                      "if qlathe wrote this circuit and nobody changed it, please report this");
}

}  // namespace qlathe::runtime::bottom_up
