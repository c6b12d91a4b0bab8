#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "frontend/data/text.h"
#include "frontend/qla/builtins.h"
#include "frontend/qla/interpreter.h"
#include "frontend/qla/library.h"
#include "frontend/qla/operators.h"
#include "frontend/qla/origins.h"
#include "frontend/qla/trace.h"

namespace qlathe::frontend::qla {
namespace {

Value with_origin(Value value, const Location& own, const CallSite& caller) {
  if (const auto* encoding = std::get_if<ir::EncodingRef>(&value)) {
    OriginRecorder::note(*encoding, own, caller.location);
  }
  return value;
}

Value look_up(const std::string& name, Scope& scope) {
  if (const Value* value = scope.find(name)) return *value;
  static const std::unordered_map<std::string_view, Value> kPredefined(predefined_names().begin(),
                                                                       predefined_names().end());
  const auto found = kPredefined.find(name);
  if (found == kPredefined.end()) throw unknown_name(name, scope);
  return found->second;
}

Value member(const Value& subject, const std::string& name) {
  if (const auto* record = std::get_if<RecordRef>(&subject)) {
    const std::vector<std::string>& names = (*record)->names;
    const auto found = std::ranges::find(names, name);
    spend(found - names.begin());
    if (found != names.end()) return (*record)->fields.items[found - names.begin()];
    throw InputError(fmt::format("the record has no field '{}'", name),
                     data::offer_names(name, names, "fields"));
  }
  if (!is<const Module*>(subject)) {
    if (name == "T") return transposed(subject, "what comes before .T");
    if (name == "shape") return from_shape(shape_of(subject, "what comes before .shape"));
    throw InputError(fmt::format("cannot use .{} on {}", name, describe(subject)),
                     "arrays have only .T and .shape; call a function, as in sum(x)");
  }
  const Module& module = *std::get<const Module*>(subject);
  const auto is_public = [](std::string_view entry) { return !entry.starts_with('_'); };
  if (const Value* value = module.scope->find(name); value != nullptr && is_public(name)) {
    return *value;
  }
  std::vector<std::string> known;
  for (const auto& [entry, value] : module.scope->names) {
    if (is_public(entry) && !is<const Module*>(value)) known.emplace_back(entry);
  }
  throw InputError(fmt::format("the module '{}' has no '{}'", module.name, name),
                   data::offer_names(name, known, "names in it"));
}

InputError not_callable(const Expression& callee, const Value& value) {
  const bool hides =
      callee.form == Expression::Form::Name && predefined_names().contains(callee.text);
  return InputError(
      fmt::format("cannot call {}", describe(value)),
      hides ? fmt::format("'{}' hides the built-in of that name: rename it", callee.text)
            : "only a function can be called; index with [ ], and multiply with *");
}

/// Puts the arguments in the order of the parameters. `default_of(i)` gives the default of
/// parameter `i`, for those from `required` on.
template <typename Default>
std::vector<Value> arrange(const std::string& function, const std::vector<std::string>& parameters,
                           std::size_t required, Default default_of, std::vector<Value> arguments,
                           const std::vector<std::string>& keywords) {
  const auto misuse = [&](const std::string& fault) {
    return InputError(fmt::format("{} {}", function, fault),
                      fmt::format("call it as {}({})", function, fmt::join(parameters, ", ")));
  };
  const std::size_t positional = arguments.size() - keywords.size();
  if (positional > parameters.size()) {
    throw misuse(fmt::format("is given {} arguments, but takes at most {}", arguments.size(),
                             parameters.size()));
  }
  if (positional == parameters.size() && keywords.empty()) return arguments;

  spend(parameters.size() * (1 + keywords.size()));
  std::vector<std::optional<Value>> slots(parameters.size());
  std::move(arguments.begin(), arguments.begin() + positional, slots.begin());
  for (std::size_t k = 0; k < keywords.size(); ++k) {
    const std::size_t i = std::ranges::find(parameters, keywords[k]) - parameters.begin();
    if (i == parameters.size()) {
      throw InputError(fmt::format("{} has no parameter '{}'", function, keywords[k]),
                       data::offer_names(keywords[k], parameters, "parameters"));
    }
    if (slots[i]) throw misuse(fmt::format("is given `{}` twice", keywords[k]));
    slots[i] = std::move(arguments[positional + k]);
  }
  arguments.clear();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (!slots[i] && i < required) throw misuse(fmt::format("needs `{}`", parameters[i]));
    arguments.push_back(slots[i] ? std::move(*slots[i]) : default_of(i));
  }
  return arguments;
}

/// A last parameter that ends in "..." takes the remaining arguments, as [keyword or none, value].
std::vector<Value> arrange(const Builtin& builtin, std::vector<Value> arguments,
                           const std::vector<std::string>& keywords) {
  if (!builtin.parameters.empty() && builtin.parameters.back().ends_with("...")) {
    const std::size_t positional = arguments.size() - keywords.size();
    const std::size_t fixed = builtin.parameters.size() - 1;
    if (positional < fixed) {
      throw InputError(
          fmt::format("{} needs `{}` first", builtin.name, builtin.parameters[positional]),
          "call it as " + signature(builtin));
    }
    Values rest;
    for (std::size_t i = fixed; i < arguments.size(); ++i) {
      const Value name = i < positional ? Value() : make_text(keywords[i - positional], nullptr);
      rest.push_back(make_list({name, arguments[i]}));
    }
    arguments.resize(fixed);
    arguments.push_back(make_list(std::move(rest)));
    return arguments;
  }
  const std::size_t required = builtin.parameters.size() - builtin.defaults.size();
  const auto default_of = [&](std::size_t i) { return builtin.defaults[i - required]; };
  return arrange(builtin.name, builtin.parameters, required, default_of, std::move(arguments),
                 keywords);
}

std::vector<Value> arrange(const Closure& closure, std::vector<Value> arguments,
                           const std::vector<std::string>& keywords) {
  const Statement& definition = *closure.definition;
  const std::vector<std::string>& parameters = definition.parameters;
  const auto default_of = [&](std::size_t i) { return *closure.defaults->find(parameters[i]); };
  return arrange(definition.name, parameters, parameters.size() - definition.expressions.size(),
                 default_of, std::move(arguments), keywords);
}

}  // namespace

