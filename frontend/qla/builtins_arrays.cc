#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>

#include "frontend/qla/builtins.h"
#include "frontend/qla/indexing.h"
#include "frontend/qla/operators.h"

namespace qlathe::frontend::qla {
namespace {

Number counted(std::size_t count) { return {static_cast<double>(count)}; }

Value range(Call& call) {
  const std::int64_t start = call.given(1) ? call.integer(0) : 0;
  const std::int64_t end = call.integer(call.given(1) ? 1 : 0);
  const std::int64_t step = call.integer(2);
  call.require(step != 0, 2, "other than 0", "leave it out for steps of 1");
  const std::size_t count = range_length(start, end, step);
  return from_array(generate({count}, [&](std::size_t i) {
    return Number{static_cast<double>(start + static_cast<std::int64_t>(i) * step)};
  }));
}

Value linspace(Call& call) {
  const double start = call.real(0);
  const double stop = call.real(1);
  const std::size_t count = call.count(2);
  const auto gaps = static_cast<double>(std::max<std::size_t>(count, 2) - 1);
  return from_array(generate({count}, [&](std::size_t i) {
    const auto passed = static_cast<double>(i);
    return Number{passed == gaps ? stop : start + passed * ((stop - start) / gaps)};
  }));
}

Value diag(Call& call) {
  const ArrayRef x = call.array(0);
  call.require(x->rank() == 1 || x->rank() == 2, 0, "a vector or a matrix", "reshape it first");
  const std::size_t cols = x->shape().back();
  if (x->rank() == 2) {
    return from_array(generate({std::min(x->shape().front(), cols)},
                               [&](std::size_t i) { return x->at(i * (cols + 1)); }));
  }
  Array result({cols, cols});
  for (std::size_t i = 0; i < cols; ++i) result.set(i * (cols + 1), x->at(i));
  return from_array(std::move(result));
}

Value eye(Call& call) {
  const std::size_t size = call.count(0);
  return from_array(
      generate({size, size}, [&](std::size_t i) { return counted(i % (size + 1) == 0 ? 1 : 0); }));
}

Value append(Call& call) {
  call.require(is<ListRef>(call.arguments[0]), 0, "a list", "join arrays with concatenate([a, b])");
  List& list = own(std::get<ListRef>(call.arguments[0]));
  list.admit(call.arguments[1]);
  checked_size({list.items.size() + 1});
  list.items.push_back(std::move(call.arguments[1]));
  return std::move(call.arguments[0]);
}

Value join_arrays(const std::vector<ArrayRef>& parts, std::int64_t along) {
  Shape shape = parts.front()->shape();
  const std::size_t axis = resolve(along, shape.size(), "axis");
  shape[axis] = 0;
  for (const ArrayRef& part : parts) {
    Shape others = part->shape();
    if (axis < others.size()) others[axis] = shape[axis];
    if (others != shape) {
      throw InputError(
          fmt::format("mismatched shapes: cannot join {} and {} along axis {}",
                      to_string(parts.front()->shape()), to_string(part->shape()), axis),
          "the other axes must have equal lengths");
    }
    shape[axis] += part->shape()[axis];
  }
  Array result(shape, parts.front()->kind());
  const std::size_t inner = strides(shape)[axis];
  std::size_t start = 0;
  for (const ArrayRef& part : parts) {
    const std::size_t run = part->shape()[axis] * inner;
    for (std::size_t i = 0; i < part->size(); ++i) {
      result.set(i / run * shape[axis] * inner + start + i % run, part->at(i));
    }
    start += run;
  }
  return from_array(std::move(result));
}

Value concatenate(Call& call) {
  const auto* list = std::get_if<ListRef>(call.arguments.data());
  call.require(list != nullptr && !(*list)->items.empty() && !is<Number>((*list)->items.front()), 0,
               "a list of arrays or of lists", "write concatenate([a, b])");
  const Values& parts = (*list)->items;
  const std::int64_t axis = call.integer(1);
  spend(kStep * parts.size());
  if (axis == 0 && std::ranges::all_of(parts, is<ListRef>)) {
    Values items;
    for (const Value& part : parts) {
      const Values& more = std::get<ListRef>(part)->items;
      checked_size({items.size() + more.size()});
      items.insert(items.end(), more.begin(), more.end());
    }
    return make_list(std::move(items));
  }
  std::vector<ArrayRef> arrays;
  for (const Value& part : parts) arrays.push_back(to_array(part, call.role(0)));
  return join_arrays(arrays, axis);
}

Value kron(Call& call) {
  if (std::ranges::any_of(call.arguments, is<ir::EncodingRef>)) {
    return ir::kron({{call.encoding(0), call.encoding(1)}});
  }
  const ArrayRef a = call.array(0);
  const ArrayRef b = call.array(1);
  const std::size_t rank = std::max(a->rank(), b->rank());
  const auto length = [&](const Array& x, std::size_t axis) {
    return axis + x.rank() < rank ? 1 : x.shape()[axis + x.rank() - rank];
  };
  // Each axis splits in two, the slower of which runs over a.
  Shape left;
  Shape right;
  Shape joined;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    left.insert(left.end(), {length(*a, axis), 1});
    right.insert(right.end(), {1, length(*b, axis)});
    joined.push_back(length(*a, axis) * length(*b, axis));
  }
  checked_size(joined);
  return from_array(broadcast(multiply, a->reshaped(left), b->reshaped(right)).reshaped(joined));
}

Value outer(Call& call) {
  const ArrayRef a = call.array(0);
  const ArrayRef b = call.array(1);
  return from_array(broadcast(multiply, a->reshaped({a->size(), 1}), b->reshaped({b->size()})));
}

Value where(Call& call) {
  const ArrayRef condition = to_array(call.settled(0), call.role(0));
  const ArrayRef a = call.array(1);
  const ArrayRef b = call.array(2);
  const Shape shape = common_shape(condition->shape(), common_shape(a->shape(), b->shape()));
  Walk which = Walk::broadcasting(condition->shape(), shape);
  Walk first = Walk::broadcasting(a->shape(), shape);
  Walk second = Walk::broadcasting(b->shape(), shape);
  return from_array(generate(shape, [&](std::size_t) {
    const Number yes = a->at(first.next());
    const Number no = b->at(second.next());
    return condition->values()[which.next()] != 0.0 ? yes : no;
  }));
}

Value map_items(Call& call) {
  call.require(is_sequence(call.arguments[1]), 1, "a list or an array", "write map(f, range(n))");
  Values results;
  for (std::size_t i = 0; i < length_of(call.arguments[1]); ++i) {
    results.push_back(call.invoke(0, {indexed(call.arguments[1], {static_cast<std::int64_t>(i)})}));
  }
  return make_list(std::move(results));
}

/// Stable, with NaN last.
Value argsort(Call& call) {
  const ArrayRef x = to_array(call.settled(0), call.role(0));
  call.require(x->rank() == 1 && x->kind() != Kind::Complex, 0, "a real vector",
               "sort one row or column at a time");
  spend(kStep * x->size());
  MeteredVector<std::tuple<bool, double, std::size_t>> keys(x->size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const double value = x->values()[i].real();
    keys[i] = {std::isnan(value), std::isnan(value) ? 0 : value, i};
  }
  std::ranges::sort(keys);
  return from_array(
      generate(x->shape(), [&](std::size_t i) { return counted(std::get<2>(keys[i])); }));
}

Value sort(Call& call) {
  const Value order = argsort(call);
  return indexed(call.array(0), {std::get<ArrayRef>(order)});
}

Value nonzero(Call& call) {
  const ArrayRef x = to_array(call.settled(0), call.role(0));
  call.require(x->rank() == 1, 0, "a vector", "flatten it with reshape(x, -1)");
  spend(x->size());
  std::vector<double> positions;
  for (std::size_t i = 0; i < x->size(); ++i) {
    if (x->values()[i] != 0.0) positions.push_back(static_cast<double>(i));
  }
  return from_reals(positions);
}

Value unique_strings(const Values& items, std::string_view role) {
  spend(kStep * items.size());
  std::map<std::string, Value> by_text;
  for (const Value& item : items) by_text.emplace(to_text(item, role), item);
  Values kinds;
  for (const auto& [text, item] : by_text) kinds.push_back(item);
  return make_list(std::move(kinds));
}

Value unique(Call& call) {
  const auto* list = std::get_if<ListRef>(call.arguments.data());
  if (list && !(*list)->items.empty() && is<TextRef>((*list)->items.front())) {
    return unique_strings((*list)->items, "each item of " + call.role(0));
  }
  const ArrayRef x = to_array(call.settled(0), call.role(0));
  call.require(x->kind() != Kind::Complex, 0, "real", "take real(x) or abs(x) first");
  require_finite(*x, call.role(0));
  spend(kStep * x->size());
  std::vector<double> values;
  for (const Complex entry : x->values()) values.push_back(entry.real());
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return from_reals(values);
}

Value clip(Call& call) {
  const Value raised = elementwise(maximum, call.arguments[0], call.arguments[1], call.role(0));
  return elementwise(minimum, raised, call.arguments[2], call.role(0));
}

Value cumsum(Call& call) {
  const ArrayRef x = call.array(0);
  Number running;
  return from_array(
      generate({x->size()}, [&](std::size_t i) { return running = add(running, x->at(i)); }));
}

Value str(Call& call) {
  Value value = call.settled(0);
  if (is<TextRef>(value)) return value;
  call.require(is<Number>(value), 0, "a number or a string", "convert one item at a time");
  return make_text(to_string(std::get<Number>(value)), &call.site.location.source->folder);
}

}  // namespace

