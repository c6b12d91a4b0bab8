#include <llvm/IR/Constants.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <bit>

#include "frontend/qir/annotations.h"
#include "frontend/qir/arithmetic.h"
#include "frontend/qir/translator.h"

namespace qlathe::frontend::qir {
namespace {

/// A shorter loop is unrolled, so that gates can cancel across its passes.
constexpr std::uint64_t kShortestRepeat = 16;
/// A loop with a bound, which a measurement may also end, is unrolled if that takes no more steps
/// than this, or if its passes need constants.
constexpr std::uint64_t kMaxGuardedSteps = 20'000;

ir::Op repeat_opener(std::uint64_t count) {
  return {ir::OpCode::Repeat,
          false,
          {static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(count >> 32), 0}};
}

std::size_t position_of(const llvm::PHINode& phi) {
  return std::distance(phi.getParent()->begin(), phi.getIterator());
}

/// The start of the pass that leaves a counted loop.
Arrival last_pass(Arrival head, const CountedLoop& counted) {
  head.values[position_of(*counted.counter)].constant.word = counted.last;
  return head;
}

/// Assigns all at once, as phi nodes do.
void hand_over(Emitter& out, Code* code, std::vector<std::pair<Value, Value>> moves) {
  const Emitter::Into into(out, code);
  std::set<ir::Variable> written;
  for (auto& [target, source] : moves) {
    if (source.variable && written.contains(*source.variable)) source = out.saved(source);
    written.insert(*target.variable);
  }
  for (const auto& [target, source] : moves) out.assign(code, target, source);
}

}  // namespace

Translator::Pending Translator::run_loop(const Arrival& entry, const llvm::Loop& loop) {
  program_.current = entry.block->getTerminator();
  const llvm::SaveAndRestore depth(program_.call_depth, program_.call_depth + 1);
  if (loop.hasNoExitBlocks()) {
    throw InputError("this loop never ends", "add a branch that leaves it");
  }
  const std::optional<CountedLoop> counted =
      find_counted_loop(loop, [&](const llvm::Value* operand) -> std::optional<std::uint64_t> {
        const Value value = loop.isLoopInvariant(operand)
                                ? value_of(operand)
                                : entry.values[position_of(*llvm::cast<llvm::PHINode>(operand))];
        return value.is_constant() ? std::optional(value.constant.word) : std::nullopt;
      });
  std::optional<Pending> exits;
  if (program_.annotated) {
    if (counted && counted->turns > 0) return keep_counted(entry, loop, *counted);
  } else {
    if (counted) exits = repeat(entry, loop, *counted);
    if (!exits) exits = unroll(entry, loop, kMaxGuardedSteps);
  }
  try {
    if (!exits) exits = keep_plain_while(entry, loop);
    if (!exits) exits = keep_any_loop(entry, loop);
  } catch (const NeedsConstant&) {
    const llvm::Instruction* culprit = program_.current;
    exits = unroll(entry, loop, program_.steps_left());
    program_.current = culprit;
    if (!exits) throw;
  }
  return std::move(*exits);
}

/// None if measurements alone decide when the loop ends, or if the passes that a measurement may
/// skip take too many steps.
std::optional<Translator::Pending> Translator::unroll(const Arrival& entry, const llvm::Loop& loop,
                                                      std::uint64_t max_guarded_steps) {
  const unsigned head = frame_->graph.rank(entry.block);
  Code* passes = out_.new_code();
  Pending pending{{head, {entry}}};
  for (std::uint64_t guarded_steps = 0; pending.contains(head);) {
    const Emitter::Into into(out_, passes);
    const std::uint64_t tests = frame_->constant_exit_tests[&loop];
    const std::uint64_t steps = program_.steps_left();
    advance(pending, head, [&](Arrival start) { return run_region(std::move(start), &loop); });
    if (pending.size() == 1 || !pending.contains(head)) continue;
    guarded_steps += steps - program_.steps_left();
    if (frame_->constant_exit_tests[&loop] == tests || guarded_steps > max_guarded_steps) {
      return std::nullopt;
    }
  }
  out_.place(passes);
  return pending;
}

/// None unless every pass is the same.
std::optional<Translator::Pending> Translator::repeat(const Arrival& entry, const llvm::Loop& loop,
                                                      const CountedLoop& counted) {
  if (counted.turns < kShortestRepeat || counted.table || entry.values.size() > 1) {
    return std::nullopt;
  }
  Code* pass = out_.new_code();
  {
    const Emitter::Into into(out_, pass);
    const llvm::SaveAndRestore depth(loop_depth_, loop_depth_ + 1);
    const Pending ends = run_region(entry, &loop);
    if (ends.size() != 1 || ends.begin()->second.front().state != entry.state) return std::nullopt;
  }
  out_.block(repeat_opener(counted.turns), pass);
  return run_region(last_pass(entry, counted), &loop);
}

Translator::LoopBody Translator::write_loop_body(const Arrival& entry, const llvm::PHINode* counter,
                                                 Step pass) {
  const llvm::SaveAndRestore depth(loop_depth_, loop_depth_ + 1);
  const unsigned rank = frame_->graph.rank(entry.block);
  // Which cells a pass changes shows only by writing one, so this tries until no more turn up.
  std::map<std::uint64_t, Cell> changing;
  for (;;) {
    Code* setup = out_.new_code();
    LoopBody body{out_.new_code(), entry};
    const auto carry = [&](Value& value, ir::Type type) {
      const Value first = std::exchange(value, out_.variable("carried", type));
      out_.assign(setup, value, first);
    };
    auto value = body.head.values.begin();
    for (const llvm::PHINode& phi : entry.block->phis()) {
      if (&phi != counter) carry(*value, type_of(phi.getType()));
      ++value;
    }
    for (const auto& [address, model] : changing) {
      const Cell zero{{model.value.type}, model.bits};
      Cell& cell = body.head.state.edit().memory.try_emplace(address, zero).first->second;
      if (cell.bits != model.bits || cell.value.type != model.value.type) {
        throw InputError("a loop stores different types at one address",
                         "use one type for each variable");
      }
      carry(cell.value, model.value.type);
    }
    const std::uint64_t first_local = program_.next_address;
    {
      const Emitter::Into into(out_, body.code);
      body.ends = pass(body.head);
    }
    const auto returning = body.ends.find(rank);
    const std::span<const Arrival> again =
        returning == body.ends.end() ? std::span<const Arrival>() : returning->second;
    const std::size_t known = changing.size();
    for (const Arrival& end : again) {
      if (end.state->records.size() != entry.state->records.size()) {
        throw NeedsConstant("a loop that a measurement ends records output",
                            "record the outputs after the loop");
      }
      const auto& before = body.head.state->memory;
      for (const auto& [address, cell] : end.state->memory) {
        if (address >= first_local) break;
        if (!before.contains(address) || before.at(address) != cell)
          changing.emplace(address, cell);
      }
    }
    if (changing.size() > known) continue;
    for (const Arrival& end : again) {
      std::vector<std::pair<Value, Value>> moves;
      for (std::size_t i = 0; i < end.values.size(); ++i) {
        if (body.head.values[i].variable) moves.emplace_back(body.head.values[i], end.values[i]);
      }
      for (const auto& [address, model] : changing) {
        moves.emplace_back(body.head.state->memory.at(address).value,
                           end.state->memory.at(address).value);
      }
      hand_over(out_, end.tail, std::move(moves));
    }
    out_.place(setup);
    return body;
  }
}

ir::TableId Translator::table_of(const llvm::GlobalVariable& global) {
  if (const auto known = program_.tables.find(&global); known != program_.tables.end()) {
    return known->second;
  }
  const std::uint64_t rows = global.getValueType()->getArrayNumElements();
  const std::uint64_t columns = global.getValueType()->getArrayElementType()->getArrayNumElements();
  // Only a table of zeros takes no room in the file.
  if (global.getInitializer()->getNumOperands() == 0) program_.spend(rows);
  std::vector<std::uint64_t> words;
  std::uint64_t bits_in_use = 1;
  for (unsigned row = 0; row < rows; ++row) {
    const llvm::Constant* entries = global.getInitializer()->getAggregateElement(row);
    if (!llvm::isa<llvm::ConstantDataArray>(entries)) program_.spend(columns - 1);
    for (unsigned column = 0; column < columns; ++column) {
      words.push_back(value_of(entries->getAggregateElement(column)).constant.word);
      bits_in_use |= words.back();
    }
  }
  return program_.tables[&global] = program_.module.add(
             ir::Table{static_cast<unsigned>(std::bit_width(bits_in_use)), rows,
                       static_cast<unsigned>(columns),
                       std::make_shared<const std::vector<std::uint64_t>>(std::move(words))});
}

Translator::Pending Translator::keep_counted(const Arrival& entry, const llvm::Loop& loop,
                                             const CountedLoop& counted) {
  ir::Op opener = repeat_opener(counted.turns);
  if (counted.table) {
    const ir::TableId table = table_of(*counted.table);
    std::vector<Value> row(program_.module[table].columns);
    std::ranges::generate(row, [&] { return out_.variable("entry", ir::Type::Word); });
    for (const auto& [load, column] : counted.columns) frame_->table_entries[load] = row[column];
    opener = {ir::OpCode::ForEach, counted.first != 0, {0, index(*row[0].variable), index(table)}};
  }
  const LoopBody body = write_loop_body(
      entry, counted.counter, [&](Arrival head) { return run_region(std::move(head), &loop); });
  out_.block(opener, body.code);
  return run_region(last_pass(body.head, counted), &loop);
}

/// None unless the loop's head does nothing but work out one expression, which is its only exit.
std::optional<Translator::Pending> Translator::keep_plain_while(const Arrival& entry,
                                                                const llvm::Loop& loop) {
  const llvm::BasicBlock* head = entry.block;
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(head->getTerminator());
  if (!branch || loop.getExitingBlock() != head) return std::nullopt;
  const unsigned stays = loop.contains(branch->getSuccessor(0)) ? 0 : 1;
  if (!nests(branch->getSuccessor(stays), &loop) ||
      llvm::any_of(*head, [&](const llvm::Instruction& instruction) {
        return !llvm::isa<llvm::PHINode>(instruction) && instruction.isUsedOutsideOfBlock(head);
      })) {
    return std::nullopt;
  }
  std::optional<Value> condition;
  Code* whole = out_.new_code();
  Pending exits;
  {
    const Emitter::Into into(out_, whole);
    const LoopBody body = write_loop_body(entry, nullptr, [&](const Arrival& start) -> Pending {
      state_ = start.state;
      run_instructions(start, true);
      condition.reset();
      if (!out_.here()->empty() || state_ != start.state) return {};
      condition = value_of(branch->getCondition());
      if (stays == 1) condition = out_.is_zero(*condition);
      return run_arm(head, branch->getSuccessor(stays), &loop, start.state, out_.here());
    });
    if (!condition) return std::nullopt;
    out_.block(ir::OpCode::While, *condition, body.code);
    state_ = body.head.state;
    exits = jump(head, branch->getSuccessor(1 - stays));
  }
  out_.place(whole);
  return exits;
}

Translator::Pending Translator::keep_any_loop(const Arrival& entry, const llvm::Loop& loop) {
  const llvm::SaveAndRestore depth(branch_depth_, branch_depth_ + 1);
  const unsigned head = frame_->graph.rank(entry.block);
  LoopBody body = write_loop_body(
      entry, nullptr, [&](Arrival start) { return run_region(std::move(start), &loop); });
  label_all(body.ends);
  out_.assign(out_.here(), label(), word(head));
  out_.block(ir::OpCode::While, out_.compute(ir::ExprKind::Equal, label(), word(head)), body.code);
  body.ends.erase(head);
  return std::move(body.ends);
}

}  // namespace qlathe::frontend::qir
