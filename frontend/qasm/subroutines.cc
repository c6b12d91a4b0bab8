#include <algorithm>

#include "frontend/qasm/evaluator.h"
#include "frontend/qasm/limits.h"

namespace qlathe::frontend::qasm {
namespace {

/// A function's result is one word or real.
bool fits_result(const Type& type) {
  return type.part_count() <= (type.kind == Kind::Bits && !type.is_array() ? 64 : 1);
}

}  // namespace

Evaluator::Context Evaluator::callee_context(Emitter& emitter) const {
  if (context_.calls == kMaxCallNesting) {
    throw Fault(fmt::format("calls nest more than the limit of {} deep", kMaxCallNesting),
                "a recursion must end by a condition on constants; otherwise use a loop");
  }
  return {.out = &emitter,
          .jump = context_.jump,
          .first_scope = scopes_.size(),
          .calls = context_.calls + 1};
}

std::string Evaluator::key_of(const Statement& definition, std::span<const Scalar> arguments) {
  std::string key(definition.text);
  key += '(';
  for (const Scalar& argument : arguments) {
    key += argument.known() ? '=' : '?';
    if (argument.known())
      key.append(reinterpret_cast<const char*>(&argument.constant), sizeof(ir::Value));
  }
  return key;
}

Value Evaluator::call_subroutine(const Statement& subroutine,
                                 std::span<const Expression> arguments) {
  if (arguments.size() != subroutine.parameters.size()) {
    throw Fault(fmt::format("'{}' takes {}, not {}", subroutine.text,
                            counted(subroutine.parameters.size(), "argument"), arguments.size()),
                "pass one for each parameter, qubits too");
  }
  const auto declared = [&](const TypeSyntax& syntax) {
    const Temporarily constants_only(context_.first_scope, scopes_.size());
    Type type = resolve_type(syntax);
    if (syntax.rank) type.shape.resize(constant_size(syntax.rank, 7, "the number of dimensions"));
    return type;
  };
  std::vector<Choices> operands;
  Cells changed;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = subroutine.parameters[i];
    Type type = declared(parameter.type);
    if (!type.is_quantum() && !type.is_array()) {
      operands.push_back({temporary(evaluate_as(arguments[i], type))});
      continue;
    }
    Choices& choices = operands.emplace_back(resolve(arguments[i]));
    const Type given = choices.front().type;
    if (parameter.type.rank && given.shape.size() == type.shape.size()) type.shape = given.shape;
    if (given.is_quantum() && type.is_quantum() ? given.width != type.width : given != type) {
      blaming(arguments[i].text, [&] { throw wrong_type(given, type.spelling()); });
    }
    if (parameter.is_mutable && !choices.front().symbol->is_writable) {
      throw Fault("this array cannot be changed, but the parameter is mutable",
                  "make it `readonly`", arguments[i].text);
    }
    for (Reference& choice : choices) {
      choice.type = type;
      if (parameter.is_mutable) std::ranges::copy(choice.cells(), std::back_inserter(changed));
    }
  }
  Symbol result{subroutine.text, declared(subroutine.type)};
  if (result.type.is_quantum()) throw wrong_type(result.type, "a classical result");
  const bool has_cases = std::ranges::any_of(
      operands, [](const Choices& choices) { return !choices.front().condition.known(); });
  result.allocate();
  std::ranges::copy(result.cells, std::back_inserter(changed));
  if (subroutine_ends_) changed.push_back(&jump());
  Value returned;
  const auto call = [&](Chosen chosen) {
    returned = call_with(subroutine, result.type, chosen);
    if (has_cases) memory().store({&result, result.type}, returned);
  };
  for_each_choice(operands, changed, call, has_cases ? arguments.front().text : "");
  return has_cases ? result.value() : returned;
}

