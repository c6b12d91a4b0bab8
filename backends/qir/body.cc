#include "backends/qir/body.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "backends/flat/limits.h"
#include "backends/qir/arithmetic.h"

namespace qlathe::backends::qir {
namespace {

using ir::OpCode;

/// One IR function as it runs inside an LLVM function; unrolling puts many in one.
struct Frame {
  Frame(Program& program, const ir::Function& function, std::vector<std::uint32_t> passed,
        std::uint32_t stack)
      : function(function), body(*function.body()), wires(std::move(passed)), first_free(stack) {
    for (std::size_t i = function.qubit_count() - wires.size(); i > 0; --i) {
      wires.push_back(first_free++);
    }
    for (const ir::VariableInfo& variable : function.variables) {
      variables.push_back(llvm::Constant::getNullValue(llvm_type(program.context, variable.type)));
    }
  }

  llvm::Value* result() const {
    return function.results.empty() ? nullptr : variables[index(function.results.front())];
  }

  /// The variables that the block at `opener` writes, in order.
  std::vector<std::uint32_t> written_in(std::size_t opener) const {
    std::vector<std::uint32_t> written;
    for (const ir::Op& op : std::span(body.ops).subspan(opener, body.block_end(opener) - opener)) {
      if (op.code == OpCode::Measure || op.code == OpCode::Assign) {
        written.push_back(index(op.variable()));
      } else if (op.code == OpCode::Call && body.call(op).result) {
        written.push_back(index(*body.call(op).result));
      }
    }
    std::ranges::sort(written);
    written.erase(std::ranges::unique(written).begin(), written.end());
    return written;
  }

  const ir::Function& function;
  const ir::Body& body;
  std::vector<std::uint32_t> wires;  ///< Qubit ids in the entry, and parameters elsewhere.
  std::uint32_t first_free;
  std::vector<llvm::Value*> variables;
};

class BodyWriter {
 public:
  BodyWriter(Program& program, ir::FunctionId id)
      : program_(program),
        id_(id),
        unrolls_(program.layout != Layout::Structured),
        function_(program.declare(id)),
        b_(llvm::BasicBlock::Create(program.context, "entry", function_)),
        qubits_(program.total_qubits[index(id)]),
        histories_(program.layout == Layout::Base ? qubits_.size() : 0) {}

  WrittenEntry write_entry() {
    b_.CreateCall(program_.runtime("rt__initialize", b_.getVoidTy(), {b_.getPtrTy()}),
                  {program_.pointer(0)});
    continue_in(block("body"));
    Frame frame(program_, program_.circuit[id_], {}, 0);
    write_block(frame, 0);
    phase_ += unrolled_phase_;
    put_phase_on(b_.CreateRet(b_.getInt64(0)));
    if (!initial_resets_.empty()) function_->addFnAttr("qlathe.resets", initial_resets_);
    WrittenEntry entry{function_};
    for (const ir::Variable result : frame.function.results) {
      entry.results.push_back(frame.variables[index(result)]);
    }
    return entry;
  }

 private:
  enum class History : std::uint8_t { Untouched, InUse, Measured };

  void write_subroutine() {
    Frame frame(program_, program_.circuit[id_], {}, 0);
    for (std::size_t i = 0; i < qubits_.size(); ++i) qubits_[i] = function_->getArg(i);
    for (std::uint32_t i = 0; i < frame.function.parameter_count; ++i) {
      frame.variables[i] = function_->getArg(qubits_.size() + i);
    }
    write_block(frame, 0);
    put_phase_on(frame.result() ? b_.CreateRet(frame.result()) : b_.CreateRetVoid());
  }

  llvm::BasicBlock* block(const char* name) {
    return llvm::BasicBlock::Create(program_.context, name);
  }

  void start(llvm::BasicBlock* next) {
    next->insertInto(function_);
    b_.SetInsertPoint(next);
  }

  /// Returns the block that was left.
  llvm::BasicBlock* continue_in(llvm::BasicBlock* next) {
    llvm::BasicBlock* left = b_.GetInsertBlock();
    put_phase_on(b_.CreateBr(next));
    start(next);
    return left;
  }

