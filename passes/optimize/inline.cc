#include "passes/optimize/inline.h"

#include <algorithm>
#include <vector>

#include "ir/adjoint.h"
#include "ir/builder.h"
#include "ir/verifier.h"
#include "passes/paste.h"

namespace qlathe::passes::optimize {
namespace {

constexpr std::uint64_t kFreeOperations = std::uint64_t{1} << 20;
constexpr std::uint64_t kMostGrowth = 8;

struct InlinePlan {
  std::vector<bool> inlined;  ///< By function.
  std::uint64_t size = 0;     ///< Of the functions that remain.
};

/// Inlines each function that has no classical part, and comes to at most `limit` operations.
InlinePlan plan_inlining(const ir::Module& module, const std::vector<ir::FunctionId>& order,
                         std::uint64_t limit) {
  InlinePlan plan{std::vector<bool>(module.function_count())};
  std::vector<std::uint64_t> sizes(module.function_count());
  for (const ir::FunctionId id : order) {
    const ir::Body* body = module[id].body();
    if (!body) continue;
    std::uint64_t& size = sizes[index(id)];
    bool plain = module[id].variables.empty() && body->expressions.empty() && id != module.entry;
    for (const ir::Op& op : body->ops) {
      const std::uint32_t callee = op.code == ir::OpCode::Call ? index(body->call(op).callee) : 0;
      const bool expands = op.code == ir::OpCode::Call && plan.inlined[callee];
      size += 1 + (expands ? sizes[callee] : 0);
      plain = plain && (expands || op.code != ir::OpCode::Call);
    }
    plan.inlined[index(id)] = plain && size < limit;
    if (!plan.inlined[index(id)]) plan.size += size;
  }
  return plan;
}

}  // namespace

std::optional<ir::Module> with_calls_inlined(const ir::Module& module) {
  if (module.function_count() < 2) return std::nullopt;
  ir::Module source = module;
  ir::mirror_adjoints(source);
  const std::vector<ir::FunctionId> order = ir::callees_first(source);
  const std::uint64_t budget =
      std::max(kFreeOperations, kMostGrowth * plan_inlining(source, order, 0).size);
  InlinePlan plan = plan_inlining(source, order, budget);
  for (std::uint64_t limit = budget / 4; plan.size > budget; limit /= 4) {
    plan = plan_inlining(source, order, limit);
  }
  if (std::ranges::count(plan.inlined, true) == 0) return std::nullopt;

  ir::Module result = module;
  for (const ir::FunctionId id : order) {
    const ir::Body* body =
        id < ir::FunctionId{module.function_count()} ? module[id].body() : nullptr;
    if (!body || plan.inlined[index(id)]) continue;
    ir::Builder builder(result, id);
    for (const ir::Op& op : body->ops) {
      if (op.code == ir::OpCode::Call && plan.inlined[index(body->call(op).callee)]) {
        const ir::QubitSpan qubits = body->qubits(body->call(op));
        paste(builder, source, body->call(op).callee, {qubits.begin(), qubits.end()});
      } else {
        builder.append(op);
      }
    }
    builder.finish();
  }
  if (ir::find_violation(result)) return std::nullopt;  // Blocks nest too deeply.
  return result;
}

}  // namespace qlathe::passes::optimize