Value Evaluator::call_with(const Statement& subroutine, const Type& returned, Chosen arguments) {
  ir::Qubits qubits;
  std::vector<Scalar> parts;
  bool in_place = inlines_subroutines_ || indexing_subroutines_.contains(&subroutine) ||
                  !fits_result(returned) || !context_.controls.empty();
  for (const Reference* argument : arguments) {
    if (argument->type.is_quantum()) {
      std::ranges::copy(argument->qubits(), std::back_inserter(qubits));
    } else if (argument->type.is_array()) {
      in_place = true;
    } else {
      std::ranges::copy(memory().load(*argument).parts, std::back_inserter(parts));
    }
  }
  require_distinct(qubits);
  if (in_place) return run_subroutine_body(subroutine, returned, arguments, callee_context(out()));

  std::string key = key_of(subroutine, parts) + ')';
  auto found = specialised_.find(key);
  if (found == specialised_.end()) {
    try {
      Specialised made = specialise(subroutine, returned, arguments);
      found = specialised_.emplace(std::move(key), std::move(made)).first;
    } catch (const Fault& fault) {
      if (fault.reason != Fault::Reason::NeedsEntry) throw;
      indexing_subroutines_.insert(&subroutine);
      return run_subroutine_body(subroutine, returned, arguments, callee_context(out()));
    }
  }
  const auto& [function, constant_result] = found->second;
  std::erase_if(parts, [](const Scalar& part) { return part.known(); });
  if (constant_result) {
    if (function) out().call(module_, *function, qubits, parts);
    return *constant_result;
  }
  const bool is_packed = returned.kind == Kind::Bits;
  const ir::Variable result =
      out().variable("result", is_packed ? ir::Type::Word : returned.part_type());
  out().call(module_, *function, qubits, parts, result);
  const Scalar value = out().read(result, returned.possible_bits());
  return is_packed ? arithmetic().unpack(value, returned.width) : Value{returned, {value}};
}

/// The parts of the arguments that are not constant become the function's parameters.
Evaluator::Specialised Evaluator::specialise(const Statement& subroutine, const Type& returned,
                                             Chosen arguments) {
  budget_.spend(kStepsForFunction);
  Emitter emitter(budget_, options_.ancillas);
  std::deque<Reference> inner;
  std::vector<const Reference*> chosen;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type& type = arguments[i]->type;
    const std::string name(subroutine.parameters[i].name);
    if (type.is_quantum()) {
      const auto symbol =
          std::make_shared<Symbol>(Symbol{{}, type, emitter.add_register(name, type.width)});
      inner.push_back({.symbol = symbol.get(), .type = type, .owned = symbol});
    } else {
      Value value = memory().load(*arguments[i]);
      for (Scalar& part : value.parts) {
        if (part.known()) continue;
        part = emitter.read(emitter.variable(name, type.part_type()), type.possible_bits());
        ++emitter.function().parameter_count;
      }
      inner.push_back(temporary(value));
    }
    chosen.push_back(&inner.back());
  }
  Symbol own_jump{"jump", entry_jump_.type};
  own_jump.allocate();
  Context context = callee_context(emitter);
  context.jump = &own_jump;
  const Value value = run_subroutine_body(subroutine, returned, chosen, std::move(context));

  Specialised made;
  if (value.known()) {
    made.constant_result = value;
  } else {
    const bool is_packed = returned.kind == Kind::Bits;
    const ir::Variable result =
        emitter.variable("result", is_packed ? ir::Type::Word : returned.part_type());
    emitter.assign(result, is_packed ? Arithmetic(emitter).pack(value.parts) : value.parts[0]);
    emitter.function().results = {result};
  }
  if (!emitter.is_empty())
    made.function = module_.add(emitter.finish(std::string(subroutine.text)));
  return made;
}

Value Evaluator::run_subroutine_body(const Statement& subroutine, const Type& returned,
                                     Chosen arguments, Context context) {
  const bool in_place = context.out == context_.out;
  context.controls = context_.controls;
  Symbol result{"returned", returned};
  result.allocate();
  context.result = &result;
  const NewScope scope(*this);
  const Temporarily inside(context_, std::move(context));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = subroutine.parameters[i];
    const Reference& argument = *arguments[i];
    if (argument.type.is_quantum()) {
      add_symbol(parameter.name, argument.type).qubits = argument.qubits();
    } else if (argument.type.is_array()) {
      Symbol& array = add_symbol(parameter.name, argument.type);
      array.cells = argument.cells();
      array.is_writable = parameter.is_mutable;
    } else if (in_place) {
      add_variable(parameter.name, memory().load(argument));
    } else {
      add_symbol(parameter.name, argument.type).allocate(memory().load(argument).parts);
    }
  }
  const Statement& body = subroutine.children[0];
  run_block(body.children);
  if (returned.kind != Kind::Void && (body.effects.jumps & (kReturn | kEnd)) == 0) {
    throw Fault(fmt::format("'{}' declares a result, but returns none", subroutine.text),
                "add `return value;`", subroutine.text);
  }
  if (in_place) land(kReturn, jumps_of(body.effects));
  return result.value();
}

}  // namespace qlathe::frontend::qasm
