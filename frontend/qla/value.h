#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frontend/qla/array.h"
#include "frontend/qla/sparse.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {

struct Builtin;
struct Closure;
struct List;
struct Module;
struct Record;

struct None {};
struct Text {
  std::basic_string<char, std::char_traits<char>, Metered<char>> characters;
  const std::filesystem::path* folder = nullptr;  ///< Where it was written, should it be a path.
};
/// The result of `circuit`.
struct Circuit {
  std::size_t request = 0;
};

/// A number that depends on the arguments of a def that is becoming a circuit: two steps of the
/// Trace.
struct Symbol {
  std::uint32_t real = 0;
  std::uint32_t imaginary = 0;
  Kind kind = Kind::Real;
};

// Lists, arrays and strings are shared, and changed in place only by their sole owner.
using ListRef = std::shared_ptr<List>;
using ArrayRef = std::shared_ptr<Array>;
using SparseRef = std::shared_ptr<const Sparse>;
using TextRef = std::shared_ptr<const Text>;
using ClosureRef = std::shared_ptr<const Closure>;
using RecordRef = std::shared_ptr<const Record>;

/// An ArrayRef here has at least one axis.
using Value =
    std::variant<None, Number, TextRef, ListRef, ArrayRef, SparseRef, ClosureRef, const Builtin*,
                 const Module*, ir::EncodingRef, Circuit, Symbol, RecordRef, ir::GraphRef>;
using Values = MeteredVector<Value>;

struct List {
  Values items;
  std::size_t depth = 1;  ///< Bounds how deep lists nest here, this one included.

  /// Must be called for each item that is stored. Throws InputError past kMaxNesting.
  void admit(const Value& item);
};

struct Record {
  std::vector<std::string> names;
  List fields;  ///< One for each name.
};

template <typename T>
bool is(const Value& value) {
  return std::holds_alternative<T>(value);
}

/// A list, an array or a sparse matrix.
inline bool is_sequence(const Value& value) {
  return is<ListRef>(value) || is<ArrayRef>(value) || is<SparseRef>(value);
}

inline bool is_function(const Value& value) {
  return is<ClosureRef>(value) || is<const Builtin*>(value);
}

/// Makes `shared` safe to change.
template <typename T>
T& own(std::shared_ptr<T>& shared) {
  if (shared.use_count() > 1) shared = make_metered(*shared);
  return *shared;
}

Value make_text(std::string_view characters, const std::filesystem::path* folder);
/// Lengthens a string, in place if this is its sole owner.
void extend(TextRef& text, std::string_view characters);
/// The file that a string names.
std::filesystem::path path_of(const Text& text);
Value make_list(Values items);
/// An array with no axes becomes a number.
Value from_array(Array array);
Value from_sparse(Sparse matrix);
Value from_shape(const Shape& shape);                                   ///< As a list.
Value from_matrix(const numerics::Matrix& matrix, const Shape& shape);  ///< Real if it can be.
Value from_reals(std::span<const double> entries);
/// The lengths of the axes of a number, a sequence or an encoding.
Shape shape_of(const Value& value, std::string_view role);

/// For messages: "a string", "a 3 x 3 encoding".
std::string describe(const Value& value);

// Each conversion throws InputError, which names the value as `role`, if it is of the wrong type.
// The last four ignore error bars, so a readout must be settled first.
ArrayRef to_array(const Value& value, std::string_view role);  ///< Of a number or any sequence.
ir::EncodingRef to_encoding(const Value& value, std::string_view role);
std::string to_text(const Value& value, std::string_view role);
numerics::Matrix to_matrix(const Value& value, std::string_view role);  ///< A vector is a column.
double to_real(const Value& value, std::string_view role);
std::int64_t to_integer(const Value& value, std::string_view role);
std::size_t to_count(const Value& value, std::string_view role);

}  // namespace qlathe::frontend::qla