Value Interpreter::evaluate(const Expression& expression, const ScopeRef& scope) {
  return located(expression.location, [&] {
    if (trace_ != nullptr) return trace_->refined(compute(expression, scope));
    return compute(expression, scope);
  });
}

Value Interpreter::compute(const Expression& expression, const ScopeRef& scope) {
  const Level level(depth_);
  switch (expression.form) {
    case Expression::Form::Absent:
    case Expression::Form::Slice: break;
    case Expression::Form::Number: return expression.number;
    case Expression::Form::Text:
      return make_text(expression.text, &expression.location.source->folder);
    case Expression::Form::Name: return look_up(expression.text, *scope);
    case Expression::Form::List: return list(expression, scope);
    case Expression::Form::Unary: {
      const Operator op = expression.links[0].op;
      const Value operand = evaluate(expression.operands[0], scope);
      if (trace_ != nullptr && has_symbol(operand)) return traced_unary(*trace_, op, operand);
      return apply_unary(op, operand, ledger);
    }
    case Expression::Form::Arithmetic: return arithmetic(expression, scope);
    case Expression::Form::Comparison:
      return comparison(expression, scope, evaluate(expression.operands[0], scope), 0);
    case Expression::Form::Logic: return logic(expression, scope);
    case Expression::Form::Call: return call(expression, scope);
    case Expression::Form::Lambda: return closure(*expression.definition, scope);
    case Expression::Form::Member:
      return member(evaluate(expression.operands[0], scope), expression.text);
    case Expression::Form::Index: {
      if (trace_ != nullptr) {
        return index_while_tracing(evaluate(expression.operands[0], scope), expression, scope);
      }
      Subscripts picks;
      const Value subject = index_subject(expression, scope, picks);
      return indexed(subject, picks);
    }
  }
  return None{};
}

Value Interpreter::list(const Expression& expression, const ScopeRef& scope) {
  Values items;
  items.reserve(expression.operands.size());
  for (const Expression& item : expression.operands) items.push_back(evaluate(item, scope));
  return make_list(std::move(items));
}

Value Interpreter::arithmetic(const Expression& expression, const ScopeRef& scope,
                              const Vacate& vacate) {
  Value result = evaluate(expression.operands[0], scope);
  Value suffix;  // What is to be joined to a string.
  for (std::size_t i = 0; i < expression.links.size(); ++i) {
    const Expression::Link& link = expression.links[i];
    const Value right = evaluate(expression.operands[i + 1], scope);
    if (link.op != Operator::Add || !is<TextRef>(result) || !is<TextRef>(right)) {
      result = located(link.location, [&] { return binary(link.op, result, right); });
    } else if (is<None>(suffix)) {
      suffix = right;
    } else {
      extend(std::get<TextRef>(suffix), std::get<TextRef>(right)->characters);
    }
  }
  if (is<TextRef>(suffix)) {
    if (vacate) vacate();
    extend(std::get<TextRef>(result), std::get<TextRef>(suffix)->characters);
  }
  return with_origin(std::move(result), expression.location, caller_);
}

Value Interpreter::comparison(const Expression& expression, const ScopeRef& scope, Value left,
                              std::size_t first) {
  for (std::size_t i = first;; ++i) {
    const Expression::Link& link = expression.links[i];
    Value right = evaluate(expression.operands[i + 1], scope);
    Value result = located(link.location, [&] { return binary(link.op, left, right); });
    if (i + 1 == expression.links.size()) return result;
    if (is<Symbol>(result)) {
      return short_circuit(result, false,
                           [&] { return comparison(expression, scope, right, i + 1); });
    }
    if (!holds(result, link.location)) return boolean(false);
    left = std::move(right);
  }
}

Value Interpreter::logic(const Expression& expression, const ScopeRef& scope, std::size_t first) {
  const bool decisive = expression.links[0].op == Operator::Or;
  for (std::size_t i = first; i < expression.operands.size(); ++i) {
    const Value test = evaluate(expression.operands[i], scope);
    if (is<Symbol>(test)) {
      return short_circuit(test, decisive, [&] { return logic(expression, scope, i + 1); });
    }
    if (holds(test, expression.operands[i].location) == decisive) return boolean(decisive);
  }
  return boolean(!decisive);
}

