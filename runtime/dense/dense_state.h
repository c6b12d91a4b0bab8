#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "runtime/dense/operator.h"
#include "runtime/dense/pages.h"
#include "runtime/dense/precision.h"

namespace qlathe::runtime::dense {

/// Every amplitude of some qubits. It need not be normalised. Results are the
/// same at any thread count. The caller checks that there is room before it adds qubits.
class DenseState {
 public:
  /// All amplitudes are 0.
  explicit DenseState(int qubits, Precision precision = Precision::Double);
  DenseState(const DenseState& other);

  int qubits() const { return qubits_; }
  std::size_t size() const { return std::size_t{1} << qubits_; }
  std::size_t bytes() const { return pages_.bytes(); }

  Complex at(Mask index) const {
    return with_real(precision_, [&]<class Real>(Real) {
      return Complex(*real_part<Real>(index), real_part<Real>(index)[lanes_]);
    });
  }
  void set(Mask index, Complex amplitude) {
    with_real(precision_, [&]<class Real>(Real) {
      *real_part<Real>(index) = static_cast<Real>(amplitude.real());
      real_part<Real>(index)[lanes_] = static_cast<Real>(amplitude.imag());
    });
  }

  /// Adds qubits in state 0 until there are `qubits`, and applies the operators, which have at most
  /// two targets each. `done` is told each share of them that is finished.
  void apply(std::vector<Operator> operators, int qubits, const std::function<void(double)>& done);

  /// The squared norms of the parts in which the qubit is 0 and 1.
  std::array<double, 2> weights(int qubit) const;
  /// Keeps one of those parts, times `factor`, and drops the qubit. The highest takes its place.
  void remove(int qubit, bool value, double factor);
  /// For each of the rising `draws` from [0, 1), the index at which the running probability passes
  /// it.
  std::vector<Mask> locate(std::span<const double> draws) const;

 private:
  template <class Real>
  Real* real_part(Mask index) const {
    return reinterpret_cast<Real*>(pages_.data()) + index + (index & -lanes_);
  }
  /// A state is stored with enough qubits to fill a vector.
  int stored_qubits() const { return std::max(qubits_, std::countr_zero(lanes_)); }
  std::size_t stored_bytes() const { return amplitude_bytes(precision_) << stored_qubits(); }

  int qubits_;
  Precision precision_;
  Mask lanes_;
  Pages pages_;  ///< All 0 past the last amplitude.
};

}  // namespace qlathe::runtime::dense