  void put_phase_on(llvm::Instruction* instruction) {
    if (phase_ == 0) return;
    llvm::Constant* angle = llvm::ConstantFP::get(b_.getDoubleTy(), std::exchange(phase_, 0));
    instruction->setMetadata(
        "qlathe.phase", llvm::MDNode::get(program_.context, llvm::ConstantAsMetadata::get(angle)));
  }

  llvm::Value* qubit(std::uint32_t wire) {
    if (!qubits_[wire]) qubits_[wire] = program_.pointer(wire);
    return qubits_[wire];
  }

  llvm::Value* value(Frame& frame, ir::ExprId id) {
    return compute(b_, frame.body, id, frame.variables);
  }

  void assign(Frame& frame, ir::Variable target, llvm::Value* source) {
    frame.variables[index(target)] =
        converted(b_, source, frame.function.variables[index(target)].type);
  }

  void count_step() {
    if (!unrolls_) return;
    const std::uint64_t limit = program_.max_operations;
    if (operations_ <= limit && static_cast<double>(++steps_) <= max_unrolling_steps(limit)) return;
    if (program_.layout == Layout::Base) throw BeyondBaseProfile{};
    throw too_large_to_flatten(fmt::format("take more than {} steps to unroll", steps_), limit);
  }

  /// Writes from `position` to the End of its block or of the body.
  void write_block(Frame& frame, std::size_t position) {
    count_step();
    const std::vector<ir::Op>& ops = frame.body.ops;
    for (; position < ops.size() && ops[position].code != OpCode::End; ++position) {
      count_step();
      const ir::Op& op = ops[position];
      switch (op.code) {
        case OpCode::GlobalPhase: add_phase(frame.body.rotation(op).angle); break;
        case OpCode::Assign: assign(frame, op.variable(), value(frame, op.expression())); break;
        case OpCode::Call: write_call(frame, frame.body.call(op)); break;
        case OpCode::If: write_if(frame, position); break;
        case OpCode::While: write_while(frame, position); break;
        case OpCode::Repeat:
        case OpCode::ForEach: write_counted_loop(frame, position); break;
        default: write_quantum(frame, op);
      }
      if (opens_block(op.code)) position = frame.body.block_end(position);
    }
  }

  void add_phase(double angle) {
    double& sum = unrolls_ && depth_ == 0 ? unrolled_phase_ : phase_;
    sum = std::remainder(sum + angle, 2 * std::numbers::pi);
  }

  /// False if the base profile does without the operation.
  bool note_history(OpCode code, std::uint32_t wire) {
    History& history = histories_[wire];
    if (code == OpCode::Reset && history == History::Untouched) {
      initial_resets_ += (initial_resets_.empty() ? "" : ",") + std::to_string(wire);
      return false;
    }
    if (code == OpCode::Reset || history == History::Measured) throw BeyondBaseProfile{};
    history = code == OpCode::Measure ? History::Measured : History::InUse;
    return true;
  }

  void write_quantum(Frame& frame, const ir::Op& op) {
    std::array<std::uint32_t, 2> wires{};
    for (unsigned i = 0; i < info(op.code).qubits; ++i) {
      wires[i] = frame.wires[index(op.qubit(i))];
      if (program_.layout == Layout::Base && !note_history(op.code, wires[i])) return;
    }
    ++operations_;
    if (op.code == OpCode::Measure) {
      llvm::Value* result = program_.pointer(0);
      put_phase_on(b_.CreateCall(program_.instruction(op.code), {qubit(wires[0]), result}));
      assign(frame, op.variable(), b_.CreateCall(program_.read_result(), {result}));
    } else if (op.code == OpCode::Swap) {
      // Not every target has a swap.
      for (unsigned i = 0; i < 3; ++i) write_gate({OpCode::CX, {wires[i % 2], wires[1 - i % 2]}});
    } else {
      write_gate({op.code, wires});
    }
  }

