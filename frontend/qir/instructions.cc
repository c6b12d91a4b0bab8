#include <fmt/core.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "frontend/qir/annotations.h"
#include "frontend/qir/arithmetic.h"
#include "frontend/qir/translator.h"

namespace qlathe::frontend::qir {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;

constexpr unsigned kMaxInlineTerms = 200;
/// A variable takes about as much memory as this many gates.
constexpr std::uint64_t kStepsPerVariable = 8;

/// Whether the next instruction alone uses it, and only to compute or to branch.
bool feeds_next(const Instruction& instruction) {
  const Instruction* next = instruction.getNextNode();
  return instruction.hasOneUse() && instruction.user_back() == next &&
         llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::CastInst, llvm::BranchInst>(next);
}

/// The shift in `trunc (lshr x, k) to i1`, which tests one bit; or null.
const Instruction* bit_test_shift(const llvm::Operator& operation) {
  if (operation.getOpcode() != Instruction::Trunc || !operation.getType()->isIntegerTy(1)) {
    return nullptr;
  }
  const auto* shift = dyn_cast<llvm::LShrOperator>(operation.getOperand(0));
  const auto* position = shift ? dyn_cast<llvm::ConstantInt>(shift->getOperand(1)) : nullptr;
  const auto* instruction = position && !position->uge(64) ? dyn_cast<Instruction>(shift) : nullptr;
  return instruction && feeds_next(*instruction) ? instruction : nullptr;
}

Value& element_at(Value& array, llvm::ArrayRef<unsigned> indices) {
  Value* element = &array;
  for (const unsigned position : indices) element = &element->elements[position];
  return *element;
}

std::optional<double> annotated_phase(const Instruction& instruction) {
  const llvm::MDNode* note = instruction.getMetadata("qlathe.phase");
  if (!note) return std::nullopt;
  const auto* angle =
      note->getNumOperands() == 1
          ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantFP>(note->getOperand(0))
          : nullptr;
  if (!angle || !angle->getType()->isDoubleTy()) throw annotation_fault("a phase is not a double");
  return angle->getValueAPF().convertToDouble();
}

}  // namespace

Value Translator::value_of(const llvm::Value* operand) {
  const auto* fixed = dyn_cast<llvm::Constant>(operand);
  if (!fixed) return frame_->values.lookup(operand);
  llvm::Type* type = operand->getType();
  if (type->isArrayTy()) {
    program_.spend(std::min(type->getArrayNumElements(), kObjectBytes) * kStepsPerVariable);
    Value array;
    for (unsigned i = 0; i < type->getArrayNumElements(); ++i) {
      array.elements.push_back(value_of(fixed->getAggregateElement(i)));
    }
    return array;
  }
  Value value{type_of(type)};
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(fixed)) {
    value.constant.word = integer->getZExtValue();
  } else if (const auto* number = dyn_cast<llvm::ConstantFP>(fixed)) {
    value.constant.real = number->getValueAPF().convertToDouble();
  } else if (const auto* global = dyn_cast<llvm::GlobalVariable>(fixed)) {
    value.constant.word = program_.addresses.lookup(global);
  } else if (llvm::isa<llvm::ConstantExpr>(fixed)) {
    return evaluate(*llvm::cast<llvm::Operator>(fixed));
  } else if (!llvm::isa<llvm::ConstantPointerNull, llvm::UndefValue>(fixed)) {
    throw InputError("a pointer to code is not supported", "call each function by its name");
  }
  return value;
}

std::vector<Value> Translator::values_of(llvm::User::const_op_range operands) {
  std::vector<Value> values;
  for (const llvm::Use& operand : operands) values.push_back(value_of(operand));
  return values;
}

Value Translator::evaluate(const llvm::Operator& operation) {
  const auto address = [&](unsigned position) {
    return constant(operation.getOperand(position), "the address");
  };
  switch (operation.getOpcode()) {
    case Instruction::Call: return run_call(llvm::cast<llvm::CallInst>(operation));
    case Instruction::GetElementPtr:
      return element_address(llvm::cast<llvm::GEPOperator>(operation));
    case Instruction::Alloca:
      return word(std::exchange(program_.next_address, program_.next_address + kObjectBytes));
    case Instruction::Load: {
      const auto entry = frame_->table_entries.find(llvm::cast<Instruction>(&operation));
      if (entry != frame_->table_entries.end()) return entry->second;
      return load(address(0), operation.getType());
    }
    case Instruction::Store:
      store(address(1), operation.getOperand(0)->getType(), value_of(operation.getOperand(0)));
      return {};
    default: break;
  }
  if (const Instruction* shift = bit_test_shift(operation)) {
    return out_.compute(ir::ExprKind::BitAt, value_of(shift->getOperand(0)),
                        value_of(shift->getOperand(1)));
  }
  std::vector<Value> operands = values_of(operation.operands());
  if (llvm::isa<llvm::SelectInst>(operation)) {
    return selected(out_, operands[0], operands[1], operands[2]);
  }
  if (const auto* extract = dyn_cast<llvm::ExtractValueInst>(&operation)) {
    return element_at(operands[0], extract->getIndices());
  }
  if (const auto* insert = dyn_cast<llvm::InsertValueInst>(&operation)) {
    element_at(operands[0], insert->getIndices()) = operands[1];
    return operands[0];
  }
  if (std::optional<Value> result = operate(out_, operation, operands)) return std::move(*result);
  throw InputError(fmt::format("the instruction '{}' is not supported",
                               Instruction::getOpcodeName(operation.getOpcode())),
                   "compile the program for QIR's base or adaptive profile");
}

