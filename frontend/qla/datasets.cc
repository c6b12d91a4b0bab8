#include "frontend/qla/datasets.h"

#include <algorithm>
#include <utility>

namespace qlathe::frontend::qla {

Value from_dataset(data::Dataset dataset, bool as_vector) {
  const Kind kind = dataset.real ? Kind::Real : Kind::Complex;
  Shape shape = dataset.shape;
  if (as_vector && shape.size() == 2 && std::ranges::min(shape) == 1) shape = {shape[0] * shape[1]};
  if (!dataset.offsets) return from_array(Array(shape, kind, std::move(dataset.values)));
  Sparse matrix(dataset.shape[0], dataset.shape[1], kind, *dataset.offsets, dataset.values);
  return shape.size() == 1 ? from_array(matrix.dense().reshaped(shape))
                           : from_sparse(std::move(matrix));
}

}  // namespace qlathe::frontend::qla