bool Interpreter::holds(const Value& condition, const Location& location) {
  return located(location, [&] {
    if (is<Symbol>(condition)) {
      throw InputError("a circuit cannot loop for a number of turns that depends on the index",
                       "loop over a fixed range with for, and leave it with break");
    }
    const Number& number = to_condition(condition);
    if (number.uncertainty) ledger.settle(condition);
    return number.value != 0.0;
  });
}

Subscripts Interpreter::subscripts(const Expression& expression, const ScopeRef& scope) {
  const auto bound = [&](const Expression& part) -> std::optional<std::int64_t> {
    const Value value = ledger.settle(evaluate(part, scope));
    if (is<None>(value)) return std::nullopt;
    return located(part.location, [&] { return to_integer(value, "each part of a slice"); });
  };
  const auto subscript = [&](const Expression& part) -> Subscript {
    if (part.form == Expression::Form::Slice) {
      return Slice{bound(part.operands[0]), bound(part.operands[1]), bound(part.operands[2])};
    }
    const Value value = ledger.settle(evaluate(part, scope));
    if (is_sequence(value)) return to_array(value, "an index");
    return to_integer(value, "an index");
  };
  Subscripts result;
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    const Expression& part = expression.operands[i];
    result.push_back(located(part.location, [&] { return subscript(part); }));
  }
  return result;
}

Value Interpreter::index_subject(const Expression& expression, const ScopeRef& scope,
                                 Subscripts& picks) {
  const Expression& inner = expression.operands[0];
  const auto part = [&] {
    const Level level(depth_);
    Value whole = index_subject(inner, scope, picks);
    return picks_subarray(whole, picks) ? whole : indexed(whole, std::exchange(picks, {}));
  };
  Value subject = inner.form == Expression::Form::Index ? located(inner.location, part)
                                                        : evaluate(inner, scope);
  Subscripts own = subscripts(expression, scope);
  own.insert(own.begin(), picks.begin(), picks.end());
  picks = std::move(own);
  return subject;
}

Value Interpreter::call(const Expression& expression, const ScopeRef& scope, const Vacate& vacate) {
  const Value callee = evaluate(expression.operands[0], scope);
  if (!is_function(callee)) {
    throw not_callable(expression.operands[0], callee);
  }
  std::vector<Value> arguments;
  arguments.reserve(expression.operands.size() - 1);
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    arguments.push_back(evaluate(expression.operands[i], scope));
  }
  const Source& source = *expression.location.source;
  const bool for_user = source.in_library && caller_.location.source != nullptr;
  const CallSite site{for_user ? caller_.location : expression.location,
                      mix(caller_.path_hash, source.first_call + expression.call_index)};
  if (const auto* closure = std::get_if<ClosureRef>(&callee);
      closure != nullptr && !source.in_library &&
      (*closure)->definition->location.source->in_library) {
    return blaming_caller(*(*closure)->definition, site.location, [&] {
      return invoke(callee, std::move(arguments), site, expression.keywords);
    });
  }
  return with_origin(invoke(callee, std::move(arguments), site, expression.keywords, vacate),
                     expression.location, caller_);
}

Value Interpreter::invoke(const Value& function, std::vector<Value> arguments, const CallSite& site,
                          const std::vector<std::string>& keywords, const Vacate& vacate) {
  spend(2 * kStep);
  if (const auto* closure = std::get_if<ClosureRef>(&function)) {
    return call_closure(**closure, arrange(**closure, std::move(arguments), keywords), site);
  }
  const Builtin& builtin = *std::get<const Builtin*>(function);
  Call call{builtin, arrange(builtin, std::move(arguments), keywords), *this, ledger, site};
  if (trace_ != nullptr && std::ranges::any_of(call.arguments, has_symbol)) {
    for (Value& argument : call.arguments) argument = ledger.settle(argument);
    if (std::optional<Value> result = traced_builtin(*trace_, builtin.name, call.arguments)) {
      return *std::move(result);
    }
  }
  if (builtin.in_place && vacate) vacate();
  return builtin.implementation(call);
}

Value Interpreter::call_closure(const Closure& closure, std::vector<Value> arguments,
                                const CallSite& site) {
  const Statement& definition = *closure.definition;
  const LocalScope body(scopes, closure.scope);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    body.get()->names.emplace(definition.parameters[i], std::move(arguments[i]));
  }
  const auto restore = [outer = std::exchange(caller_, site)](CallSite* caller) {
    *caller = outer;
  };
  const std::unique_ptr<CallSite, decltype(restore)> until_return(&caller_, restore);
  if (trace_ != nullptr) trace_->enter_call(body.get().get());
  const Flow flow = run(definition.blocks[0], body.get());
  if (trace_ != nullptr) return trace_->leave_call(flow == Flow::Return);
  return std::exchange(returned_, None{});
}

}  // namespace qlathe::frontend::qla
