#include "runtime/bottom_up/simulation.h"

#include <fmt/core.h>

#include "ir/adjoint.h"
#include "ir/figures.h"
#include "runtime/bottom_up/block.h"
#include "runtime/bottom_up/state_machine.h"

namespace qlathe::runtime {
namespace {

constexpr double kUsualFailure = 0.05;

}  // namespace

BottomUp::BottomUp(ir::Module module, bottom_up::Proofs* proofs, std::size_t memory_limit)
    : module_(std::move(module)) {
  if (!module_.entry) {
    throw InputError("there is no circuit to simulate yet", "run the pass 'estimation' first");
  }
  ir::mirror_adjoints(module_);
  context_ = std::make_unique<bottom_up::Context>(module_, proofs);
  context_->memory_limit = memory_limit;
}

BottomUp::~BottomUp() = default;

std::vector<ir::Value> BottomUp::sample(std::uint64_t seed) {
  context_->random.seed(seed);
  context_->walks.clear();
  context_->seconds = 0;
  bottom_up::StateMachine machine(*context_, *module_.entry);
  SparseState state = machine.blank_state({1});
  const std::vector<ir::Value> variables = machine.run(state, {});
  catalyst_error_ = context_->catalyst.prepared().stray;
  // The shot is drawn with an ideal gradient, so it stands for the circuit only if that is near.
  const std::map<std::string, double> figures = ir::figures_of(module_);
  const double allowed =
      figures.contains("confidence") ? 1 - figures.at("confidence") : kUsualFailure;
  if (!(catalyst_error_ <= allowed)) {
    throw CheckFailure(fmt::format("the phase gradient is off by {:.3g}", catalyst_error_),
                       "if qlathe wrote this circuit and nobody changed it, please report this");
  }
  std::vector<ir::Value> results;
  for (const ir::Variable result : module_[*module_.entry].results) {
    results.push_back(variables[index(result)]);
  }
  return results;
}

std::span<const WalkOutcome> BottomUp::walk_outcomes() const { return context_->walks; }

void BottomUp::replace_table(ir::TableId table, std::vector<std::uint64_t> words) {
  module_.tables[index(table)].words =
      std::make_shared<const std::vector<std::uint64_t>>(std::move(words));
  context_->proofs.detach();
  context_->spectra.clear();
  context_->sequences.clear();
}

std::vector<BlockColumn> BottomUp::block(std::span<const std::uint64_t> inputs,
                                         unsigned output_qubits,
                                         std::optional<ir::FunctionId> function) {
  const ir::FunctionId id = function.value_or(*module_.entry);
  context_->seconds = 0;
  std::vector<BlockColumn> columns =
      bottom_up::block_columns(*context_, id, inputs, ~low_mask(output_qubits));
  context_->promises.check_registers(id);
  catalyst_error_ = 0;
  if (id != module_.entry) return columns;

  const bottom_up::GradientFit before = context_->catalyst.prepared();
  const bottom_up::GradientFit after = context_->catalyst.undone();
  catalyst_error_ = before.stray * after.stray;
  for (BlockColumn& column : columns) {
    for (BlockEntry& entry : column) entry.value *= before.overlap * std::conj(after.overlap);
  }
  return columns;
}

void BottomUp::note_sampled(std::optional<ir::FunctionId> function) {
  context_->promises.note_sampled(function.value_or(*module_.entry));
}

std::vector<std::string> BottomUp::sampled_functions() const {
  return {context_->promises.sampled().begin(), context_->promises.sampled().end()};
}

}  // namespace qlathe::runtime