Value Translator::element_address(const llvm::GEPOperator& address) {
  const llvm::DataLayout& layout = program_.source.getDataLayout();
  bits_of(address.getType());
  std::uint64_t sum = constant(address.getPointerOperand(), "the address");
  for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
    const std::uint64_t position = constant(step.getOperand(), "the index");
    if (step.isStruct()) {
      sum += layout.getStructLayout(step.getStructType())->getElementOffset(position);
    } else {
      sum += llvm::SignExtend64(position, bits_of(step.getOperand()->getType())) *
             step.getSequentialElementStride(layout).getKnownMinValue();
    }
  }
  return word(sum);
}

const llvm::GlobalVariable* Translator::global_at(std::uint64_t address) const {
  const std::uint64_t object = (address - kMemory) / kObjectBytes;
  return object < program_.globals.size() ? program_.globals[object] : nullptr;
}

Value Translator::load(std::uint64_t address, llvm::Type* type) {
  const llvm::DataLayout& layout = program_.source.getDataLayout();
  if (type->isArrayTy()) {
    Value array;
    for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i) {
      program_.spend(kStepsPerVariable);
      llvm::Type* element = type->getArrayElementType();
      const std::uint64_t stride = layout.getTypeAllocSize(element).getKnownMinValue();
      array.elements.push_back(load(address + i * stride, element));
    }
    return array;
  }
  const unsigned bits = bits_of(type);
  if (const llvm::GlobalVariable* global = global_at(address); global && global->hasInitializer()) {
    const llvm::Constant* found =
        llvm::ConstantFoldLoadFromConst(const_cast<llvm::Constant*>(global->getInitializer()), type,
                                        llvm::APInt(64, address % kObjectBytes), layout);
    if (found && !llvm::isa<llvm::UndefValue>(found)) return value_of(found);
  }
  const auto cell = state_->memory.find(address);
  if (cell == state_->memory.end() || cell->second.bits != bits ||
      cell->second.value.type != type_of(type)) {
    throw InputError("a load reads an address that holds no value of its type",
                     "check the index, and store each element before it is loaded");
  }
  return cell->second.value;
}

void Translator::store(std::uint64_t address, llvm::Type* type, const Value& value) {
  if (address < kMemory || address >= program_.next_address || global_at(address)) {
    throw InputError("a store writes to memory that alloca did not give",
                     "keep what changes in a local variable");
  }
  if (!type->isArrayTy()) {
    state_.edit().memory[address] = {value, bits_of(type)};
    return;
  }
  llvm::Type* element = type->getArrayElementType();
  for (const Value& member : value.elements) {
    store(address, element, member);
    address += program_.source.getDataLayout().getTypeAllocSize(element).getKnownMinValue();
  }
}

void Translator::run_instructions(const Arrival& arrival, bool inline_all) {
  auto incoming = arrival.values.begin();
  for (const Instruction& instruction : *arrival.block) {
    program_.current = &instruction;
    program_.spend(1);
    if (program_.annotated && instruction.hasMetadata()) {
      if (const auto angle = annotated_phase(instruction)) out_.phase(std::nullopt, real(*angle));
    }
    if (instruction.isTerminator()) return;
    if (llvm::isa<llvm::PHINode>(instruction)) {
      frame_->values[&instruction] = *incoming++;
      continue;
    }
    Value value = evaluate(llvm::cast<llvm::Operator>(instruction));
    if (instruction.use_empty()) continue;
    const bool is_stable =
        value.is_constant() ||
        (value.variable && out_.function().variables[index(*value.variable)].type == value.type);
    if (!is_stable) {
      program_.spend(kStepsPerVariable);
      const bool may_wait = inline_all || feeds_next(instruction);
      if (!may_wait || value.terms > kMaxInlineTerms) value = out_.saved(value);
    }
    program_.spend(value.elements.size());
    frame_->values[&instruction] = std::move(value);
  }
}

}  // namespace qlathe::frontend::qir
