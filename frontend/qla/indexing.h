#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "frontend/qla/value.h"

namespace qlathe::frontend::qla {

struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  std::optional<std::int64_t> step;
};
/// One position, a slice, or a vector of positions or of booleans. Each acts on its own axis.
using Subscript = std::variant<std::int64_t, Slice, ArrayRef>;
using Subscripts = std::vector<Subscript>;

/// Python's rule for one position: a negative one counts from the end.
std::size_t resolve(std::int64_t position, std::size_t length, std::string_view role = "index");
/// How many numbers Python's range(start, end, step) has.
std::size_t range_length(std::int64_t start, std::int64_t end, std::int64_t step);
/// The length of a list or string, or of an array's first axis.
std::size_t length_of(const Value& value);
Value indexed(const Value& subject, const Subscripts& subscripts);
/// Whether the subscripts are positions on the first axes of an array, and leave some axis.
bool picks_subarray(const Value& subject, const Subscripts& subscripts);
/// Does `target[path[0]][path[1]]... = value`. Copies of `target` keep their old entries.
void assign(Value& target, std::span<const Subscripts> path, Value value);
/// Assigns `none` there, if that is the whole of `target` or an item of a list.
void vacate_item(Value& target, std::span<const Subscripts> path);

}  // namespace qlathe::frontend::qla