  /// The first use of each gate is an instruction, which keeps its declaration in the module.
  void write_gate(const RunGate& gate) {
    llvm::Function* instruction = program_.instruction(gate.code);
    const llvm::BasicBlock* block = b_.GetInsertBlock();
    const bool follows_gate = !block->empty() && &block->back() == last_gate_;
    if (program_.is_text && follows_gate && phase_ == 0 && !instruction->use_empty()) {
      const GateRun fresh{program_.run_gates.size(), 0, id_ == program_.circuit.entry};
      program_.run_gates.push_back(gate);
      program_.runs.try_emplace(last_gate_, fresh).first->second.end = program_.run_gates.size();
      return;
    }
    const unsigned count = info(gate.code).qubits;
    const std::array operands{qubit(gate.wires[0]), qubit(gate.wires[count - 1])};
    last_gate_ = b_.CreateCall(instruction, llvm::ArrayRef(operands.data(), count));
    put_phase_on(last_gate_);
  }

  void write_call(Frame& frame, const ir::Call& call) {
    const ir::Function& callee = program_.circuit[call.callee];
    std::vector<std::uint32_t> wires;
    for (const ir::Qubit passed : frame.body.qubits(call)) {
      wires.push_back(frame.wires[index(passed)]);
    }
    std::vector<llvm::Value*> arguments;
    arguments.reserve(call.arguments.size());
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      arguments.push_back(converted(b_, value(frame, call.arguments[i]), callee.variables[i].type));
    }
    llvm::Value* result = nullptr;
    if (unrolls_) {
      Frame inner(program_, callee, std::move(wires), frame.first_free);
      std::ranges::copy(arguments, inner.variables.begin());
      write_block(inner, 0);
      result = inner.result();
    } else {
      wires.resize(program_.total_qubits[index(call.callee)]);
      std::iota(wires.begin() + call.qubit_count, wires.end(), frame.first_free);
      result = call_subroutine(call.callee, wires, arguments);
    }
    if (call.result) assign(frame, *call.result, result);
  }

  llvm::Value* call_subroutine(ir::FunctionId callee, std::span<const std::uint32_t> wires,
                               std::span<llvm::Value* const> arguments) {
    if (!program_.functions[index(callee)]) BodyWriter(program_, callee).write_subroutine();
    std::vector<llvm::Value*> operands;
    for (const std::uint32_t wire : wires) operands.push_back(qubit(wire));
    operands.insert(operands.end(), arguments.begin(), arguments.end());
    llvm::CallInst* call = b_.CreateCall(program_.functions[index(callee)], operands);
    put_phase_on(call);
    return call;
  }

  /// Writes the block at `opener`, to run if `condition` is set; if not, control goes to `skip`.
  void write_guarded(Frame& frame, std::size_t opener, llvm::Value* condition,
                     llvm::BasicBlock* skip, llvm::function_ref<void()> prologue = {}) {
    llvm::BasicBlock* inside = block("then");
    put_phase_on(b_.CreateCondBr(condition, inside, skip));
    start(inside);
    if (prologue) prologue();
    ++depth_;
    write_block(frame, opener + 1);
    --depth_;
  }

  void write_if(Frame& frame, std::size_t opener) {
    llvm::Value* condition = truth(b_, value(frame, frame.body.ops[opener].expression()));
    if (unrolls_ && llvm::isa<llvm::Constant>(condition)) {
      if (condition == b_.getTrue()) write_block(frame, opener + 1);
      return;
    }
    if (program_.layout == Layout::Base) throw BeyondBaseProfile{};
    std::vector<std::pair<std::uint32_t, llvm::Value*>> before;
    for (const std::uint32_t i : frame.written_in(opener))
      before.emplace_back(i, frame.variables[i]);
    llvm::BasicBlock* head = b_.GetInsertBlock();
    llvm::BasicBlock* join = block("next");
    write_guarded(frame, opener, condition, join);
    llvm::BasicBlock* tail = continue_in(join);
    for (const auto& [i, old] : before) {
      if (frame.variables[i] == old) continue;
      llvm::PHINode* phi = b_.CreatePHI(old->getType(), 2);
      phi->addIncoming(old, head);
      phi->addIncoming(std::exchange(frame.variables[i], phi), tail);
    }
  }

