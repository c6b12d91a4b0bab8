#include <fmt/core.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <iterator>

#include "frontend/qir/translator.h"
#include "support/error.h"

// A branch on a measurement becomes an If for each arm, which holds the blocks that only that arm
// leads to. Any other block waits until all its predecessors have run. If every path is then
// waiting for it, it simply follows; if not, it runs under a test of the variable `label`.

namespace qlathe::frontend::qir {
namespace {

using llvm::BasicBlock;

/// Deeper branches are laid out one after another, so that the IR's limit on nesting is not met.
constexpr unsigned kMaxNestedBranches = 24;
constexpr unsigned kMaxAnnotatedBranches = 64;
constexpr std::uint64_t kStepsPerBranch = 8;

template <class Pending>
void absorb(Pending& into, Pending from) {
  for (auto& [rank, arrivals] : from) std::ranges::move(arrivals, std::back_inserter(into[rank]));
}

}  // namespace

Arrival Translator::run_function(const llvm::Function& function, std::span<const Value> arguments) {
  const llvm::SaveAndRestore depth(program_.call_depth, program_.call_depth + 1);
  if (program_.call_depth > kMaxInlineDepth) {
    throw InputError(fmt::format("calls and loops nest more than {} deep", kMaxInlineDepth),
                     "write the recursion as a loop");
  }
  const llvm::Instruction* site = program_.current;
  program_.current = function.getEntryBlock().getTerminator();
  Frame frame(program_.graph(function));
  const llvm::SaveAndRestore callers(frame_, &frame);
  for (const llvm::Argument& parameter : function.args()) {
    frame.values[&parameter] = arguments[parameter.getArgNo()];
  }
  const std::uint64_t first_local = program_.next_address;
  Pending pending = run_region({&function.getEntryBlock(), {}, std::move(state_)}, nullptr);
  if (pending.empty()) {
    throw InputError(fmt::format("'{}' never returns", function.getName().str()),
                     "end it with ret, and give each loop an exit that can be taken");
  }
  std::vector<Arrival>& returns = pending.begin()->second;
  for (Arrival& arrival : returns) {
    if (arrival.state->memory.lower_bound(first_local) == arrival.state->memory.end()) continue;
    auto& memory = arrival.state.edit().memory;
    memory.erase(memory.lower_bound(first_local), memory.end());
  }
  Arrival returned = merge(out_, std::move(returns));
  program_.current = site;
  return returned;
}

Translator::Pending Translator::run_region(Arrival start, const llvm::Loop* loop) {
  const BasicBlock* head = start.block;
  const auto is_inside = [&](const Pending::value_type& waiting) {
    const BasicBlock* block = waiting.second.front().block;
    return block && (!loop || loop->contains(block)) &&
           frame_->graph.dominators.properlyDominates(head, block);
  };
  const auto step = [&](Arrival arrival) {
    const llvm::Loop* inner = frame_->graph.loops.getLoopFor(arrival.block);
    return inner == loop ? run_block(std::move(arrival), loop) : run_loop(arrival, *inner);
  };
  Pending pending = run_block(std::move(start), loop);
  for (;;) {
    const auto next = std::ranges::find_if(pending, is_inside);
    if (next == pending.end()) return pending;
    advance(pending, next->first, step);
  }
}

void Translator::advance(Pending& pending, unsigned rank, Step step) {
  if (pending.size() > 1) label_all(pending);
  Arrival arrival = merge(out_, std::move(pending.extract(rank).mapped()));
  if (pending.empty()) {
    pending = step(std::move(arrival));
    return;
  }
  program_.spend(kStepsPerBranch);
  Code* guarded = out_.new_code();
  out_.block(ir::OpCode::If, out_.compute(ir::ExprKind::Equal, label(), word(rank)), guarded);
  const Emitter::Into into(out_, guarded);
  const llvm::SaveAndRestore depth(branch_depth_, branch_depth_ + 1);
  absorb(pending, step(std::move(arrival)));
}

const Value& Translator::label() {
  if (!label_) label_ = out_.variable("label", ir::Type::Word);
  return *label_;
}

void Translator::label_all(Pending& pending) {
  for (auto& [rank, arrivals] : pending) {
    for (Arrival& arrival : arrivals) {
      if (!std::exchange(arrival.labelled, true)) out_.assign(arrival.tail, label(), word(rank));
    }
  }
}

Translator::Pending Translator::run_block(Arrival arrival, const llvm::Loop* loop) {
  state_ = std::move(arrival.state);
  run_instructions(arrival);
  const llvm::Instruction* last = arrival.block->getTerminator();
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(last)) return run_branch(*branch, loop);
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(last)) return run_switch(*choice, loop);
  if (llvm::isa<llvm::ReturnInst>(last)) return jump(arrival.block, nullptr);
  if (llvm::isa<llvm::UnreachableInst>(last)) return {};
  throw InputError(fmt::format("the instruction '{}' is not supported", last->getOpcodeName()),
                   "compile the program for QIR's base or adaptive profile");
}

