#include "frontend/qir/flow_graph.h"

#include <fmt/core.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <vector>

#include "support/error.h"

namespace qlathe::frontend::qir {
namespace {

using llvm::dyn_cast;
using llvm::ICmpInst;

/// For how many of first, first + step, ... in a row `goes_on` holds against `bound`. None if the
/// counter would wrap first.
std::optional<std::uint64_t> count_turns(ICmpInst::Predicate goes_on, const llvm::APInt& first,
                                         const llvm::APInt& step, const llvm::APInt& bound) {
  if (!ICmpInst::compare(first, bound, goes_on)) return 0;
  const bool falls = step.isNegative();
  if (step.isZero() || goes_on == ICmpInst::ICMP_EQ) return std::nullopt;
  const llvm::APInt distance = falls ? first - bound : bound - first;
  if (goes_on == ICmpInst::ICMP_NE) {
    if (!distance.urem(step.abs()).isZero()) return std::nullopt;
    return distance.udiv(step.abs()).getZExtValue();
  }
  if (falls != (ICmpInst::isGT(goes_on) || ICmpInst::isGE(goes_on))) return std::nullopt;
  const llvm::APInt turns =
      (ICmpInst::isStrictPredicate(goes_on) ? distance - 1 : distance).udiv(step.abs()) + 1;
  if (ICmpInst::compare(first + turns * step, bound, goes_on)) return std::nullopt;
  return turns.getZExtValue();
}

/// Notes the loads of `table[counter][column]` through this address. False if it is anything else.
bool note_table_loads(const llvm::User* user, CountedLoop& counted) {
  const auto* address = dyn_cast<llvm::GetElementPtrInst>(user);
  if (!address || address->getNumIndices() != 3) return false;
  const auto* table = dyn_cast<llvm::GlobalVariable>(address->getPointerOperand());
  const auto* offset = dyn_cast<llvm::ConstantInt>(address->getOperand(1));
  const auto* column = dyn_cast<llvm::ConstantInt>(address->getOperand(3));
  if (!table || !table->hasInitializer() || !offset || !offset->isZero() || !column) return false;
  const llvm::Type* rows = table->getValueType();
  if (rows != address->getSourceElementType() || !rows->isArrayTy() ||
      !rows->getArrayElementType()->isArrayTy() ||
      !address->getResultElementType()->isIntegerTy(64) ||
      column->uge(rows->getArrayElementType()->getArrayNumElements()) ||
      rows->getArrayNumElements() != counted.turns || (counted.table && counted.table != table)) {
    return false;
  }
  counted.table = table;
  return llvm::all_of(address->users(), [&](const llvm::User* reader) {
    const auto* load = dyn_cast<llvm::LoadInst>(reader);
    if (!load || !load->getType()->isIntegerTy(64)) return false;
    counted.columns[load] = column->getZExtValue();
    return true;
  });
}

}  // namespace

FlowGraph::FlowGraph(llvm::Function& function) : dominators(function), loops(dominators) {
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    ranks_.try_emplace(block, ranks_.size());
    for (const llvm::BasicBlock* next : llvm::successors(block)) {
      if (!ranks_.contains(next) || dominators.dominates(next, block)) continue;
      throw InputError(
          fmt::format("a loop of '{}' can be entered in two places", function.getName().str()),
          "give each loop one head, as LLVM's fix-irreducible pass does");
    }
  }
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopDepth() <= kMaxLoopDepth) continue;
    throw InputError(fmt::format("loops nest more than {} deep", kMaxLoopDepth), "use fewer loops");
  }
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && llvm::isAllocaPromotable(variable)) variables.push_back(variable);
  }
  llvm::PromoteMemToReg(variables, dominators);
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

std::optional<CountedLoop> find_counted_loop(
    const llvm::Loop& loop,
    llvm::function_ref<std::optional<std::uint64_t>(const llvm::Value*)> known) {
  const llvm::BasicBlock* latch = loop.getLoopLatch();
  const llvm::BasicBlock* exiting = loop.getExitingBlock();
  if (!latch || (exiting != latch && exiting != loop.getHeader())) return std::nullopt;
  const auto* branch = dyn_cast<llvm::BranchInst>(exiting->getTerminator());
  const auto* test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test || !test->hasOneUse() || !loop.isLoopInvariant(test->getOperand(1)))
    return std::nullopt;

  const llvm::Value* tested = test->getOperand(0);
  const auto* stepped = dyn_cast<llvm::BinaryOperator>(tested);
  const auto* counter = dyn_cast<llvm::PHINode>(stepped ? stepped->getOperand(0) : tested);
  if (!counter || counter->getParent() != loop.getHeader()) return std::nullopt;
  const auto* next = dyn_cast<llvm::BinaryOperator>(counter->getIncomingValueForBlock(latch));
  if (!next || next->getOperand(0) != counter || (stepped && stepped != next)) return std::nullopt;
  const bool subtracts = next->getOpcode() == llvm::Instruction::Sub;
  const auto* stride = dyn_cast<llvm::ConstantInt>(next->getOperand(1));
  if (!stride || (!subtracts && next->getOpcode() != llvm::Instruction::Add)) return std::nullopt;
  const std::optional<std::uint64_t> first = known(counter);
  const std::optional<std::uint64_t> bound = known(test->getOperand(1));
  if (!first || !bound) return std::nullopt;

  const llvm::APInt step = subtracts ? -stride->getValue() : stride->getValue();
  const llvm::APInt start(step.getBitWidth(), *first);
  const std::optional<std::uint64_t> turns = count_turns(
      loop.contains(branch->getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate(),
      stepped ? start + step : start, step, llvm::APInt(step.getBitWidth(), *bound));
  if (!turns) return std::nullopt;
  CountedLoop counted{counter, *first, (start + step * *turns).getZExtValue(), *turns};
  const auto only_counts = [&](const llvm::User* user) {
    return user == test || user == next || user == counter ||
           !loop.contains(llvm::cast<llvm::Instruction>(user));
  };
  const bool visits_all_rows = exiting != latch && ((step.isOne() && counted.first == 0) ||
                                                    (step.isAllOnes() && *first == *turns - 1));
  for (const llvm::User* user : counter->users()) {
    if (!only_counts(user) && !(visits_all_rows && note_table_loads(user, counted))) {
      return std::nullopt;
    }
  }
  if (!llvm::all_of(next->users(), only_counts)) return std::nullopt;
  return counted;
}

}  // namespace qlathe::frontend::qir
