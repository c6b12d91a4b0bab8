#include "passes/clifford_t/flatten.h"

#include <algorithm>
#include <vector>

#include "passes/clifford_t/angles.h"
#include "passes/paste.h"

namespace qlathe::passes::clifford_t {
namespace {

bool is_small(const ir::Function& function) {
  constexpr std::size_t kMostOps = 32;
  const ir::Body* body = function.body();
  return body && body->ops.size() <= kMostOps && function.results.empty() &&
         function.qubit_count() == function.argument_qubits() &&
         std::ranges::all_of(body->ops,
                             [](const ir::Op& op) { return op.code <= ir::OpCode::GlobalPhase; });
}

}  // namespace

void flatten_small_calls(ir::Module& module) {
  std::vector<bool> small(module.function_count()), rotates(module.function_count());
  for (const ir::FunctionId id : ir::callees_first(module)) {
    const ir::Body* body = module[id].body();
    if (!body) continue;
    const auto calls_small = [&](const ir::Op& op) {
      return op.code == ir::OpCode::Call && small[index(body->call(op).callee)];
    };
    rotates[index(id)] = std::ranges::any_of(body->ops, [&](const ir::Op& op) {
      return calls_small(op) ? rotates[index(body->call(op).callee)] : needs_share(*body, op);
    });
    if (rotates[index(id)] && std::ranges::any_of(body->ops, calls_small)) {
      ir::Builder b(module, id);
      for (const ir::Op& op : body->ops) {
        if (calls_small(op)) {
          const ir::QubitSpan qubits = body->qubits(body->call(op));
          paste(b, module, body->call(op).callee, {qubits.begin(), qubits.end()});
        } else {
          b.append(op);
        }
      }
      b.finish();
    }
    small[index(id)] = is_small(module[id]);
  }
}

}  // namespace qlathe::passes::clifford_t
