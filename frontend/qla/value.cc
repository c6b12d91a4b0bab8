#include "frontend/qla/value.h"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "frontend/data/text.h"
#include "ir/encoding.h"
#include "numerics/graph.h"
#include "support/overloaded.h"

namespace qlathe::frontend::qla {
namespace {

InputError wrong_type(const Value& value, std::string_view role, std::string_view wanted) {
  return InputError(
      fmt::format("{} must be {}, but it is {}", role, wanted, describe(value)),
      is<ir::EncodingRef>(value)
          ? "an encoding's entries exist only in the circuit: use the array from before "
            "encode(...), or measure with estimate(...)"
          : fmt::format("give {}", wanted));
}

/// The shape that nested lists have, judging by their first items.
Shape leading_shape(const Value& value) {
  if (const auto* array = std::get_if<ArrayRef>(&value)) return (*array)->shape();
  if (const auto* sparse = std::get_if<SparseRef>(&value)) return (*sparse)->shape();
  const auto* list = std::get_if<ListRef>(&value);
  if (list == nullptr) return {};
  const Values& items = (*list)->items;
  Shape shape = items.empty() ? Shape{} : leading_shape(items.front());
  shape.insert(shape.begin(), items.size());
  return shape;
}

void flatten(const Value& value, std::size_t axis, std::string_view role, Array& into,
             std::size_t& offset) {
  if (is<SparseRef>(value)) return flatten(to_array(value, role), axis, role, into, offset);
  spend(1);
  const auto rest = std::span(into.shape()).subspan(axis);
  const auto* number = std::get_if<Number>(&value);
  const auto* array = std::get_if<ArrayRef>(&value);
  const auto* list = std::get_if<ListRef>(&value);
  if (number != nullptr && rest.empty()) {
    into.set(offset++, *number);
  } else if (array != nullptr && std::ranges::equal((*array)->shape(), rest)) {
    for (std::size_t i = 0; i < (*array)->size(); ++i) into.set(offset++, (*array)->at(i));
  } else if (list != nullptr && !rest.empty() && (*list)->items.size() == rest.front()) {
    for (const Value& item : (*list)->items) flatten(item, axis + 1, role, into, offset);
  } else if (number != nullptr || array != nullptr || list != nullptr) {
    throw InputError(
        fmt::format("{} is ragged: one part has shape {}, and an earlier one {}", role,
                    to_string(leading_shape(value)), to_string(Shape(rest.begin(), rest.end()))),
        "give every row the same length");
  } else {
    throw axis == 0 ? wrong_type(value, role, "a number or an array")
                    : wrong_type(value, fmt::format("each item of {}", role), "a number");
  }
}

void check_text_size(std::size_t bytes) {
  if (bytes <= kMaxTextBytes) return;
  throw InputError(fmt::format("a string is longer than the limit of {} MiB", kMaxTextBytes >> 20),
                   "use a shorter string");
}

}  // namespace

void List::admit(const Value& item) {
  if (const auto* list = std::get_if<ListRef>(&item)) depth = std::max(depth, (*list)->depth + 1);
  if (const auto* record = std::get_if<RecordRef>(&item)) {
    depth = std::max(depth, (*record)->fields.depth + 1);
  }
  if (depth <= kMaxNesting) return;
  throw InputError(fmt::format("lists are nested more than {} deep", kMaxNesting),
                   "to add an item to a list, write append(list, item)");
}

Value make_text(std::string_view characters, const std::filesystem::path* folder) {
  check_text_size(characters.size());
  return TextRef(make_metered(Text{{characters.begin(), characters.end()}, folder}));
}

void extend(TextRef& text, std::string_view characters) {
  check_text_size(text->characters.size() + characters.size());
  if (text.use_count() > 1) text = make_metered(*text);
  std::const_pointer_cast<Text>(text)->characters += characters;
}

std::filesystem::path path_of(const Text& text) {
  const std::string_view written = text.characters;
  spend(written.size());
  return text.folder != nullptr ? *text.folder / written : written;
}

Value make_list(Values items) {
  List list{std::move(items)};
  for (const Value& item : list.items) list.admit(item);
  return make_metered(std::move(list));
}

Value from_array(Array array) {
  if (array.rank() == 0) return array.at(0);
  return make_metered(std::move(array));
}

Value from_sparse(Sparse matrix) { return SparseRef(make_metered(std::move(matrix))); }

Value from_shape(const Shape& shape) {
  Values items;
  for (const std::size_t length : shape) {
    items.emplace_back(Number{ir::is_wide(length) ? std::exp2(ir::side_qubits(length))
                                                  : static_cast<double>(length)});
  }
  return make_list(std::move(items));
}

Value from_matrix(const numerics::Matrix& matrix, const Shape& shape) {
  const bool real = std::ranges::all_of(matrix.entries, [](Complex z) { return z.imag() == 0; });
  Array result(shape, real ? Kind::Real : Kind::Complex);
  std::ranges::copy(matrix.entries, result.data());
  return from_array(std::move(result));
}

Value from_reals(std::span<const double> entries) {
  Array result({entries.size()});
  std::ranges::copy(entries, result.data());
  return from_array(std::move(result));
}

Shape shape_of(const Value& value, std::string_view role) {
  if (const auto* encoding = std::get_if<ir::EncodingRef>(&value)) {
    return {(*encoding)->rows, (*encoding)->cols};
  }
  return is<SparseRef>(value) ? leading_shape(value) : to_array(value, role)->shape();
}

std::string describe(const Value& value) {
  using String = std::string;
  return std::visit(
      Overloaded{
          [](None) -> String { return "none"; },
          [](const Number& x) {
            return (x.kind == Kind::Boolean ? "" : "the number ") + to_string(x);
          },
          [](const TextRef& text) { return "the string " + data::quote(text->characters); },
          [](const ListRef& list) {
            return fmt::format("a list of length {}", list->items.size());
          },
          [](const ArrayRef& array) { return "an array of shape " + to_string(array->shape()); },
          [](const SparseRef& a) {
            return fmt::format("a {} x {} sparse matrix", a->rows(), a->cols());
          },
          [](const ClosureRef&) -> String { return "a function"; },
          [](const Builtin*) -> String { return "a built-in function"; },
          [](const Module*) -> String { return "a module"; },
          [](const ir::EncodingRef& e) {
            return fmt::format("a {} x {} encoding", ir::side_text(e->rows),
                               ir::side_text(e->cols));
          },
          [](Symbol) -> String { return "a number that depends on the index"; },
          [](const RecordRef&) -> String { return "a record"; },
          [](const ir::GraphRef& g) { return fmt::format("a graph of {} vertices", g->vertices); },
          [](Circuit) -> String { return "a circuit"; }},
      value);
}

ArrayRef to_array(const Value& value, std::string_view role) {
  if (const auto* array = std::get_if<ArrayRef>(&value)) return *array;
  if (const auto* sparse = std::get_if<SparseRef>(&value)) return make_metered((*sparse)->dense());
  const Shape shape = leading_shape(value);
  Array result(shape, checked_size(shape) == 0 ? Kind::Real : Kind::Boolean);
  std::size_t offset = 0;
  flatten(value, 0, role, result, offset);
  return make_metered(std::move(result));
}

ir::EncodingRef to_encoding(const Value& value, std::string_view role) {
  if (const auto* encoding = std::get_if<ir::EncodingRef>(&value)) return *encoding;
  throw InputError(fmt::format("{} must be an encoding, but it is {}", role, describe(value)),
                   "turn an array into one with encode(...)");
}

std::string to_text(const Value& value, std::string_view role) {
  if (!is<TextRef>(value)) throw wrong_type(value, role, "a string");
  const std::string_view characters = std::get<TextRef>(value)->characters;
  spend(characters.size());
  return std::string(characters);
}

numerics::Matrix to_matrix(const Value& value, std::string_view role) {
  const ArrayRef x = to_array(value, role);
  if (x->rank() != 1 && x->rank() != 2) throw wrong_type(value, role, "a vector or a matrix");
  require_finite(*x, role);
  return {
      x->shape()[0], x->rank() == 2 ? x->shape()[1] : 1, {x->values().begin(), x->values().end()}};
}

double to_real(const Value& value, std::string_view role) {
  if (!is<Number>(value)) throw wrong_type(value, role, "a real number");
  return real_value(std::get<Number>(value), role);
}

std::int64_t to_integer(const Value& value, std::string_view role) {
  if (!is<Number>(value)) throw wrong_type(value, role, "a whole number");
  const double number = to_real(value, role);
  if (number != std::floor(number)) {
    throw InputError(fmt::format("{} must be a whole number, but it is {}", role, number),
                     "round it with floor(...), or divide with //");
  }
  if (std::abs(number) > 0x1p62) {
    throw InputError(fmt::format("{} is too large: {}", role, number), "stay within 2**62");
  }
  return static_cast<std::int64_t>(number);
}

std::size_t to_count(const Value& value, std::string_view role) {
  const std::int64_t count = to_integer(value, role);
  if (count < 0) throw wrong_type(value, role, "0 or more");
  return static_cast<std::size_t>(count);
}

}  // namespace qlathe::frontend::qla
