#include <fmt/core.h>

#include "frontend/qla/interpreter.h"
#include "frontend/qla/trace.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {

Interpreter::Level::Level(std::size_t& depth) : depth_(depth) {
  spend(kStep);
  if (depth_ == kMaxDepth) {
    throw InputError(
        fmt::format("calls, blocks and expressions are nested more than {} deep", kMaxDepth),
        "check that the recursion ends, or use a loop");
  }
  ++depth_;
}

Interpreter::Flow Interpreter::run(const Block& block, const ScopeRef& scope) {
  for (const Statement& statement : block) {
    const Flow flow = located(statement.location, [&] { return execute(statement, scope); });
    if (flow != Flow::Next) return flow;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::run_nested(const Block& block, const ScopeRef& scope) {
  return run(block, LocalScope(scopes, scope).get());
}

Interpreter::Flow Interpreter::execute(const Statement& statement, const ScopeRef& scope) {
  const Level level(depth_);
  switch (statement.form) {
    case Statement::Form::ImportFile:
    case Statement::Form::ImportLibrary:
    case Statement::Form::Param:
    case Statement::Form::Output: declare(statement, scope); break;
    case Statement::Form::Let:
      scope->names.insert_or_assign(statement.name, evaluate(statement.expressions[0], scope));
      break;
    case Statement::Form::Define:
      scope->names.insert_or_assign(statement.name, closure(statement, scope));
      break;
    case Statement::Form::Assign: assign_to(statement, scope); break;
    case Statement::Form::Evaluate: evaluate(statement.expressions[0], scope); break;
    case Statement::Form::If: return branch(statement, scope);
    case Statement::Form::For:
    case Statement::Form::While: return loop(statement, scope);
    case Statement::Form::Break:
    case Statement::Form::Continue: {
      const bool is_break = statement.form == Statement::Form::Break;
      if (trace_ != nullptr) trace_->record_jump(is_break);
      return is_break ? Flow::Break : Flow::Continue;
    }
    case Statement::Form::Return:
      returned_ = evaluate(statement.expressions[0], scope);
      if (trace_ != nullptr) trace_->record_return(std::exchange(returned_, None{}));
      return Flow::Return;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::branch(const Statement& statement, const ScopeRef& scope,
                                      std::size_t first) {
  std::size_t taken = first;
  for (; taken < statement.expressions.size(); ++taken) {
    const Expression& condition = statement.expressions[taken];
    const Value test = evaluate(condition, scope);
    if (is<Symbol>(test)) return branch_both_ways(statement, scope, taken, test);
    if (holds(test, condition.location)) break;
  }
  return taken < statement.blocks.size() ? run_nested(statement.blocks[taken], scope) : Flow::Next;
}

Interpreter::Flow Interpreter::for_loop(const Statement& statement, const ScopeRef& scope) {
  const Value items = evaluate(statement.expressions[0], scope);
  if (!is_sequence(items)) {
    throw InputError(fmt::format("cannot loop over {}", describe(items)),
                     "give a list or an array, such as range(n)",
                     statement.expressions[0].location.place());
  }
  const auto count = static_cast<std::int64_t>(length_of(items));
  for (std::int64_t i = 0; i < count; ++i) {
    spend(kStep);
    const LocalScope body(scopes, scope);
    body.get()->names.emplace(statement.name, indexed(items, {i}));
    const Flow flow = end_turn(run(statement.blocks[0], body.get()));
    if (flow == Flow::Return) return flow;
    if (flow == Flow::Break) break;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::while_loop(const Statement& statement, const ScopeRef& scope) {
  const Expression& condition = statement.expressions[0];
  while (holds(evaluate(condition, scope), condition.location)) {
    spend(kStep);
    const Flow flow = end_turn(run_nested(statement.blocks[0], scope));
    if (flow == Flow::Return) return flow;
    if (flow == Flow::Break) break;
  }
  return Flow::Next;
}

Value Interpreter::closure(const Statement& definition, const ScopeRef& scope) {
  Closure result{&definition, scope};
  if (!definition.expressions.empty()) {
    const LocalScope defaults(scopes, nullptr);
    const std::size_t required = definition.parameters.size() - definition.expressions.size();
    for (std::size_t i = 0; i < definition.expressions.size(); ++i) {
      defaults.get()->names.emplace(definition.parameters[required + i],
                                    evaluate(definition.expressions[i], scope));
    }
    result.defaults = defaults.get();
  }
  return ClosureRef(make_metered(std::move(result)));
}

void Interpreter::assign_to(const Statement& statement, const ScopeRef& scope) {
  std::vector<Subscripts> path;
  const Expression* target = statement.expressions.data();
  for (; target->form == Expression::Form::Index; target = target->operands.data()) {
    path.insert(path.begin(), subscripts(*target, scope));
  }
  Value* variable = scope->find(target->text);
  if (variable == nullptr) {
    throw InputError(fmt::format("cannot assign to '{}': it has not been declared", target->text),
                     fmt::format("write `let {} = ...` the first time", target->text));
  }
  const Expression& source = statement.expressions[1];
  if (trace_ != nullptr) {
    const Value value = evaluate(source, scope);
    Value updated = !path.empty() && has_symbol(value) ? as_lists(*variable) : *variable;
    assign(updated, path, value);
    *variable = trace_->assigned(scope.get(), target->text, *variable, updated);
    return;
  }
  const Vacate vacate = [&] { vacate_item(*variable, path); };
  const auto updated = [&] {
    const Level level(depth_);
    return source.form == Expression::Form::Call ? call(source, scope, vacate)
                                                 : arithmetic(source, scope, vacate);
  };
  const bool may_reuse =
      source.form == Expression::Form::Call || source.form == Expression::Form::Arithmetic;
  assign(*variable, path, may_reuse ? located(source.location, updated) : evaluate(source, scope));
}

}  // namespace qlathe::frontend::qla
