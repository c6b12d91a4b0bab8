#include "frontend/qla/operators.h"

#include <fmt/core.h>

#include "frontend/qla/bitwise.h"
#include "frontend/qla/chains.h"
#include "frontend/qla/elementary.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {
namespace {

constexpr std::string_view kOperand = "an operand";

/// The operator on numbers. `@` has none.
BinaryFunction scalar_function(Operator op) {
  switch (op) {
    case Operator::Less: return less;
    case Operator::LessEqual: return less_equal;
    case Operator::Greater: return [](const Number& a, const Number& b) { return less(b, a); };
    case Operator::GreaterEqual:
      return [](const Number& a, const Number& b) { return less_equal(b, a); };
    case Operator::Equal: return equal;
    case Operator::NotEqual:
      return [](const Number& a, const Number& b) { return logical_not(equal(a, b)); };
    case Operator::Add: return add;
    case Operator::Subtract: return subtract;
    case Operator::Multiply: return multiply;
    case Operator::Divide: return divide;
    case Operator::FloorDivide: return floor_divide;
    case Operator::Modulo: return modulo;
    case Operator::Power: return elementary::power;
    case Operator::BitAnd: return bitwise::conjunction;
    case Operator::BitOr: return bitwise::disjunction;
    case Operator::BitXor: return bitwise::exclusive_or;
    case Operator::ShiftLeft: return bitwise::shift_left;
    case Operator::ShiftRight: return bitwise::shift_right;
    default: return nullptr;
  }
}

bool is_numeric(const Value& value) { return is<Number>(value) || is_sequence(value); }

InputError undefined(Operator op, const Value& left, const Value& right, std::string remedy) {
  return InputError(
      fmt::format("cannot apply {} to {} and {}", spelling(op), describe(left), describe(right)),
      std::move(remedy));
}

Value scaled(Complex factor, const Value& encoding) {
  return ir::sum({{factor, std::get<ir::EncodingRef>(encoding)}});
}

Value combine_encodings(Operator op, const Value& left, const Value& right, Ledger& ledger) {
  spend(8 * kStep);
  const auto* a = std::get_if<ir::EncodingRef>(&left);
  const auto* b = std::get_if<ir::EncodingRef>(&right);
  if (a != nullptr && b != nullptr) {
    if (op == Operator::Add) return shallow(ir::sum({{1, *a}, {1, *b}}));
    if (op == Operator::Subtract) return shallow(ir::sum({{1, *a}, {-1, *b}}));
    if (op == Operator::MatrixProduct) return shallow(ir::product({*a, *b}));
    throw undefined(op, left, right, "encodings combine by +, - and @; see also inverse(...)");
  }
  const Value& other = a != nullptr ? right : left;
  if (is_sequence(other)) {
    throw undefined(op, left, right, "turn the array into an encoding with encode(...)");
  }
  if (is<Number>(other) && (op == Operator::Multiply || (op == Operator::Divide && a != nullptr))) {
    const auto factor = std::get<Number>(ledger.settle(other));
    return scaled(op == Operator::Divide ? divide({1}, factor).value : factor.value,
                  a != nullptr ? left : right);
  }
  throw undefined(
      op, left, right,
      op == Operator::Add || op == Operator::Subtract
          ? "to add a number to the diagonal, write c * identity(n)"
          : "a number can only scale an encoding; write A @ A or inverse(A) for powers");
}

/// Whole-value equality of settled values.
bool same(const Value& left, const Value& right) {
  spend(1);
  if (is<ListRef>(left) && is<ListRef>(right)) {
    return std::ranges::equal(std::get<ListRef>(left)->items, std::get<ListRef>(right)->items,
                              same);
  }
  if (is<Number>(left) && is<Number>(right)) {
    return std::get<Number>(left).value == std::get<Number>(right).value;
  }
  if (is<TextRef>(left) && is<TextRef>(right)) {
    spend(std::get<TextRef>(left)->characters.size() / 16);
    return std::get<TextRef>(left)->characters == std::get<TextRef>(right)->characters;
  }
  if (is<None>(left) || is<None>(right)) return left.index() == right.index();
  const auto is_plain = [](const Value& v) {
    return is<Number>(v) || is<TextRef>(v) || is<ListRef>(v);
  };
  if (is_plain(left) && is_plain(right)) return false;
  throw undefined(Operator::Equal, left, right, "compare numbers, strings or lists of them");
}

/// Names the fault in `v / norm(v)`.
void check_normalisable(const Value& dividend, const Value& divisor) {
  const auto* number = std::get_if<Number>(&divisor);
  if (number == nullptr || number->value != 0.0 || number->uncertainty) return;
  if (is<SparseRef>(dividend)) return;
  const ArrayRef array = to_array(dividend, kOperand);
  if (!std::ranges::all_of(array->values(), [](Complex z) { return z == 0.0; })) return;
  throw InputError(fmt::format("division by zero: {} vector cannot be normalised",
                               array->size() == 0 ? "an empty" : "a zero"),
                   "at least one entry must differ from zero");
}

const Number* exact_number(const Value& value) {
  const auto* number = std::get_if<Number>(&value);
  return number != nullptr && !number->uncertainty ? number : nullptr;
}

std::optional<Sparse> sparse_result(BinaryFunction function, const Value& left,
                                    const Value& right) {
  const auto* a = std::get_if<SparseRef>(&left);
  const auto* b = std::get_if<SparseRef>(&right);
  if (a != nullptr && b != nullptr) return broadcast(function, **a, **b);
  if (const Number* c = exact_number(right); a != nullptr && c != nullptr)
    return broadcast(function, **a, *c);
  if (const Number* c = exact_number(left); b != nullptr && c != nullptr)
    return broadcast(function, *c, **b);
  return std::nullopt;
}

Value multiply_matrices(const Value& left, const Value& right) {
  const auto* a = std::get_if<SparseRef>(&left);
  const auto* b = std::get_if<SparseRef>(&right);
  if (a != nullptr && b != nullptr) return from_sparse(matrix_product(**a, **b));
  if (a != nullptr) return from_array(matrix_product(**a, *to_array(right, kOperand)));
  if (b != nullptr) return from_array(matrix_product(*to_array(left, kOperand), **b));
  return from_array(matrix_product(*to_array(left, kOperand), *to_array(right, kOperand)));
}

}  // namespace

