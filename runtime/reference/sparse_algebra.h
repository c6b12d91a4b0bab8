#pragma once

#include <functional>

#include "runtime/reference/sparse_reference.h"

/// The algebra's forms, or their adjoints, applied to sparse vectors.
namespace qlathe::runtime {

struct SparseApplication {
  const SparseVector& vector;
  bool adjoint = false;
  /// Applies an operand, or its adjoint likewise.
  std::function<SparseVector(const ir::EncodingRef&, const SparseVector&)> apply;
  /// Counts work, and throws once there has been too much.
  std::function<void(std::uint64_t entries)> spend;
};

SparseVector sparse_times(const ir::PauliSum& form, const SparseApplication& to);
SparseVector sparse_times(const ir::Gates& form, const SparseApplication& to);
SparseVector sparse_times(const ir::Kron& form, const SparseApplication& to);
SparseVector sparse_times(const ir::Placed& form, const SparseApplication& to);
SparseVector sparse_times(const ir::Controlled& form, const SparseApplication& to);
SparseVector sparse_times(const ir::Blocks& form, const SparseApplication& to);
SparseVector sparse_times(const ir::PartialTrace& form, const SparseApplication& to);

}  // namespace qlathe::runtime
