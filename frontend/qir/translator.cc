#include "frontend/qir/translator.h"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>

#include <algorithm>

#include "frontend/qir/annotations.h"
#include "frontend/qir/reader.h"
#include "ir/verifier.h"
#include "support/interrupt.h"

namespace qlathe::frontend::qir {
namespace {

bool manages_qubits(const llvm::Module& module) {
  const auto* flag = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
      module.getModuleFlag("dynamic_qubit_management"));
  return flag && !flag->isZero();
}

void check_id(std::string_view noun, std::uint64_t id, std::optional<std::uint64_t> stated) {
  if (id < stated.value_or(ir::kMaxQubits)) return;
  const auto shown = static_cast<std::int64_t>(id);
  if (id >= kResultZero && shown > 0) {
    throw InputError(fmt::format("this pointer is not a {}", noun), "check the order of operands");
  }
  if (!stated) {
    throw InputError(fmt::format("{} {} is past the limit of {}", noun, shown, ir::kMaxQubits),
                     fmt::format("number the {}s from 0", noun));
  }
  throw InputError(
      fmt::format("there is no {} {}: the entry point asks for {}", noun, shown, *stated),
      fmt::format("ids start at 0; raise \"required_num_{}s\" if more are needed", noun));
}

/// The qubits that an annotated entry point resets first, which the base profile leaves unsaid.
std::vector<std::uint64_t> annotated_resets(const llvm::Function& entry) {
  llvm::SmallVector<llvm::StringRef> numbers;
  entry.getFnAttribute("qlathe.resets").getValueAsString().split(numbers, ',', -1, false);
  std::vector<std::uint64_t> qubits;
  for (const llvm::StringRef number : numbers) {
    if (number.getAsInteger(10, qubits.emplace_back())) {
      throw annotation_fault(fmt::format("'{}' is not a qubit", number.str()));
    }
  }
  return qubits;
}

}  // namespace

Program::Program(llvm::Module& source)
    : source(source),
      entry(find_entry_point(source)),
      annotated(is_annotated(entry)),
      stated_qubits(stated_count(entry, "qubits")),
      stated_results(stated_count(entry, "results")),
      steps_left_(kMaxQirSteps + 32 * std::uint64_t{source.getInstructionCount()}) {
  for (const llvm::GlobalVariable& global : source.globals()) {
    globals.push_back(&global);
    addresses[&global] = std::exchange(next_address, next_address + kObjectBytes);
  }
}

const FlowGraph& Program::graph(const llvm::Function& function) {
  std::unique_ptr<FlowGraph>& graph = graphs_[&function];
  if (!graph) graph = std::make_unique<FlowGraph>(const_cast<llvm::Function&>(function));
  return *graph;
}

void Program::spend(std::uint64_t steps) {
  if (steps > steps_left_) {
    throw InputError(
        fmt::format("unrolling its loops and calls takes more than {} steps", kMaxQirSteps),
        "check that each loop ends; one whose counter only counts is not unrolled");
  }
  constexpr std::uint64_t kStepsBetweenInterrupts = 4096;
  if (steps > steps_left_ % kStepsBetweenInterrupts) allow_interrupt();
  steps_left_ -= steps;
}

void Translator::translate_entry(Program& program) {
  if (!program.entry.arg_empty()) {
    throw InputError(
        fmt::format("the entry point '{}' takes arguments", program.entry.getName().str()),
        "call it, with constants, from an entry point that takes none");
  }
  program.module.entry = program.module.add(program.annotated ? annotated_signature(program.entry)
                                                              : ir::Function{"main"});
  Translator translator(program, *program.module.entry, Kind::Entry);
  translator.own_qubits_ = translator.out_.function().qubit_count();
  if (!manages_qubits(program.source)) {
    translator.first_allocated_ = program.stated_qubits.value_or(0);
  }
  if (program.annotated) {
    for (const std::uint64_t qubit : annotated_resets(program.entry)) {
      translator.out_.gate(ir::OpCode::Reset, translator.qubit_at(qubit));
    }
  }
  translator.finish_entry(translator.run_function(program.entry, {}));
}

void Translator::finish_entry(Arrival returned) {
  program_.current = nullptr;
  std::vector<Record>& records = returned.state.edit().records;
  if (!returned.values.empty() && returned.values.front() != Value{}) {
    if (!returned.values.front().elements.empty()) {
      throw InputError("the entry point returns an array", "record it as output instead");
    }
    records.push_back({Record::Kind::Boundary, "exit_code"});
    records.push_back({Record::Kind::Scalar, "exit_code", returned.values.front()});
  }
  if (records.empty() && !program_.annotated) {
    for (const auto& [pointer, result] : results_) records.push_back({.value = result});
  }
  program_.module.outputs = declare_outputs(out_, records);
  if (allocated_qubits_ > 0 && static_qubits_ > first_allocated_) {
    throw InputError("the program both allocates qubits and names them by number",
                     "do only one of the two");
  }
  if (!program_.annotated) {
    const std::uint64_t qubits = std::max(
        {program_.stated_qubits.value_or(0), static_qubits_, first_allocated_ + allocated_qubits_});
    out_.function().registers = {{"q", ir::Role::Operand, static_cast<std::uint32_t>(qubits)}};
  }
  out_.finish();
}

std::uint64_t Translator::constant(const Value& value, std::string_view what) {
  if (value.is_constant()) return value.constant.word;
  throw NeedsConstant(fmt::format("{} depends on a measurement", what),
                      "branch on the measurement, and use a fixed one in each branch");
}

ir::Qubit Translator::qubit(const llvm::Value* operand) {
  return qubit_at(constant(operand, "the choice of qubit"));
}

ir::Qubit Translator::qubit_at(std::uint64_t pointer) {
  if (kind_ == Kind::Outlined) {
    return touched_.try_emplace(pointer, static_cast<ir::Qubit>(touched_.size())).first->second;
  }
  if (program_.annotated) {
    const std::uint64_t position = pointer - (kind_ == Kind::Kept ? kParameters : 0);
    if (position >= own_qubits_) throw annotation_fault("this qubit is in no register");
    return static_cast<ir::Qubit>(position);
  }
  if (const std::uint64_t slot = pointer - kAllocated; slot < allocated_qubits_) {
    if (slot >= state_->allocated.size() || !state_->allocated[slot]) {
      throw InputError("this qubit has been released", "release it after its last use");
    }
    return static_cast<ir::Qubit>(first_allocated_ + slot);
  }
  check_id("qubit", pointer, program_.stated_qubits);
  static_qubits_ = std::max(static_qubits_, pointer + 1);
  return static_cast<ir::Qubit>(pointer);
}

Value& Translator::result_at(std::uint64_t pointer) {
  if (pointer - kAllocated >= allocated_results_) {
    check_id("result", pointer, program_.stated_results);
  }
  Value& result = results_[pointer];
  if (result.is_constant()) {
    result = out_.variable(fmt::format("result_{}", pointer % kAllocated), ir::Type::Bit);
  }
  return result;
}

}  // namespace qlathe::frontend::qir
