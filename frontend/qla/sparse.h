#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "frontend/qla/array.h"

namespace qlathe::frontend::qla {

/// A matrix of exact numbers that stores only those that are not zero.
class Sparse {
 public:
  struct Entry {
    std::size_t offset = 0;  ///< row * cols + column.
    Complex value;
  };
  using Entries = MeteredVector<Entry>;

  /// The entries may come in any order, and those at one offset add up.
  Sparse(std::size_t rows, std::size_t cols, Kind kind, Entries entries);
  Sparse(std::size_t rows, std::size_t cols, Kind kind, std::span<const std::size_t> offsets,
         std::span<const Complex> values);

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  Shape shape() const { return {rows_, cols_}; }
  Kind kind() const { return kind_; }
  /// By ascending offset.
  const Entries& entries() const { return entries_; }
  bool has_zeros() const { return entries_.size() < rows_ * cols_; }
  Number at(std::size_t offset) const;
  /// Throws InputError past the limit on an array's entries.
  Array dense() const;
  /// The stored numbers as a vector, and one zero if the matrix has any.
  Array distinct_entries() const;

 private:
  std::size_t rows_;
  std::size_t cols_;
  Kind kind_;
  Entries entries_;
};

// Each gives nothing if its result would not be sparse. Numbers must be exact.
std::optional<Sparse> map(UnaryFunction function, const Sparse& a);
std::optional<Sparse> broadcast(BinaryFunction function, const Sparse& a, const Number& b);
std::optional<Sparse> broadcast(BinaryFunction function, const Number& a, const Sparse& b);
std::optional<Sparse> broadcast(BinaryFunction function, const Sparse& a, const Sparse& b);

Sparse transposed(const Sparse& a);
Sparse matrix_product(const Sparse& a, const Sparse& b);
Array matrix_product(const Sparse& a, const Array& b);
Array matrix_product(const Array& a, const Sparse& b);

}  // namespace qlathe::frontend::qla
