#pragma once

#include "frontend/data/dataset.h"
#include "frontend/qla/value.h"

namespace qlathe::frontend::qla {

/// With `as_vector`, one row or one column is a vector.
Value from_dataset(data::Dataset dataset, bool as_vector);

}  // namespace qlathe::frontend::qla
