#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "runtime/bottom_up/subspace.h"

namespace qlathe::runtime {

namespace bottom_up {
struct Context;
class Proofs;
}  // namespace bottom_up

/// For one state, unless the user sets a limit. It is fixed, so that every machine gives the same.
constexpr std::size_t kBottomUpMemory = SparseState::kDefaultMemoryLimit;

/// What one phase estimation measured, and how likely that was.
struct WalkOutcome {
  std::uint64_t word = 0;
  double probability = 0;
};

/// Simulates a compiled algorithm function by function, at any level of lowering. It takes the
/// roles, adjoints and shortcuts in the module as claims, and throws CheckFailure if one that it
/// needs is false. Throws TooLarge past its limits of time and memory.
class BottomUp {
 public:
  /// Claims that are among `proofs` are not checked again, and those that pass are added.
  explicit BottomUp(ir::Module module, bottom_up::Proofs* proofs = nullptr,
                    std::size_t memory_limit = kBottomUpMemory);
  ~BottomUp();

  /// One shot of a circuit that measures: the results of its entry. Later shots are far cheaper.
  std::vector<ir::Value> sample(std::uint64_t seed);
  /// Those of the last shot, in order.
  std::span<const WalkOutcome> walk_outcomes() const;
  /// Claims that were checked with the old words are taken to hold for the new.
  void replace_table(ir::TableId table, std::vector<std::uint64_t> words);

  /// Columns of the block of a function, or by default of the entry. Its Operand qubits hold each
  /// input, its controls are 1, and the rest enter as 0 and are projected on 0. So are the Operand
  /// qubits from `output_qubits` up.
  std::vector<BlockColumn> block(std::span<const std::uint64_t> inputs, unsigned output_qubits,
                                 std::optional<ir::FunctionId> function = std::nullopt);

  /// How far the last result may be from the truth because the catalyst was taken to be ideal: in
  /// total variation for sample(), and in operator norm for block().
  double catalyst_error() const { return catalyst_error_; }
  /// The functions that were checked on random inputs, for having too many to try.
  std::vector<std::string> sampled_functions() const;
  /// Lists a function, or by default the entry, among those.
  void note_sampled(std::optional<ir::FunctionId> function);

 private:
  ir::Module module_;
  std::unique_ptr<bottom_up::Context> context_;
  double catalyst_error_ = 0;
};

}  // namespace qlathe::runtime
