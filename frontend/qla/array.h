#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "frontend/qla/number.h"

namespace qlathe::frontend::qla {

using Shape = std::vector<std::size_t>;

/// The number of entries. Throws InputError past the limits on entries and axes.
std::size_t checked_size(const Shape& shape);
std::string to_string(const Shape& shape);
/// The index of the entry at `offset`, as a program would write it.
std::string position(const Shape& shape, std::size_t offset);
/// How far apart neighbours along each axis are stored.
Shape strides(const Shape& shape);

/// An n-dimensional array of numbers, stored by rows.
class Array {
 public:
  /// All zeros.
  explicit Array(Shape shape, Kind kind = Kind::Real)
      : shape_(std::move(shape)),
        kind_(kind),
        claim_(checked_size(shape_), sizeof(Complex)),
        values_(checked_size(shape_), Complex()) {}
  /// Takes over one value for each entry.
  Array(Shape shape, Kind kind, Buffer<Complex> values)
      : shape_(std::move(shape)),
        kind_(kind),
        claim_(checked_size(shape_), sizeof(Complex)),
        values_(std::move(values)) {}

  const Shape& shape() const { return shape_; }
  std::size_t rank() const { return shape_.size(); }
  std::size_t size() const { return values_.size(); }
  Kind kind() const { return kind_; }
  bool is_exact() const { return uncertainties_.empty(); }
  const Buffer<Complex>& values() const { return values_; }
  Complex* data() { return values_.data(); }

  Number at(std::size_t offset) const {
    return {values_[offset], kind_, is_exact() ? nullptr : uncertainties_[offset]};
  }
  /// Widens the array's kind if the number needs it.
  void set(std::size_t offset, Number number) {
    values_[offset] = number.value;
    kind_ = std::max(kind_, number.kind);
    if (number.uncertainty) uncertainties_.resize(size());
    if (!is_exact()) uncertainties_[offset] = std::move(number.uncertainty);
  }
  /// The same entries under a shape of the same size.
  Array reshaped(Shape shape) const;

 private:
  Shape shape_;
  Kind kind_;
  Claim claim_;
  Buffer<Complex> values_;
  MeteredVector<UncertaintyRef> uncertainties_;  ///< Empty, or one for each entry.
};

/// The array whose entries are `entry(offset)`, asked for in order.
template <typename Entry>
Array generate(const Shape& shape, Entry entry) {
  Array result(shape, checked_size(shape) == 0 ? Kind::Real : Kind::Boolean);
  for (std::size_t offset = 0; offset < result.size(); ++offset) result.set(offset, entry(offset));
  return result;
}

/// Visits the indices of a shape in order, and gives the offset of each under the given strides.
class Walk {
 public:
  Walk(Shape shape, Shape strides)
      : shape_(std::move(shape)), strides_(std::move(strides)), index_(shape_.size()) {}
  /// The walk that repeats an array of shape `from` to fill the shape `to`, as NumPy broadcasts.
  static Walk broadcasting(const Shape& from, const Shape& to);

  std::size_t next() {
    const std::size_t current = offset_;
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      offset_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) break;
      offset_ -= strides_[axis] * shape_[axis];
      index_[axis] = 0;
    }
    return current;
  }

 private:
  Shape shape_;
  Shape strides_;
  Shape index_;
  std::size_t offset_ = 0;
};

using UnaryFunction = Number (*)(const Number&);
using BinaryFunction = Number (*)(const Number&, const Number&);

/// The shape that both broadcast to. Throws InputError if there is none.
Shape common_shape(const Shape& a, const Shape& b);
Array map(UnaryFunction function, const Array& array);
Array broadcast(BinaryFunction function, const Array& a, const Array& b);
/// Reverses the axes.
Array transposed(const Array& array);
/// The shape of `a @ b`. Throws InputError if there is none.
Shape product_shape(const Shape& a, const Shape& b);
/// NumPy's `@` for vectors and matrices.
Array matrix_product(const Array& a, const Array& b);
/// Throws InputError, naming the entry, if one is NaN or infinite.
void require_finite(const Array& array, std::string_view action);
/// The 2-norm, free of overflow and underflow.
Number euclidean_norm(const Array& array);

}  // namespace qlathe::frontend::qla
