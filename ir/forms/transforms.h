#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/encoding_ref.h"
#include "numerics/polynomial/piecewise.h"

// Functions of a matrix. H stands for an operand that must be Hermitian.

namespace qlathe::ir {

using numerics::Interval;

/// Where a scalar promise came from, and whether it is known to hold.
enum class Provenance : std::uint8_t { Declared, Unchecked, Computed };

/// For the user's eyes: something that a transform relies on, such as "gap = 0.1".
struct Promise {
  std::string claim;
  Provenance provenance = Provenance::Declared;
};
using Promises = std::vector<Promise>;

/// Of H, with the constant term first.
struct Polynomial {
  EncodingRef operand;
  std::vector<Complex> coefficients;
  std::optional<Interval> spectrum;
  Promises promises;
};

/// For an operand W S V^dagger: f(H), W f(S) V^dagger, or V f(S) V^dagger.
enum class Acts : std::uint8_t { OnEigenvalues, AsOdd, AsEven };

/// A tabulated function. Every eigenvalue or singular value lies in one of its ascending pieces.
struct Apply {
  EncodingRef operand;
  Acts acts = Acts::OnEigenvalues;
  std::vector<numerics::Piece> pieces;
  Promises promises;
  /// The function itself at the operand's ascending values, if known. For the reference alone.
  std::vector<numerics::Sample> samples;
};

/// exp(-i H time).
struct Evolve {
  EncodingRef operand;
  double time = 0;
  Promises promises;
};

/// The projector on the eigenvalues of H in `kept`. All others lie at least `gap` from it.
struct Project {
  EncodingRef operand;
  Interval kept;
  double gap = 0;
  std::optional<Interval> spectrum;
  Promises promises;
};

/// W V^dagger for an operand W S V^dagger, so v / |v| for a vector.
struct Amplify {
  EncodingRef operand;
  double min_norm = 0;             ///< No singular value is smaller ...
  std::optional<double> max_norm;  ///< ... or larger.
  Promises promises;
};

/// The inverse of operand^dagger operand + shift, which has no eigenvalue below `min_singular`.
struct GramInverse {
  EncodingRef operand;
  double shift = 0;
  double min_singular = 0;
};

/// The unitary with the entries e^(2 pi i jk / size) / sqrt(size).
struct Fourier {};

// Each checks its form, and throws InputError with a remedy but no place.
EncodingRef transform(Polynomial form);
EncodingRef transform(Apply form);
EncodingRef transform(Evolve form);
EncodingRef transform(Project form);
EncodingRef transform(Amplify form);
EncodingRef transform(GramInverse form);
EncodingRef fourier(std::uint64_t size);

/// Whether the form shows the result to be Hermitian.
bool keeps_hermitian(const Polynomial& form);
bool keeps_hermitian(const Apply& form);
inline bool keeps_hermitian(const Project& /*form*/) { return true; }
template <class Form>
concept HermitianFunction = requires(const Form& form) { keeps_hermitian(form); };

/// What this encoding itself relies on, its operands aside.
Promises promises_of(const Encoding& encoding);

}  // namespace qlathe::ir