Translator::Pending Translator::jump(const BasicBlock* from, const BasicBlock* to) {
  std::vector<Value> values;
  if (to) {
    for (const llvm::PHINode& phi : to->phis()) {
      values.push_back(value_of(phi.getIncomingValueForBlock(from)));
    }
  } else {
    values = values_of(from->getTerminator()->operands());
  }
  Pending pending;
  pending[frame_->graph.rank(to)].push_back(
      {to, std::move(values), std::move(state_), out_.here()});
  return pending;
}

bool Translator::nests(const BasicBlock* block, const llvm::Loop* loop) const {
  return block->getSinglePredecessor() && (!loop || loop->contains(block)) &&
         branch_depth_ < (program_.annotated ? kMaxAnnotatedBranches : kMaxNestedBranches);
}

Translator::Pending Translator::run_arm(const BasicBlock* from, const BasicBlock* to,
                                        const llvm::Loop* loop, State state, Code* code) {
  program_.spend(kStepsPerBranch);
  const Emitter::Into into(out_, code);
  state_ = std::move(state);
  Pending pending = jump(from, to);
  if (!nests(to, loop)) return pending;
  const llvm::SaveAndRestore depth(branch_depth_, branch_depth_ + 1);
  return run_region(std::move(pending.begin()->second.front()), loop);
}

Translator::Pending Translator::run_branch(const llvm::BranchInst& branch, const llvm::Loop* loop) {
  const BasicBlock* from = branch.getParent();
  if (branch.isUnconditional()) return jump(from, branch.getSuccessor(0));
  const Value condition = value_of(branch.getCondition());
  const bool is_kept = program_.annotated && llvm::isa<llvm::Constant>(branch.getCondition());
  if (condition.is_constant() && !is_kept) {
    if (loop && loop->isLoopExiting(from)) ++frame_->constant_exit_tests[loop];
    return jump(from, branch.getSuccessor(condition.constant.word != 0 ? 0 : 1));
  }
  Code* early = out_.new_code();
  const std::array arms{out_.new_code(), out_.new_code()};
  out_.place(early);
  out_.branch(condition, arms[0], arms[1]);
  const State state = std::move(state_);
  const unsigned skipping = nests(branch.getSuccessor(1), loop) ? 0 : 1;
  Pending pending;
  for (unsigned i = 0; i < 2; ++i) {
    Pending ends = run_arm(from, branch.getSuccessor(i), loop, state, arms[i]);
    if (i == skipping && !nests(branch.getSuccessor(i), loop)) {
      ends.begin()->second.front().early = early;
    }
    absorb(pending, std::move(ends));
  }
  return pending;
}

Translator::Pending Translator::run_switch(const llvm::SwitchInst& choice, const llvm::Loop* loop) {
  const BasicBlock* from = choice.getParent();
  const Value tested = out_.saved(value_of(choice.getCondition()));
  if (tested.is_constant()) {
    if (loop && loop->isLoopExiting(from)) ++frame_->constant_exit_tests[loop];
    for (const auto& option : choice.cases()) {
      if (value_of(option.getCaseValue()) == tested) return jump(from, option.getCaseSuccessor());
    }
    return jump(from, choice.getDefaultDest());
  }
  const Value matched = out_.variable("matched", ir::Type::Word);
  out_.assign(out_.here(), matched, word(0));
  const State state = std::move(state_);
  Pending pending;
  for (const auto& option : choice.cases()) {
    Code* arm = out_.new_code();
    out_.block(ir::OpCode::If,
               out_.compute(ir::ExprKind::Equal, tested, value_of(option.getCaseValue())), arm);
    out_.assign(arm, matched, word(1));
    absorb(pending, run_arm(from, option.getCaseSuccessor(), loop, state, arm));
  }
  Code* otherwise = out_.new_code();
  out_.block(ir::OpCode::If, out_.is_zero(matched), otherwise);
  absorb(pending, run_arm(from, choice.getDefaultDest(), loop, state, otherwise));
  return pending;
}

}  // namespace qlathe::frontend::qir
