#pragma once

#include <functional>
#include <span>
#include <vector>

#include "frontend/qla/ast.h"
#include "frontend/qla/indexing.h"
#include "frontend/qla/ledger.h"
#include "frontend/qla/scope.h"

namespace qlathe::frontend::qla {

class Trace;

/// Runs `action`, and gives any error that has no place yet this one.
template <typename Action>
decltype(auto) located(const Location& location, Action&& action) {
  try {
    return action();
  } catch (Error& error) {
    if (!error.place()) error.locate(location.place());
    throw;
  }
}

/// Evaluates expressions and runs statements. Those that concern a whole file (import, param and
/// output) are left to the subclass.
class Interpreter {
 public:
  virtual ~Interpreter() = default;
  /// Empties the place that a result is about to overwrite, so that an operand which came from
  /// there has one owner and can be changed without a copy.
  using Vacate = std::function<void()>;

  /// Calls a closure or a built-in. The last arguments have the names in `keywords`.
  Value invoke(const Value& function, std::vector<Value> arguments, const CallSite& site,
               const std::vector<std::string>& keywords = {}, const Vacate& vacate = {});
  /// Runs a function on Symbols, each a whole number below its count. `role` names it in messages.
  ir::CalculationRef trace(const Value& function, std::span<const std::uint64_t> counts,
                           const CallSite& site, std::string_view role);

 protected:
  enum class Flow : std::uint8_t { Next, Break, Continue, Return };

  Interpreter(Host& host, bool run_rivals) : ledger(host, run_rivals) {}
  virtual void declare(const Statement& statement, const ScopeRef& scope) = 0;
  Flow run(const Block& block, const ScopeRef& scope);
  Value evaluate(const Expression& expression, const ScopeRef& scope);

  Ledger ledger;
  ScopeKeeper scopes;

 private:
  /// Counts one step, and one level of depth for as long as it lives.
  class Level {
   public:
    explicit Level(std::size_t& depth);
    ~Level() { --depth_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    std::size_t& depth_;
  };

  Flow execute(const Statement& statement, const ScopeRef& scope);
  Flow run_nested(const Block& block, const ScopeRef& scope);
  Flow branch(const Statement& statement, const ScopeRef& scope, std::size_t first = 0);
  Flow loop(const Statement& statement, const ScopeRef& scope);
  Flow for_loop(const Statement& statement, const ScopeRef& scope);
  Flow while_loop(const Statement& statement, const ScopeRef& scope);
  Value closure(const Statement& definition, const ScopeRef& scope);
  void assign_to(const Statement& statement, const ScopeRef& scope);

  Value compute(const Expression& expression, const ScopeRef& scope);
  Value list(const Expression& expression, const ScopeRef& scope);
  Value arithmetic(const Expression& expression, const ScopeRef& scope, const Vacate& vacate = {});
  Value comparison(const Expression& expression, const ScopeRef& scope, Value left,
                   std::size_t first);
  Value logic(const Expression& expression, const ScopeRef& scope, std::size_t first = 0);
  Value call(const Expression& expression, const ScopeRef& scope, const Vacate& vacate = {});
  Value call_closure(const Closure& closure, std::vector<Value> arguments, const CallSite& site);
  Subscripts subscripts(const Expression& expression, const ScopeRef& scope);
  /// What is to be indexed, and in `picks` how. a[i][j] becomes a[i, j], which copies no row.
  Value index_subject(const Expression& expression, const ScopeRef& scope, Subscripts& picks);
  bool holds(const Value& condition, const Location& location);

  // These also serve while a def is traced.
  Value binary(Operator op, const Value& left, const Value& right);
  /// What a loop is to do, given how its body ended.
  Flow end_turn(Flow flow);
  Flow branch_both_ways(const Statement& statement, const ScopeRef& scope, std::size_t position,
                        const Value& test);
  /// `test or rest()` if `decisive`, else `test and rest()`.
  Value short_circuit(const Value& test, bool decisive, const std::function<Value()>& rest);
  Value index_while_tracing(const Value& subject, const Expression& expression,
                            const ScopeRef& scope);

  Trace* trace_ = nullptr;
  Value returned_;
  std::size_t depth_ = 0;
  CallSite caller_;  ///< Of the function that is running.
};

}  // namespace qlathe::frontend::qla
