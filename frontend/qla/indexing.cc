#include "frontend/qla/indexing.h"

#include <fmt/core.h>

#include "frontend/data/text.h"
#include "ir/encoding.h"
#include "numerics/graph.h"

namespace qlathe::frontend::qla {
namespace {

using Positions = MeteredVector<std::size_t>;

/// The entries that subscripts pick, in order.
struct Selection {
  Shape shape;
  Positions offsets;
};

Positions positions(const Slice& slice, std::size_t size) {
  const auto length = static_cast<std::int64_t>(size);
  const std::int64_t step = slice.step.value_or(1);
  if (step == 0) throw InputError("the step of a slice is 0", "give a step other than 0");
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = length + low;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : otherwise;
  };
  const std::int64_t end = bound(slice.end, step > 0 ? high : low);
  const std::int64_t start = bound(slice.start, step > 0 ? low : high);
  Positions result(checked_size({range_length(start, end, step)}));
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = start + i * step;
  return result;
}

Positions positions(const Array& picks, std::size_t length) {
  const bool mask = picks.kind() == Kind::Boolean;
  if (picks.rank() != 1 || (mask && picks.size() != length)) {
    throw InputError(fmt::format("an index of shape {} does not fit an axis of length {}",
                                 to_string(picks.shape()), length),
                     "give a vector of positions, or one boolean for each position");
  }
  spend(picks.size());
  Positions result;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    if (!mask) result.push_back(resolve(to_integer(picks.at(i), "an index"), length));
    if (mask && picks.values()[i] != 0.0) result.push_back(i);
  }
  return result;
}

Positions positions(const Subscript& subscript, std::size_t length) {
  if (const auto* slice = std::get_if<Slice>(&subscript)) return positions(*slice, length);
  if (const auto* picks = std::get_if<ArrayRef>(&subscript)) return positions(**picks, length);
  return {resolve(std::get<std::int64_t>(subscript), length)};
}

/// The offset, if there is one position for each axis.
std::optional<std::size_t> single_entry(const Shape& shape, const Subscripts& subscripts) {
  if (subscripts.size() != shape.size()) return std::nullopt;
  std::size_t offset = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto* one = std::get_if<std::int64_t>(&subscripts[axis]);
    if (one == nullptr) return std::nullopt;
    offset = offset * shape[axis] + resolve(*one, shape[axis]);
  }
  return offset;
}

Selection select(const Shape& shape, const Subscripts& subscripts) {
  if (subscripts.size() > shape.size()) {
    throw InputError(fmt::format("{} indices are too many for an array of shape {}",
                                 subscripts.size(), to_string(shape)),
                     "give at most one for each axis; a file of one row or column is a vector");
  }
  const auto is_array = [](const Subscript& s) { return std::holds_alternative<ArrayRef>(s); };
  if (std::ranges::count_if(subscripts, is_array) > 1) {
    throw InputError("only one index may be a list or an array",
                     "pick along one axis at a time: x[rows][:, columns]");
  }
  Selection selection{{}, {0}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Subscript& subscript = axis < subscripts.size() ? subscripts[axis] : Slice{};
    if (const auto* one = std::get_if<std::int64_t>(&subscript)) {
      const std::size_t position = resolve(*one, shape[axis]);
      for (std::size_t& offset : selection.offsets) offset = offset * shape[axis] + position;
      continue;
    }
    const Positions picked = positions(subscript, shape[axis]);
    selection.shape.push_back(picked.size());
    Positions offsets;
    offsets.reserve(checked_size(selection.shape));
    for (const std::size_t offset : selection.offsets) {
      for (const std::size_t position : picked) offsets.push_back(offset * shape[axis] + position);
    }
    selection.offsets = std::move(offsets);
  }
  return selection;
}

template <typename Subject>
Value gather(const Subject& subject, const Subscripts& subscripts) {
  if (const auto offset = single_entry(subject.shape(), subscripts)) return subject.at(*offset);
  const Selection selection = select(subject.shape(), subscripts);
  return from_array(
      generate(selection.shape, [&](std::size_t i) { return subject.at(selection.offsets[i]); }));
}

ArrayRef subject_array(const Value& subject) {
  if (is_sequence(subject)) return to_array(subject, "the indexed list");
  throw InputError(fmt::format("cannot index {}", describe(subject)),
                   is<ir::EncodingRef>(subject) ? "index the array, then encode(...) the result"
                                                : "only lists and arrays have entries");
}

void assign_entries(Array& array, const Subscripts& subscripts, const Value& value) {
  const Selection selection = select(array.shape(), subscripts);
  if (const auto* number = std::get_if<Number>(&value)) {
    for (const std::size_t offset : selection.offsets) array.set(offset, *number);
    return;
  }
  const ArrayRef source = to_array(value, "what is stored in an array");
  if (common_shape(source->shape(), selection.shape) != selection.shape) {
    throw InputError(fmt::format("mismatched shapes: cannot store {} in a part of shape {}",
                                 to_string(source->shape()), to_string(selection.shape)),
                     "give a value of the part's shape, or one that broadcasts to it");
  }
  Walk walk = Walk::broadcasting(source->shape(), selection.shape);
  for (const std::size_t offset : selection.offsets) array.set(offset, source->at(walk.next()));
}