Value elementwise(UnaryFunction function, const Value& value, std::string_view role) {
  if (const auto* number = std::get_if<Number>(&value)) return function(*number);
  if (const auto* sparse = std::get_if<SparseRef>(&value)) {
    if (std::optional<Sparse> result = map(function, **sparse))
      return from_sparse(std::move(*result));
  }
  return from_array(map(function, *to_array(value, role)));
}

Value elementwise(BinaryFunction function, const Value& a, const Value& b, std::string_view role) {
  if (is<Number>(a) && is<Number>(b)) return function(std::get<Number>(a), std::get<Number>(b));
  if (std::optional<Sparse> result = sparse_result(function, a, b))
    return from_sparse(std::move(*result));
  return from_array(broadcast(function, *to_array(a, role), *to_array(b, role)));
}

Value transposed(const Value& value, std::string_view role) {
  if (const auto* sparse = std::get_if<SparseRef>(&value)) return from_sparse(transposed(**sparse));
  if (is<ir::EncodingRef>(value)) {
    throw InputError("an encoding cannot be transposed",
                     "write adjoint(A) for its conjugate transpose");
  }
  return from_array(transposed(*to_array(value, role)));
}

const Number& to_condition(const Value& value) {
  if (const auto* number = std::get_if<Number>(&value)) return *number;
  throw InputError(
      fmt::format("a condition must be true or false, but this is {}", describe(value)),
      "write a comparison; all(...) and any(...) sum up an array of them");
}

Value apply_unary(Operator op, const Value& operand, Ledger& ledger) {
  if (op == Operator::BitNot)
    return elementwise(bitwise::complement, ledger.settle(operand), kOperand);
  if (op == Operator::Not) return elementwise(logical_not, operand, "the operand of `not`");
  if (is<ir::EncodingRef>(operand)) return op == Operator::Add ? operand : scaled(-1, operand);
  const UnaryFunction plus = [](const Number& x) { return add(x, {}); };
  return elementwise(op == Operator::Add ? plus : negate, operand, kOperand);
}

Value apply_binary(Operator op, const Value& left, const Value& right, Ledger& ledger) {
  const BinaryFunction function = scalar_function(op);
  if (op >= Operator::BitAnd)
    return elementwise(function, ledger.settle(left), ledger.settle(right), kOperand);
  if (function != nullptr && is<Number>(left) && is<Number>(right)) {
    return function(std::get<Number>(left), std::get<Number>(right));
  }
  const bool numeric = is_numeric(left) && is_numeric(right);
  const bool lists = is<ListRef>(left) && is<ListRef>(right);
  if ((op == Operator::Equal || op == Operator::NotEqual) && (lists || !numeric)) {
    const bool equal = lists ? same(ledger.settle(left), ledger.settle(right)) : same(left, right);
    return boolean(equal == (op == Operator::Equal));
  }
  if (is<ir::EncodingRef>(left) || is<ir::EncodingRef>(right)) {
    return combine_encodings(op, left, right, ledger);
  }
  if (!numeric) throw undefined(op, left, right, "give numbers or arrays; str(...) makes a string");
  if (op == Operator::Add && lists) {
    throw InputError(
        "+ between two lists could mean adding or joining them",
        "write array(a) + b to add, or concatenate([a, b]) or append(a, item) to join");
  }
  if (op == Operator::MatrixProduct) return multiply_matrices(left, right);
  if (op == Operator::Divide) check_normalisable(left, right);
  return elementwise(function, left, right, kOperand);
}

}  // namespace qlathe::frontend::qla
