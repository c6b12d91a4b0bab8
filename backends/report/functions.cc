#include "backends/report/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "ir/adjoint.h"
#include "ir/counts.h"

namespace qlathe::backends::report {
namespace {

constexpr std::size_t kMostDrawnOperations = 400;
constexpr std::uint32_t kMostDrawnQubits = 256;

using Positions = std::map<ir::FunctionId, std::size_t>;

/// A call under a condition counts in full, and one in a While once.
std::map<ir::FunctionId, double> calls_made(const ir::Module& module, const ir::Body& body) {
  std::map<ir::FunctionId, double> calls;
  std::vector<double> runs{1};
  for (const ir::Op& op : body.ops) {
    if (op.code == ir::OpCode::Call) calls[body.call(op).callee] += runs.back();
    if (op.code == ir::OpCode::End) runs.pop_back();
    if (ir::opens_block(op.code)) runs.push_back(runs.back() * ir::turns_of(module, op));
  }
  return calls;
}

/// As [name, qubits], and then an angle, a loop's turns, or a callee's name.
Json drawn_operation(const ir::Module& module, const ir::Body& body, const ir::Op& op) {
  std::vector<std::uint32_t> qubits;
  body.for_each_qubit(op, [&](ir::Qubit qubit) { qubits.push_back(index(qubit)); });
  Json drawn = Json::array({ir::info(op.code).name, qubits});
  switch (op.code) {
    case ir::OpCode::Phase: drawn.push_back(fmt::format("{:.3g}", body.rotation(op).angle)); break;
    case ir::OpCode::Repeat: drawn.push_back(op.count()); break;
    case ir::OpCode::ForEach: drawn.push_back(module[op.table()].rows); break;
    case ir::OpCode::Call: drawn.push_back(module[body.call(op).callee].name); break;
    default: break;
  }
  return drawn;
}

/// Null if the function is too large, or there are too few bytes left.
Json drawing_of(const ir::Module& module, const ir::Function& function, std::size_t& bytes_left) {
  const ir::Body* body = function.body();
  if (body == nullptr || body->ops.size() > kMostDrawnOperations ||
      function.qubit_count() > kMostDrawnQubits) {
    return {};
  }
  Json drawing{{"registers", Json::array()}, {"operations", Json::array()}};
  for (const ir::Register& reg : function.registers) {
    if (reg.size > 0) drawing["registers"].push_back(Json::array({reg.name, reg.size}));
  }
  for (const ir::Op& op : body->ops) {
    if (op.code == ir::OpCode::Assign || op.code == ir::OpCode::GlobalPhase) continue;
    drawing["operations"].push_back(drawn_operation(module, *body, op));
  }
  const std::size_t bytes = drawing.dump(-1, ' ', false, Json::error_handler_t::replace).size();
  if (bytes > bytes_left) return {};
  bytes_left -= bytes;
  return drawing;
}

}  // namespace

Json function_list(ir::Module module, FunctionLimits limits) {
  ir::mirror_adjoints(module);
  const std::vector<ir::FunctionCounts> all = ir::count_gates(module).functions;
  std::vector<std::size_t> dearest(all.size());
  std::iota(dearest.begin(), dearest.end(), 0);
  std::ranges::stable_sort(dearest.begin() + 1, dearest.end(), std::greater(), [&](std::size_t i) {
    return all[i].calls.get_d() * all[i].per_call.t_worst.get_d();
  });
  dearest.resize(std::min(dearest.size(), limits.functions));

  std::vector<std::size_t> kept = dearest;
  std::ranges::sort(kept);
  Positions positions;
  for (const std::size_t i : kept) positions.emplace(all[i].function, positions.size());

  std::vector<Json> list(kept.size());
  for (const std::size_t i : dearest) {
    const ir::Function& function = module[all[i].function];
    Json& entry = list[positions.at(all[i].function)];
    entry = {{"name", function.name},
             {"t", all[i].per_call.t_worst.get_d()},
             {"calls", all[i].calls.get_d()},
             {"qubits", all[i].qubits},
             {"callees", Json::array()},
             {"drawing", drawing_of(module, function, limits.drawing_bytes)}};
    if (function.body() == nullptr) continue;
    for (const auto& [callee, times] : calls_made(module, *function.body())) {
      if (limits.calls == 0 || !positions.contains(callee)) continue;
      --limits.calls;
      entry["callees"].push_back(Json::array({positions.at(callee), times}));
    }
  }
  return list;
}

}  // namespace qlathe::backends::report
