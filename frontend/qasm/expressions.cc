#include <gmpxx.h>

#include <algorithm>
#include <numbers>

#include "frontend/qasm/evaluator.h"
#include "frontend/qasm/limits.h"

namespace qlathe::frontend::qasm {
namespace {

Value bit_string(std::string_view quoted) {
  Value bits{{Kind::Bits, 0}};
  for (auto digit = quoted.rbegin() + 1; digit != quoted.rend() - 1; ++digit) {
    if (*digit == '0' || *digit == '1') bits.parts.push_back(Scalar::word(*digit - '0'));
    if (*digit != '0' && *digit != '1' && *digit != '_') bits.parts.clear();
    if (bits.parts.empty() || bits.parts.size() > kMaxRegisterSize) break;
  }
  bits.type.width = bits.parts.size();
  if (bits.type.width > 0 && bits.type.width <= kMaxRegisterSize) return bits;
  throw Fault("this is not a bit string",
              fmt::format("write 1 to {} of 0 and 1", kMaxRegisterSize));
}

/// As bits, to compare a wide register with.
Value wide_integer(const Expression& literal) {
  std::string digits(literal.text.substr(literal.integer == 10 ? 0 : 2));
  std::erase(digits, '_');
  if (digits.size() > kMaxRegisterSize) throw Fault("this number is too long", "shorten it");
  const mpz_class number(digits, static_cast<int>(literal.integer));
  return bit_string('"' + number.get_str(2) + '"');
}

}  // namespace

Temporarily<unsigned> Evaluator::descend() {
  budget_.spend(1);
  if (depth_ < kMaxEvaluationDepth) return {depth_, depth_ + 1};
  throw Fault(
      fmt::format("calls, blocks and operators nest more than {} deep", kMaxEvaluationDepth),
      "look for a recursion that does not end");
}

std::optional<double> Evaluator::constant_named(std::string_view name) const {
  if (name == "pi" || name == "π") return std::numbers::pi;
  if (version_ == Version::Two) return std::nullopt;
  if (name == "tau" || name == "τ") return 2 * std::numbers::pi;
  if (name == "euler" || name == "ℇ") return std::numbers::e;
  return std::nullopt;
}

Value Evaluator::evaluate(const Expression& expression) {
  return blaming(expression.text, [&] {
    const auto deeper = descend();
    Value value = evaluate_form(expression);
    budget_.spend(value.parts.size() / 8);
    return value;
  });
}

Value Evaluator::evaluate_form(const Expression& expression) {
  const std::string_view text = expression.text;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.form) {
    case Form::Integer:
      return {{expression.integer >> 63 != 0 ? Kind::Uint : Kind::Int},
              {Scalar::word(expression.integer)}};
    case Form::WideInteger: return wide_integer(expression);
    case Form::Real: return Value::real(Scalar::real(expression.real));
    case Form::Imaginary: return {{Kind::Complex}, {{}, Scalar::real(expression.real)}};
    case Form::Duration: return {{Kind::Duration}};
    case Form::BitString: return bit_string(text);
    case Form::Boolean: return Value::boolean(Scalar::word(text == "true" ? 1 : 0));
    case Form::Name:
      if (const Symbol* symbol = find_symbol(text); symbol && !symbol->type.is_quantum()) {
        return symbol->value();
      }
      [[fallthrough]];
    case Form::Physical:
    case Form::Index: return load(resolve(expression));
    case Form::Unary: return arithmetic().unary(text, evaluate_operand(operands[0], text));
    case Form::Power:
    case Form::Binary: {
      if (text == "&&" || text == "||") return evaluate_logic(expression);
      const Value left = evaluate_operand(operands[0], text);
      return arithmetic().binary(expression.form == Form::Power ? "**" : text, left,
                                 evaluate_operand(operands[1], text));
    }
    case Form::Call: return evaluate_call(text, operands);
    case Form::Cast: return evaluate_as(operands[0], resolve_type(*expression.type));
    case Form::Measure: {
      const Choices qubits = resolve_qubits(operands[0]);
      const Type& type = qubits.front().type;
      Symbol outcome{"outcome", {type.is_register() ? Kind::Bits : Kind::Bool, type.width}};
      outcome.allocate();
      measure_into({{&outcome, outcome.type}}, qubits);
      return outcome.value();
    }
    case Form::Omitted:
    case Form::Range:
    case Form::List: break;
  }
  throw Fault("a list or range cannot stand here", "write a single value");
}

/// In version 2, all arithmetic is on reals.
Value Evaluator::evaluate_operand(const Expression& operand, std::string_view op) {
  if (version_ == Version::Three || op == "==") return evaluate(operand);
  return Value::real(evaluate_angle(operand));
}

Scalar Evaluator::evaluate_angle(const Expression& expression) {
  if (expression.form == Form::WideInteger && expression.integer == 10) {
    std::string digits(expression.text);
    std::erase(digits, '_');
    return out().compute(ir::ExprKind::Add, Scalar::real(std::strtod(digits.c_str(), nullptr)));
  }
  return blaming(expression.text, [&] { return arithmetic().real(evaluate(expression)); });
}

