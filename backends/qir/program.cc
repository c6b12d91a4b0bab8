#include "backends/qir/program.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

#include <algorithm>

#include "backends/qir/arithmetic.h"

namespace qlathe::backends::qir {

std::string instruction_name(ir::OpCode code) {
  switch (code) {
    case ir::OpCode::Sdg: return "qis__s__adj";
    case ir::OpCode::Tdg: return "qis__t__adj";
    case ir::OpCode::CX: return "qis__cnot__body";
    case ir::OpCode::Measure: return "qis__mz__body";
    default: return fmt::format("qis__{}__body", info(code).name);
  }
}

std::string plain_name(std::string_view name) {
  std::string plain(name);
  std::ranges::replace_if(
      plain, [](char letter) { return !llvm::isAlnum(letter) && letter != '.'; }, '_');
  return plain;
}

Program::Program(const ir::Module& circuit, Layout layout, std::uint64_t max_operations,
                 bool is_text)
    : circuit(circuit),
      layout(layout),
      max_operations(max_operations),
      is_text(is_text),
      total_qubits(ir::total_qubits(circuit)),
      module(plain_name(circuit.name), context),
      functions(circuit.function_count()),
      tables_(circuit.tables.size()) {}

llvm::Constant* Program::pointer(std::uint64_t id) {
  return llvm::ConstantExpr::getIntToPtr(
      llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), id),
      llvm::PointerType::get(context, 0));
}

llvm::Function* Program::runtime(std::string_view name, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Type*> parameters) {
  return llvm::cast<llvm::Function>(
      module
          .getOrInsertFunction(fmt::format("__quantum__{}", name),
                               llvm::FunctionType::get(result, parameters, false))
          .getCallee());
}

llvm::Function* Program::instruction(ir::OpCode code) {
  llvm::Function*& function = instructions_[index(code)];
  if (function) return function;
  const bool measures = code == ir::OpCode::Measure;
  const std::vector<llvm::Type*> operands(measures ? 2 : info(code).qubits,
                                          llvm::PointerType::get(context, 0));
  function = runtime(instruction_name(code), llvm::Type::getVoidTy(context), operands);
  if (measures) function->addParamAttr(1, llvm::Attribute::WriteOnly);
  if (!is_fixed_gate(code)) function->addFnAttr("irreversible");
  return function;
}

llvm::Function* Program::read_result() {
  return runtime("rt__read_result", llvm::Type::getInt1Ty(context),
                 {llvm::PointerType::get(context, 0)});
}

llvm::GlobalVariable* Program::table(ir::TableId id) {
  llvm::GlobalVariable*& global = tables_[index(id)];
  if (global) return global;
  const ir::Table& source = circuit[id];
  std::vector<llvm::Constant*> rows;
  rows.reserve(source.rows);
  for (std::uint64_t row = 0; row < source.rows; ++row) {
    rows.push_back(llvm::ConstantDataArray::get(
        context, llvm::ArrayRef(*source.words).slice(row * source.columns, source.columns)));
  }
  auto* type = llvm::ArrayType::get(rows.front()->getType(), rows.size());
  global = new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::InternalLinkage,
                                    llvm::ConstantArray::get(type, rows), "table");
  has_table = true;
  return global;
}

std::string Program::register_list(ir::FunctionId id) const {
  std::vector<ir::Register> registers = circuit[id].registers;
  if (layout != Layout::Structured) {
    const std::uint64_t stack = total_qubits[index(id)] - circuit[id].qubit_count();
    registers.push_back({"stack", ir::Role::Scratch, static_cast<std::uint32_t>(stack)});
  }
  std::vector<std::string> names;
  std::vector<std::string> entries;
  for (const auto& [wanted, role, size] : registers) {
    if (size == 0) continue;
    std::string name = plain_name(wanted);
    while (llvm::is_contained(names, name)) name += fmt::format("_{}", names.size());
    entries.push_back(fmt::format("{}:{}:{}", name, ir::kRoleNames[index(role)], size));
    names.push_back(std::move(name));
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

llvm::Function* Program::declare(ir::FunctionId id) {
  const ir::Function& source = circuit[id];
  llvm::Function*& function = functions[index(id)];
  if (id == circuit.entry) {
    function =
        llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getInt64Ty(context), false),
                               llvm::Function::ExternalLinkage, "main", module);
  } else {
    std::vector<llvm::Type*> parameters(total_qubits[index(id)],
                                        llvm::PointerType::get(context, 0));
    for (std::uint32_t i = 0; i < source.parameter_count; ++i) {
      parameters.push_back(llvm_type(context, source.variables[i].type));
    }
    llvm::Type* result = source.results.empty()
                             ? llvm::Type::getVoidTy(context)
                             : llvm_type(context, source.variables[index(source.results[0])].type);
    // The prefix keeps a user's name apart from those of LLVM, the runtime and the C library.
    function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                      llvm::Function::InternalLinkage,
                                      "f." + plain_name(source.name), module);
  }
  function->addFnAttr("qlathe.registers", register_list(id));
  if (layout == Layout::Structured && source.shortcut != ir::Shortcut::None) {
    function->addFnAttr("qlathe.shortcut", ir::kShortcutNames[index(source.shortcut)]);
  }
  return function;
}

}  // namespace qlathe::backends::qir
