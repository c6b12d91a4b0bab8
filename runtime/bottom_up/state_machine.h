#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/bottom_up/batch_machine.h"
#include "runtime/bottom_up/context.h"

namespace qlathe::runtime::bottom_up {

/// Runs a function on a superposition, with the catalyst factored out.
///
/// The caller names the wires that it will project on 0. Each is projected as soon as nothing more
/// can change it, which keeps the state small, and lets a QSVT sequence act as its block.
class StateMachine : public BatchMachine {
 public:
  StateMachine(Context& context, ir::FunctionId function);

  /// A state with these amplitudes, whose lanes the caller must make distinct.
  SparseState blank_state(std::vector<Complex> amplitudes) const;
  /// Returns the function's variables.
  std::vector<ir::Value> run(SparseState& state, ir::WireSpan projected,
                             std::span<const ir::Value> values = {});

 protected:
  void hadamard(Wire wire) override;
  void phase(std::optional<Wire> wire, double angle) override;
  bool measure(Wire wire) override;
  void reset(Wire wire) override;
  ir::Value call(ir::FunctionId callee, ir::WireSpan wires,
                 std::span<const ir::Value> values) override;
  std::size_t step(Frame& frame, std::size_t position) override;

  /// Whether run() goes through the function's body, whatever it claims.
  virtual bool enters_directly() const { return false; }
  /// The work of run(), as it is told to Step::advance.
  virtual double planned_operations() const { return analysis()[function()].operations; }
  Context& context() { return context_; }
  SparseState& state() { return *state_; }
  void use(SparseState& state);

 private:
  bool is_projected(Wire wire) const { return wire < projected_.size() && projected_[wire]; }
  bool is_zero(ir::WireSpan wires);
  void call_classical(ir::FunctionId callee, ir::WireSpan wires, std::span<const ir::Value> values);
  /// Whether the callee's block alone decides the result.
  bool needs_only_block(ir::FunctionId callee, ir::WireSpan wires, ir::QubitSpan projected);
  std::size_t step_call(Frame& frame, std::size_t position);
  bool later_calls_idle(const Frame& frame, std::size_t position, ir::QubitSpan signal);

  Context& context_;
  SparseState* state_ = nullptr;
  /// By wire: will be projected on 0 once the running function is done with it.
  std::vector<bool> projected_;
  bool in_classical_call_ = false;
  bool catalyst_is_literal_ = false;
};

}  // namespace qlathe::runtime::bottom_up