  /// A loop that is tested at its head. `test` starts the head, and `prologue` and `epilogue`
  /// surround the body.
  void write_loop(Frame& frame, std::size_t opener, llvm::function_ref<llvm::Value*()> test,
                  llvm::function_ref<void()> prologue, llvm::function_ref<void()> epilogue) {
    if (program_.layout == Layout::Base) throw BeyondBaseProfile{};
    llvm::BasicBlock* head = block("loop");
    llvm::BasicBlock* before = continue_in(head);
    std::vector<std::pair<std::uint32_t, llvm::PHINode*>> carried;
    for (const std::uint32_t i : frame.written_in(opener)) {
      llvm::PHINode* phi = b_.CreatePHI(frame.variables[i]->getType(), 2);
      phi->addIncoming(std::exchange(frame.variables[i], phi), before);
      carried.emplace_back(i, phi);
    }
    llvm::BasicBlock* done = block("done");
    write_guarded(frame, opener, test(), done, prologue);
    if (epilogue) epilogue();
    for (const auto& [i, phi] : carried) {
      phi->addIncoming(std::exchange(frame.variables[i], phi), b_.GetInsertBlock());
    }
    put_phase_on(b_.CreateBr(head));
    start(done);
  }

  void write_while(Frame& frame, std::size_t opener) {
    const auto test = [&] { return truth(b_, value(frame, frame.body.ops[opener].expression())); };
    while (unrolls_) {
      const llvm::Value* condition = test();
      if (condition == b_.getFalse()) return;
      if (condition != b_.getTrue()) break;
      write_block(frame, opener + 1);
    }
    program_.has_open_loop = true;
    write_loop(frame, opener, test, {}, {});
  }

  void write_counted_loop(Frame& frame, std::size_t opener) {
    const ir::Op& op = frame.body.ops[opener];
    const ir::Table* table = op.code == OpCode::ForEach ? &program_.circuit[op.table()] : nullptr;
    const std::uint64_t turns = table ? table->rows : op.count();
    const auto load_row = [&](const auto& entry) {
      for (unsigned column = 0; table && column < table->columns; ++column) {
        frame.variables[index(op.variable()) + column] = entry(column);
      }
    };
    if (unrolls_ || turns == 0) {
      for (std::uint64_t turn = 0; turn < turns; ++turn) {
        const std::uint64_t row = op.backwards ? turns - 1 - turn : turn;
        load_row([&](unsigned column) { return b_.getInt64(table->at(row, column)); });
        write_block(frame, opener + 1);
      }
      return;
    }
    program_.has_counted_loop = true;
    const bool falls = op.backwards && turns > 1;
    llvm::BasicBlock* before = b_.GetInsertBlock();
    llvm::PHINode* counter = nullptr;
    const auto test = [&] {
      counter = b_.CreatePHI(b_.getInt64Ty(), 2);
      counter->addIncoming(b_.getInt64(falls ? turns - 1 : 0), before);
      return b_.CreateICmpNE(counter, b_.getInt64(falls ? -1 : turns));
    };
    const auto load = [&](unsigned column) {
      llvm::GlobalVariable* rows = program_.table(op.table());
      return b_.CreateLoad(
          b_.getInt64Ty(),
          b_.CreateGEP(rows->getValueType(), rows, {b_.getInt64(0), counter, b_.getInt64(column)}));
    };
    const auto advance = [&] {
      counter->addIncoming(b_.CreateAdd(counter, b_.getInt64(falls ? -1 : 1)), b_.GetInsertBlock());
    };
    write_loop(frame, opener, test, [&] { load_row(load); }, advance);
  }

  Program& program_;
  ir::FunctionId id_;
  bool unrolls_;
  llvm::Function* function_;
  Builder b_;
  std::vector<llvm::Value*> qubits_;  ///< By wire; in the entry, null until first used.
  std::vector<History> histories_;    ///< By wire, for the base profile.
  std::string initial_resets_;        ///< The wires of those that it leaves out.
  llvm::Instruction* last_gate_ = nullptr;
  unsigned depth_ = 0;         ///< Of the branches that enclose what is being written.
  double phase_ = 0;           ///< For the next instruction.
  double unrolled_phase_ = 0;  ///< Of a whole unrolled circuit.
  std::uint64_t operations_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace

WrittenEntry write_functions(Program& program) {
  return BodyWriter(program, *program.circuit.entry).write_entry();
}

}  // namespace qlathe::backends::qir
