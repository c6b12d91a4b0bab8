#include "frontend/qla/array.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>

namespace qlathe::frontend::qla {
namespace {

/// Sums squares after scaling by a power of two, which adds no rounding.
template <typename Entry>
double scaled_norm(std::size_t size, Entry entry) {
  double largest = 0;
  for (std::size_t i = 0; i < size; ++i) {
    largest = std::max({largest, std::abs(entry(i).real()), std::abs(entry(i).imag())});
  }
  if (largest == 0 || std::isinf(largest)) return largest;
  const double scale = std::ldexp(1, std::min(-std::ilogb(largest), 1023));
  double squares = 0;
  for (std::size_t i = 0; i < size; ++i) squares += std::norm(entry(i) * scale);
  return std::sqrt(squares) / scale;
}

bool is_exact_real(const Array& array) { return array.is_exact() && array.kind() != Kind::Complex; }

/// Arithmetic on exact real arrays needs no Number for each entry.
template <typename Operation>
Array broadcast_reals(Operation operation, const Array& a, const Array& b) {
  const bool alike = a.shape() == b.shape();
  Array result(alike ? a.shape() : common_shape(a.shape(), b.shape()));
  const auto fill = [&](auto left, auto right) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      result.data()[i] = operation(a.values()[left(i)].real(), b.values()[right(i)].real());
    }
  };
  const auto offsets = [&](const Array& from) {
    return [walk = Walk::broadcasting(from.shape(), result.shape())](std::size_t) mutable {
      return walk.next();
    };
  };
  if (alike) {
    fill(std::identity(), std::identity());
  } else {
    fill(offsets(a), offsets(b));
  }
  return result;
}

}  // namespace

std::size_t checked_size(const Shape& shape) {
  if (shape.size() > kMaxAxes) {
    throw InputError(fmt::format("an array may have at most {} axes", kMaxAxes), "use fewer axes");
  }
  std::size_t size = 1;  // Leaves out empty axes, so that the others are bounded too.
  for (const std::size_t length : shape) {
    if (length > kMaxEntries / size) {
      throw InputError(fmt::format("an array of shape {} is past the limit of {} entries",
                                   to_string(shape), kMaxEntries),
                       "work on a smaller part of the data");
    }
    size *= std::max<std::size_t>(length, 1);
  }
  return std::ranges::find(shape, 0) == shape.end() ? size : 0;
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string position(const Shape& shape, std::size_t offset) {
  Shape index = strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    index[axis] = offset / index[axis] % shape[axis];
  }
  return to_string(index);
}

Shape strides(const Shape& shape) {
  Shape result(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) result[axis - 1] = result[axis] * shape[axis];
  return result;
}

Array Array::reshaped(Shape shape) const {
  if (checked_size(shape) != size()) {
    throw InputError(fmt::format("cannot reshape {} entries to {}", size(), to_string(shape)),
                     "the lengths must multiply to the number of entries; one may be -1");
  }
  Array result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Walk Walk::broadcasting(const Shape& from, const Shape& to) {
  Shape steps = strides(from);
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) steps[axis] = 0;
  }
  steps.insert(steps.begin(), to.size() - from.size(), 0);
  return {to, std::move(steps)};
}

Shape common_shape(const Shape& a, const Shape& b) {
  Shape shape = a.size() < b.size() ? b : a;
  for (std::size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
    const std::size_t left = a[a.size() - back];
    const std::size_t right = b[b.size() - back];
    if (left != right && left != 1 && right != 1) {
      throw InputError(fmt::format("mismatched shapes: {} and {} do not broadcast together",
                                   to_string(a), to_string(b)),
                       "from the last axis backwards, lengths must be equal or 1");
    }
    shape[shape.size() - back] = left == 1 ? right : left;
  }
  return shape;
}

Array map(UnaryFunction function, const Array& array) {
  return generate(array.shape(), [&](std::size_t offset) { return function(array.at(offset)); });
}

Array broadcast(BinaryFunction function, const Array& a, const Array& b) {
  if (is_exact_real(a) && is_exact_real(b)) {
    if (function == add) return broadcast_reals(std::plus(), a, b);
    if (function == subtract) return broadcast_reals(std::minus(), a, b);
    if (function == multiply) return broadcast_reals(std::multiplies(), a, b);
  }
  const Shape shape = common_shape(a.shape(), b.shape());
  Walk left = Walk::broadcasting(a.shape(), shape);
  Walk right = Walk::broadcasting(b.shape(), shape);
  return generate(shape,
                  [&](std::size_t) { return function(a.at(left.next()), b.at(right.next())); });
}

Array transposed(const Array& array) {
  const Shape shape(array.shape().rbegin(), array.shape().rend());
  Shape steps = strides(array.shape());
  std::ranges::reverse(steps);
  Walk walk(shape, std::move(steps));
  return generate(shape, [&](std::size_t) { return array.at(walk.next()); });
}

void require_finite(const Array& array, std::string_view action) {
  spend(array.size());
  const auto bad = std::ranges::find_if_not(array.values(), is_finite);
  if (bad == array.values().end()) return;
  throw InputError(
      fmt::format("{} needs finite numbers, but entry {} is {}", action,
                  position(array.shape(), bad - array.values().begin()),
                  is_nan(*bad) ? "NaN" : "infinity"),
      is_nan(*bad) ? "drop rows that have gaps with drop_missing(...)" : "rescale the data");
}

Number euclidean_norm(const Array& array) {
  const std::size_t size = array.size();
  Number result{scaled_norm(size, [&](std::size_t i) { return array.values()[i]; })};
  if (array.is_exact()) return result;
  Number total;  // Gathers the sources.
  for (std::size_t i = 0; i < size; ++i) total = add(total, array.at(i));
  result.uncertainty = derived(
      scaled_norm(size, [&](std::size_t i) { return array.at(i).reference(); }),
      scaled_norm(size, [&](std::size_t i) { return Complex(array.at(i).radius()); }), total);
  return result;
}

}  // namespace qlathe::frontend::qla
