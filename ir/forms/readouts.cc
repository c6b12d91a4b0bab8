#include "ir/forms/readouts.h"

#include <fmt/core.h>

#include "ir/encoding.h"
#include "support/error.h"

namespace qlathe::ir {

EncodingRef norm_of(EncodingRef vector) {
  constexpr std::uint64_t kMostColumns = std::uint64_t{1} << 20;
  const std::uint64_t count = vector->cols;
  if (count > kMostColumns) {
    throw InputError(fmt::format("cannot read the norms of more than {} columns", kMostColumns),
                     "apply the matrix to a vector, as in A @ v");
  }
  return share({Norm{std::move(vector)}, count, 1});
}

EncodingRef eigenvalue_of(std::vector<EncodingRef> matrix_and_start) {
  if (matrix_and_start.size() != 2) throw InputError("an eigenvalue needs a matrix and a start");
  const EncodingRef& hermitian = matrix_and_start.front();
  const EncodingRef& start = matrix_and_start.back();
  if (hermitian->rows != hermitian->cols || start->rows != hermitian->rows || start->cols != 1) {
    throw InputError(
        fmt::format("mismatched shapes: cannot find an eigenvalue of a {} x {} encoding from a {} "
                    "x {} one",
                    hermitian->rows, hermitian->cols, start->rows, start->cols),
        "give a square matrix, and a vector of its size to start from");
  }
  return share({Eigenvalue{std::move(matrix_and_start)}, 1, 1});
}

}  // namespace qlathe::ir