Value Evaluator::evaluate_as(const Expression& expression, const Type& type) {
  return blaming(expression.text, [&] {
    if (expression.form != Form::List || !type.is_array()) {
      Value value = evaluate(expression);
      if (expression.form == Form::WideInteger && type.kind == Kind::Bits &&
          type.width > value.type.width) {
        value.parts.resize(value.type.width = type.width);
      }
      return arithmetic().convert(value, type);
    }
    if (expression.operands.size() != type.shape[0]) {
      throw Fault(fmt::format("this list has {}, but needs {}",
                              counted(expression.operands.size(), "item"), type.shape[0]),
                  "match it to the array's dimensions");
    }
    const Type row{type.kind, type.width, {type.shape.begin() + 1, type.shape.end()}};
    Value array{type};
    for (const Expression& item : expression.operands) {
      std::ranges::copy(evaluate_as(item, row).parts, std::back_inserter(array.parts));
    }
    return array;
  });
}

/// The right side runs only if it is needed.
Value Evaluator::evaluate_logic(const Expression& expression) {
  const bool is_and = expression.text == "&&";
  const auto side = [&](std::size_t i) {
    return arithmetic().truth(evaluate(expression.operands[i]));
  };
  const Scalar left = side(0);
  if (left.known()) return Value::boolean((left.constant.word != 0) == is_and ? side(1) : left);
  const Effects effects = effects_of(expression.operands[1]);
  if (!effects.calls) {
    const Temporarily needed(is_needed_, out().compute(ir::ExprKind::And, is_needed_,
                                                       is_and ? left : out().is_zero(left)));
    return Value::boolean(
        out().compute(is_and ? ir::ExprKind::And : ir::ExprKind::Or, left, side(1)));
  }
  const ir::Variable result = out().variable("holds", ir::Type::Bit);
  out().assign(result, left);
  memory().branch(changed_by(effects), is_and ? left : out().is_zero(left),
                  [&] { out().assign(result, side(1)); });
  return Value::boolean(out().read(result));
}

Value Evaluator::evaluate_call(std::string_view name, std::span<const Expression> arguments) {
  if (const auto found = subroutines_.find(name); found != subroutines_.end()) {
    return call_subroutine(*found->second, arguments);
  }
  if (name == "sizeof") {
    if (arguments.empty() || arguments.size() > 2) {
      throw Fault("'sizeof' takes 1 or 2 arguments",
                  "write sizeof(array) or sizeof(array, dimension)");
    }
    const Type type = resolve(arguments[0]).front().type;
    const std::vector shape = type.is_array() ? type.shape : std::vector{type.width};
    if (!type.is_array() && !type.is_register()) throw wrong_type(type, "an array");
    const std::uint64_t axis =
        arguments.size() > 1 ? constant_integer(arguments[1], "a dimension") : 0;
    if (axis >= shape.size()) throw wrong_type(type, "an array with more dimensions");
    return Value::integer(Scalar::word(shape[axis]));
  }
  std::vector<Value> values;
  for (const Expression& argument : arguments) values.push_back(evaluate(argument));
  return arithmetic().function(name, values);
}

std::int64_t Evaluator::constant_integer(const Expression& expression, std::string_view what) {
  return blaming(expression.text, [&] {
    if (expression.form == Form::WideInteger)
      throw Fault("this number is too large", "keep it below 2^63");
    const Scalar value = arithmetic().word(evaluate(expression));
    if (!value.known()) throw not_constant(what);
    return static_cast<std::int64_t>(value.constant.word);
  });
}

std::uint32_t Evaluator::constant_size(const Expression& expression, std::uint32_t limit,
                                       std::string_view what) {
  const std::int64_t size = constant_integer(expression, what);
  if (size >= 1 && size <= limit) return size;
  throw Fault(fmt::format("{} is {}, but must be from 1 to the limit of {}", what, size, limit),
              "change it", expression.text);
}

Type Evaluator::resolve_type(const TypeSyntax& syntax) {
  const std::string_view name = syntax.name;
  const auto width = [&](std::uint32_t usual) {
    return syntax.width ? constant_size(syntax.width, 64, "the width") : usual;
  };
  Type type;
  if (name == "bit" || name == "qubit") {
    type = {name == "bit" ? Kind::Bool : Kind::Qubit, 1};
    if (syntax.width) {
      type = {name == "bit" ? Kind::Bits : Kind::Qubits,
              constant_size(syntax.width, kMaxRegisterSize, "the size of the register")};
    }
  }
  if (name == "bool") type = {Kind::Bool, 1};
  if (name == "int") type = {Kind::Int, width(64)};
  if (name == "uint") type = {Kind::Uint, width(kPlainUintWidth)};
  if (name == "angle") type = {Kind::Angle, width(64)};
  if (name == "float") type = {Kind::Float};
  if (name == "complex") type = {Kind::Complex};
  if (name == "duration" || name == "stretch") type = {Kind::Duration};
  for (const Expression& dimension : syntax.dimensions) {
    type.shape.push_back(constant_size(dimension, kMaxCells, "the size of the array"));
    if (type.part_count() <= kMaxCells) continue;
    throw Fault(fmt::format("the array holds more than the limit of {} numbers or bits", kMaxCells),
                "make it smaller");
  }
  return type;
}

}  // namespace qlathe::frontend::qasm
