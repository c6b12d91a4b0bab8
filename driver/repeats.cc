#include "driver/repeats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "driver/simulation_guard.h"
#include "numerics/linear_algebra.h"
#include "passes/encoding/gates.h"
#include "runtime/bottom_up/sampling.h"
#include "runtime/reference/readouts.h"
#include "support/error.h"

namespace qlathe::driver {
namespace {

/// These repeats, and those whose number is a power of four.
constexpr std::uint64_t kFirstRunInFull = 2;

bool is_run_in_full(std::uint64_t number) {
  return number <= kFirstRunInFull ||
         (std::has_single_bit(number) && std::countr_zero(number) % 2 == 0);
}

/// What the estimator queries.
ir::EncodingRef subject_of(const ir::EncodingRef& operand) {
  const auto* norm = std::get_if<ir::Norm>(&operand->form);
  return norm ? norm->operand : operand;
}

/// Absent unless the circuit calls it, and only in one of its two forms.
std::optional<ir::FunctionId> function_for(const ir::Module& module, const ir::EncodingRef& part) {
  const std::string& name = module.plan->of(part).name;
  const std::optional<ir::FunctionId> plain = module.find(name);
  const std::optional<ir::FunctionId> controlled = module.find(name + "_ctrl");
  if (plain.has_value() == controlled.has_value()) return std::nullopt;
  const std::vector<ir::FunctionId> called = ir::callees_first(module);
  const std::optional<ir::FunctionId> id = plain ? plain : controlled;
  return std::ranges::count(called, *id) > 0 ? id : std::nullopt;
}

/// The controlled form and the plain one share it.
std::optional<ir::TableId> table_for(const ir::Module& module, const ir::EncodingRef& part) {
  for (const char* suffix : {"", "_ctrl"}) {
    const std::optional<ir::FunctionId> id = module.find(module.plan->of(part).name + suffix);
    const ir::Body* body = id ? module[*id].body() : nullptr;
    if (!body) continue;
    const auto loop = std::ranges::find(body->ops, ir::OpCode::ForEach, &ir::Op::code);
    if (loop != body->ops.end()) return loop->table();
  }
  return std::nullopt;
}

}  // namespace

RepeatedReadout::RepeatedReadout(const ir::Module& first, const Settings& settings,
                                 runtime::bottom_up::Proofs& proofs) {
  std::optional<ir::Module> estimator;
  const ir::Module compiled =
      lower_repeat(first, settings, [&](std::string_view pass, const ir::Module& module) {
        if (pass == "estimation") estimator = module;
        refuse_early(settings)(pass, module);
      });
  if (!estimator || !find_subject(compiled, settings, proofs)) return;
  law_ = runtime::ReadoutLaw::of(*estimator, subject_of(ir::goal_operand(compiled.goal)));
}

bool RepeatedReadout::find_subject(const ir::Module& compiled, const Settings& settings,
                                   runtime::bottom_up::Proofs& proofs) {
  const ir::EncodingRef operand = ir::goal_operand(compiled.goal);
  const std::optional<ir::FunctionId> id = function_for(compiled, subject_of(operand));
  if (!id) return false;
  subject_ = *id;
  alpha_ = compiled.plan->of(subject_of(operand)).alpha;
  if (!compiled[*id].body()) return true;
  for (const ir::EncodingRef& part : tabled_parts(operand)) {
    const std::optional<ir::TableId> table = table_for(compiled, part);
    if (!table) return false;
    tables_.push_back({*table, compiled[*table].bits});
  }
  simulation_ = std::make_unique<runtime::BottomUp>(compiled, &proofs, state_memory(settings));
  return true;
}

ir::Complex RepeatedReadout::block_of(const ir::Estimate& repeat,
                                      std::optional<ir::Complex> reference) {
  if (!simulation_) {
    if (!reference) throw TooLarge("its matrix is too large to work out classically");
    return *reference / alpha_;
  }
  const ir::EncodingRef operand = simplified_operand(repeat);
  for (std::size_t i = 0; const ir::EncodingRef& part : tabled_parts(operand)) {
    const AngleTable& table = tables_.at(i++);
    simulation_->replace_table(table.id,
                               passes::angle_words(std::get<ir::Gates>(part->form), table.bits));
  }
  const ir::EncodingRef subject = subject_of(operand);
  const std::vector<runtime::BlockColumn> block =
      simulation_->block(std::array<std::uint64_t, 1>{0}, subject->output_qubits(), subject_);
  std::vector<ir::Complex> column;
  for (const runtime::BlockEntry& entry : block.front()) column.push_back(entry.value);
  if (subject != operand) return numerics::euclidean_norm(column);
  return column.empty() ? 0 : column.front();
}

std::optional<frontend::Reading> RepeatedReadout::draw(const ir::Estimate& repeat,
                                                       std::uint64_t seed) {
  if (!law_ || is_run_in_full(repeats_ + 1)) return std::nullopt;
  ++repeats_;
  drawn_ = true;
  const std::optional<ir::Complex> reference = runtime::reference_value(repeat);
  return frontend::Reading{runtime::reported_value(law_->sample(block_of(repeat, reference), seed)),
                           reference.value_or(std::numeric_limits<double>::quiet_NaN())};
}

bool RepeatedReadout::check(const ir::Estimate& repeat, const runtime::BottomUp& full,
                            std::span<const ir::Value> results) {
  ++repeats_;
  if (!law_ || law_->explains(block_of(repeat, runtime::reference_value(repeat)),
                              full.walk_outcomes(), results)) {
    return true;
  }
  law_.reset();
  return !drawn_;
}

}  // namespace qlathe::driver