BuiltinTable array_builtins() {
  // clang-format off
  return {
      {"len", {"x"}, {}, "The length of a list or string, or of an array's first axis.",
       [](Call& call) { return counted(length_of(call.arguments[0])); }},
      {"shape", {"x"}, {}, "The lengths of the axes of an array or encoding, as a list.",
       [](Call& call) { return from_shape(shape_of(call.arguments[0], call.role(0))); }},
      {"range", {"start", "stop", "step"}, {None{}, Number{1}},
       "Whole numbers up to but not including stop; range(n) starts at 0.", range},
      {"linspace", {"start", "stop", "num"}, {Number{50}},
       "Evenly spaced numbers, both ends included.", linspace},
      {"array", {"x"}, {}, "Nested lists or a sparse matrix as an array.",
       [](Call& call) { return from_array(*call.array(0)); }},
      {"zeros", {"shape"}, {}, "An array of zeros.",
       [](Call& call) { return from_array(Array(call.shape(0))); }},
      {"ones", {"shape"}, {}, "An array of ones.",
       [](Call& call) {
         return from_array(generate(call.shape(0), [](std::size_t) { return Number{1}; }));
       }},
      {"eye", {"n"}, {}, "The identity matrix, as an array.", eye},
      {"diag", {"x"}, {}, "The matrix with a given diagonal, or the diagonal of a matrix.", diag},
      {"reshape", {"x", "shape"}, {}, "The same entries in another shape; one length may be -1.",
       [](Call& call) {
         const ArrayRef x = call.array(0);
         return from_array(x->reshaped(call.shape(1, x->size())));
       }},
      {"transpose", {"x"}, {}, "The array with its axes reversed.",
       [](Call& call) { return transposed(call.arguments[0], call.role(0)); }},
      {"append", {"list", "item"}, {}, "The list with one more item.", append, true},
      {"concatenate", {"parts", "axis"}, {Number{0}}, "Arrays or lists joined along an axis.",
       concatenate},
      {"kron", {"a", "b"}, {}, "The Kronecker product of two arrays or two encodings.", kron},
      {"outer", {"a", "b"}, {}, "The matrix of all products a[i] * b[j].", outer},
      {"where", {"condition", "a", "b"}, {}, "a where the condition holds, and b elsewhere.", where},
      {"sort", {"x"}, {}, "A vector in ascending order.", sort},
      {"argsort", {"x"}, {}, "The positions that put a vector in ascending order.", argsort},
      {"unique", {"x"}, {}, "The different numbers or strings, in ascending order.", unique},
      {"nonzero", {"x"}, {}, "The positions in a vector that are not 0 or false.", nonzero},
      {"clip", {"x", "low", "high"}, {}, "Each entry, moved to the nearer end if it is outside.", clip},
      {"cumsum", {"x"}, {}, "The running sums of the entries, as a vector.", cumsum},
      {"map", {"f", "items"}, {}, "The list of f(item) for each item or row.", map_items},
      {"str", {"x"}, {}, "A number as a string.", str},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
