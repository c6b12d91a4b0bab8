#pragma once

#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "frontend/qla/builtins.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {

/// Throws InputError, naming the entry, unless the square matrix is Hermitian up to rounding.
void require_hermitian(const numerics::Matrix& matrix, std::string_view role);

/// A lower or upper bound that a program relies on: the declared one, checked if the truth is
/// known, or else the truth rounded outwards. It is noted unless it was both declared and checked.
double promised(Ledger& ledger, const std::string& name, std::optional<double> declared,
                std::optional<double> truth, bool upper);

/// The eigenvalues or singular values of a transform's operand, if they can be computed, and the
/// promises that have been made about them.
class Spectrum {
 public:
  /// Throws InputError if argument `i` is not Hermitian.
  static Spectrum of_hermitian(const Call& call, std::size_t i);
  static Spectrum of_singular_values(const Call& call, std::size_t i);

  bool known() const { return !values_.empty(); }
  /// Ascending. Those that are lost in the rounding are 0.
  const std::vector<double>& values() const { return values_; }
  double rounding() const { return rounding_; }
  const ir::Promises& promises() const { return promises_; }

  /// Argument `i` as a promise that `quantity` is at least, or at most, that. `truth` is read only
  /// if known(). If the argument is absent the truth stands in, rounded outwards by under 1% of
  /// itself and of `scale`. Throws InputError if the promise is false, or if it is absent and too
  /// dear to compute.
  double lower_bound(std::size_t i, double truth, std::string_view quantity,
                     double scale = HUGE_VAL);
  double upper_bound(std::size_t i, double truth, std::string_view quantity,
                     double scale = HUGE_VAL);
  /// The arguments `i` and `i + 1`, as bounds on all values. Their spread is a scale too.
  ir::Interval range(std::size_t i, double scale = HUGE_VAL);
  /// The same, but nothing if they are neither declared nor known.
  std::optional<ir::Interval> range_if_any(std::size_t i);
  /// Lists a promise that no argument declares.
  void note_computed(std::string_view name, double value);
  /// The least of f over the values; infinity if there are none.
  double least(const std::function<double(double)>& f) const;
  /// f of the operand, under the promises so far. The ascending intervals hold all of the values;
  /// an empty one is ignored.
  ir::EncodingRef transform(ir::EncodingRef operand, ir::Acts acts,
                            const numerics::ScalarFunction& f,
                            std::vector<ir::Interval> intervals) const;

 private:
  Spectrum(const Call& call, std::vector<double> values, std::string_view kind);
  double bound(std::size_t i, double truth, std::string_view quantity, double sign, double scale);

  const Call& call_;
  std::vector<double> values_;
  std::string_view kind_;
  double rounding_ = 0;
  ir::Promises promises_;
};

}  // namespace qlathe::frontend::qla
