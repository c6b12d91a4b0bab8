#pragma once

#include <unordered_map>

#include "passes/pass.h"

namespace qlathe::passes {

/// Rewrites the goal so that no sum holds a sum, no product holds a product, an identity or a
/// scalar multiple, like terms are merged, and every inverse has an operand with signal qubits.
/// Gates that are combined only with gates become one list. Data is never combined with data.
/// In adjoint(v) @ O @ v, the gates of v outside the light cone of O cancel.
/// Equal subexpressions become one, and one that has several users stays shared.
void simplify_algebra(ir::Module& module, const Options& options);

struct Simplified {
  ir::EncodingRef root;
  /// For each of its parts, the part of the original whose rewriting made it.
  std::unordered_map<const ir::Encoding*, const ir::Encoding*> sources;
  /// Whether a free angle of some gate was added to another angle.
  bool joined_angles = false;
};

/// What simplify_algebra makes of an operand, before it looks for inverses of Gram matrices.
Simplified simplified(const ir::EncodingRef& operand);

}  // namespace qlathe::passes
