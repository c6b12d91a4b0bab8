#include "passes/paste.h"

#include <optional>
#include <utility>

namespace qlathe::passes {

void paste(ir::Builder& builder, const ir::Module& source, ir::FunctionId id, ir::Qubits qubits) {
  const ir::Builder::Scope scope(builder);
  while (qubits.size() < source[id].qubit_count()) qubits.push_back(builder.scratch());
  const ir::Body& body = *source[id].body();
  for (ir::Op op : body.ops) {
    if (op.code == ir::OpCode::Call) {
      ir::Qubits passed;
      body.for_each_qubit(op, [&](ir::Qubit qubit) { passed.push_back(qubits[index(qubit)]); });
      paste(builder, source, body.call(op).callee, std::move(passed));
    } else if (op.code == ir::OpCode::Phase) {
      builder.phase(qubits[op.fields[0]], body.rotation(op).angle, body.rotation(op).error);
    } else if (op.code == ir::OpCode::GlobalPhase) {
      builder.phase(std::nullopt, body.rotation(op).angle);
    } else {
      for (unsigned i = 0; i < info(op.code).qubits; ++i) {
        op.fields[i] = index(qubits[op.fields[i]]);
      }
      builder.append(op);
    }
  }
}

}  // namespace qlathe::passes
