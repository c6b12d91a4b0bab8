#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <map>
#include <optional>

namespace qlathe::frontend::qir {

constexpr unsigned kMaxLoopDepth = 200;

/// The blocks and loops of one function.
struct FlowGraph {
  /// Turns the function's plain variables into SSA values, and makes each value that leaves a loop
  /// pass through a phi node. Throws InputError if a loop can be entered in two places, or is
  /// nested too deep.
  explicit FlowGraph(llvm::Function& function);

  /// Each block comes after all that lead to it, loops aside. Null, the return, is last.
  unsigned rank(const llvm::BasicBlock* block) const { return block ? ranks_.lookup(block) : ~0U; }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;

 private:
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> ranks_;
};

/// A loop whose only exit tests a counter, which serves for nothing else but to pick a row.
struct CountedLoop {
  const llvm::PHINode* counter = nullptr;
  std::uint64_t first = 0;
  std::uint64_t last = 0;   ///< The counter's value in the pass that leaves the loop.
  std::uint64_t turns = 0;  ///< The passes before that one.
  /// A constant array of rows of words, each row of which one pass loads.
  const llvm::GlobalVariable* table = nullptr;
  std::map<const llvm::Instruction*, unsigned> columns;  ///< Of each load.
};

/// `known` gives the value, on entry to the loop, of one of its phi nodes or of an invariant.
std::optional<CountedLoop> find_counted_loop(
    const llvm::Loop& loop,
    llvm::function_ref<std::optional<std::uint64_t>(const llvm::Value*)> known);

}  // namespace qlathe::frontend::qir
