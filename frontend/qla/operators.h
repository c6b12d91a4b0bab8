#pragma once

#include "frontend/qla/ast.h"
#include "frontend/qla/ledger.h"
#include "frontend/qla/value.h"

namespace qlathe::frontend::qla {

/// `+`, `-`, `~` or `not`.
Value apply_unary(Operator op, const Value& operand, Ledger& ledger);
/// Any binary operator but `and`, `or` and the `+` that joins strings.
Value apply_binary(Operator op, const Value& left, const Value& right, Ledger& ledger);

/// A sparse matrix stays sparse where the function keeps zeros.
Value elementwise(UnaryFunction function, const Value& value, std::string_view role);
Value elementwise(BinaryFunction function, const Value& a, const Value& b, std::string_view role);
Value transposed(const Value& value, std::string_view role);

/// The value as a condition, which must be a boolean or a number.
const Number& to_condition(const Value& value);

}  // namespace qlathe::frontend::qla
