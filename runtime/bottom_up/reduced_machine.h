#pragma once

#include <vector>

#include "runtime/bottom_up/alternation.h"
#include "runtime/bottom_up/state_machine.h"

namespace qlathe::runtime::bottom_up {

/// Runs an Alternation in its two-dimensional subspaces. The first signal wire says whether the
/// state is outside the side's projector, spare wires hold the index of the singular value x, and a
/// query is the matrix [[x, s], [s, -x]] with s = sqrt(1 - x^2). Everything else runs gate by gate.
class ReducedMachine : public StateMachine {
 public:
  /// With a spectrum, the caller puts the index on index_wires(). With none, the function prepares
  /// its own system, which is decomposed at the first query.
  ReducedMachine(Context& context, ir::FunctionId function, Alternation shape,
                 const Spectrum* spectrum);

  const ir::Wires& index_wires() const { return index_; }
  /// A sequence may switch off its first or its last query alone. This wire is 1 where it did.
  Wire skipped_wire() const;
  bool skipped_first() const { return skipped_ == 0; }

 private:
  bool enters_directly() const override { return true; }
  double planned_operations() const override;
  ir::Value call(ir::FunctionId callee, ir::WireSpan wires,
                 std::span<const ir::Value> values) override;
  std::size_t step(Frame& frame, std::size_t position) override;
  void entered(Frame& frame) override;

  void require(bool holds, const char* fault) const;
  bool is_guarded(Wire wire) const;
  void adopt(const Spectrum& spectrum);
  void decompose_system();
  void query(ir::FunctionId callee, ir::WireSpan wires);
  void check_placement(ir::FunctionId reflection, ir::WireSpan wires) const;
  /// Applies a Repeat as a power. Returns false if it must be run turn by turn.
  bool raise_to_power(Frame& frame, std::size_t position);

  Alternation shape_;
  ir::Wires signal_;
  ir::Wires system_;
  ir::Wires index_;
  /// For each index; and the same after as many identities, for a query under a control.
  std::vector<numerics::Matrix2> turns_;
  std::vector<numerics::Matrix2> controlled_turns_;
  unsigned side_ = 0;
  std::uint64_t queries_ = 0;
  std::optional<std::uint64_t> skipped_;  ///< How many queries came before that one.
  bool finished_ = false;                 ///< No query may follow.
};

}  // namespace qlathe::runtime::bottom_up
