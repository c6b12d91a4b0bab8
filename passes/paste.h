#pragma once

#include "ir/builder.h"
#include "ir/module.h"

namespace qlathe::passes {

/// Emits the gates of a function of `source` on these arguments, with those of all that it calls
/// written out too. None of them may have a classical part.
void paste(ir::Builder& builder, const ir::Module& source, ir::FunctionId id, ir::Qubits qubits);

}  // namespace qlathe::passes