void assign_items(List& list, const Subscript& subscript, const Value& value) {
  const Positions picked = positions(subscript, list.items.size());
  const bool several = is_sequence(value);
  if (several && length_of(value) != picked.size()) {
    throw InputError(
        fmt::format("cannot store {} in {} places of a list", describe(value), picked.size()),
        "give one item for each place; append(...) lengthens a list");
  }
  for (std::size_t i = 0; i < picked.size(); ++i) {
    list.items[picked[i]] = several ? indexed(value, {static_cast<std::int64_t>(i)}) : value;
    list.admit(list.items[picked[i]]);
  }
}

/// The item, if the subscripts pick one from a list, which is made safe to change.
Value* own_item(Value& target, const Subscripts& subscripts) {
  const auto* position = std::get_if<std::int64_t>(subscripts.data());
  if (!is<ListRef>(target) || subscripts.size() != 1 || position == nullptr) return nullptr;
  Values& items = own(std::get<ListRef>(target)).items;
  return &items[resolve(*position, items.size())];
}

}  // namespace

std::size_t resolve(std::int64_t position, std::size_t length, std::string_view role) {
  const auto size = static_cast<std::int64_t>(length);
  if (position >= -size && position < size) return position < 0 ? position + size : position;
  throw InputError(fmt::format("{} {} is out of range", role, position),
                   size == 0 ? "there is none to pick: check where the value came from"
                             : fmt::format("there are {}, counted from 0 to {}", size, size - 1));
}

std::size_t range_length(std::int64_t start, std::int64_t end, std::int64_t step) {
  const std::int64_t reach = step > 0 ? end - 1 - start : start - 1 - end;
  return reach < 0 ? 0 : static_cast<std::size_t>(reach / std::abs(step)) + 1;
}

std::size_t length_of(const Value& value) {
  if (const auto* list = std::get_if<ListRef>(&value)) return (*list)->items.size();
  if (const auto* array = std::get_if<ArrayRef>(&value)) return (*array)->shape().front();
  if (const auto* sparse = std::get_if<SparseRef>(&value)) return (*sparse)->rows();
  if (const auto* graph = std::get_if<ir::GraphRef>(&value)) return (*graph)->vertices;
  if (const auto* text = std::get_if<TextRef>(&value)) {
    spend((*text)->characters.size() / 4);
    return data::count_characters((*text)->characters);
  }
  throw InputError(fmt::format("{} has no length", describe(value)),
                   "give a list or an array; shape(...) also takes an encoding");
}

Value indexed(const Value& subject, const Subscripts& subscripts) {
  if (is<ListRef>(subject) && subscripts.size() == 1) {
    const Values& items = std::get<ListRef>(subject)->items;
    if (const auto* one = std::get_if<std::int64_t>(subscripts.data())) {
      return items[resolve(*one, items.size())];
    }
    Values picked;
    for (const std::size_t i : positions(subscripts[0], items.size())) picked.push_back(items[i]);
    return make_list(std::move(picked));
  }
  if (is<ListRef>(subject) && std::holds_alternative<std::int64_t>(subscripts[0])) {
    return indexed(indexed(subject, {subscripts[0]}), {subscripts.begin() + 1, subscripts.end()});
  }
  if (const auto* sparse = std::get_if<SparseRef>(&subject)) return gather(**sparse, subscripts);
  return gather(*subject_array(subject), subscripts);
}

bool picks_subarray(const Value& subject, const Subscripts& subscripts) {
  const auto* array = std::get_if<ArrayRef>(&subject);
  const std::size_t rank = array != nullptr ? (*array)->rank() : is<SparseRef>(subject) ? 2 : 0;
  return subscripts.size() < rank &&
         std::ranges::all_of(
             subscripts,
             [](const Subscript& one) { return std::holds_alternative<std::int64_t>(one); });
}

void vacate_item(Value& target, std::span<const Subscripts> path) {
  if (path.empty()) {
    target = None{};
  } else if (Value* item = own_item(target, path.front())) {
    vacate_item(*item, path.subspan(1));
  }
}

void assign(Value& target, std::span<const Subscripts> path, Value value) {
  if (path.empty()) {
    target = std::move(value);
    return;
  }
  const Subscripts& subscripts = path.front();
  if (Value* item = own_item(target, subscripts)) {
    assign(*item, path.subspan(1), std::move(value));
    return std::get<ListRef>(target)->admit(*item);
  }
  if (path.size() > 1 && picks_subarray(target, subscripts)) {
    std::vector<Subscripts> shorter(path.begin() + 1, path.end());
    shorter[0].insert(shorter[0].begin(), subscripts.begin(), subscripts.end());
    return assign(target, shorter, std::move(value));
  }
  if (path.size() > 1) {
    Value part = indexed(target, subscripts);
    assign(part, path.subspan(1), std::move(value));
    value = std::move(part);
  }
  if (is<ListRef>(target) && subscripts.size() == 1) {
    assign_items(own(std::get<ListRef>(target)), subscripts[0], value);
  } else {
    target = subject_array(target);
    assign_entries(own(std::get<ArrayRef>(target)), subscripts, value);
  }
}

}  // namespace qlathe::frontend::qla
