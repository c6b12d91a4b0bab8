#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace qlathe::backends::qir {

enum class Layout : std::uint8_t {
  Base,        ///< The base profile.
  Flat,        ///< The adaptive profile, with calls inlined and counted loops unrolled.
  Structured,  ///< The adaptive profile, with functions and loops.
};

/// Thrown while writing Layout::Base, when the circuit turns out not to fit it.
struct BeyondBaseProfile {};

/// `name` with all but letters, digits, dots and underscores replaced, so that it is safe in a
/// symbol, an attribute and a line of output.
std::string plain_name(std::string_view name);

/// What follows `__quantum__` in the name of a fixed gate, a Measure or a Reset.
std::string instruction_name(ir::OpCode code);

/// Gates that follow an instruction in the text, but that LLVM never holds: building and printing
/// them there takes thirty times as long.
struct GateRun {
  std::size_t begin = 0;  ///< In Program::run_gates.
  std::size_t end = 0;
  bool in_entry = false;
};
struct RunGate {
  ir::OpCode code;
  std::array<std::uint32_t, 2> wires;
};

/// The LLVM module that is being built, and what its functions share.
struct Program {
  Program(const ir::Module& circuit, Layout layout, std::uint64_t max_operations, bool is_text);

  /// A qubit or a result.
  llvm::Constant* pointer(std::uint64_t id);
  /// The function `__quantum__<name>`, declared on first use.
  llvm::Function* runtime(std::string_view name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Type*> parameters);
  /// A fixed gate other than Swap, a Measure or a Reset.
  llvm::Function* instruction(ir::OpCode code);
  llvm::Function* read_result();
  llvm::GlobalVariable* table(ir::TableId id);
  /// Adds a function with no body yet, whose attributes say what the IR knows of it. It takes its
  /// own qubits, then the scratch of all that it calls, then its parameters. The entry takes none.
  llvm::Function* declare(ir::FunctionId id);

  const ir::Module& circuit;
  Layout layout;
  std::uint64_t max_operations;  ///< Of a layout that unrolls.
  bool is_text;                  ///< Only text has runs.
  std::vector<std::uint64_t> total_qubits;
  llvm::LLVMContext context;
  llvm::Module module;
  std::vector<llvm::Function*> functions;            ///< By FunctionId; null until declared.
  llvm::DenseMap<const llvm::Value*, GateRun> runs;  ///< By the gate that each follows.
  std::vector<RunGate> run_gates;
  bool has_counted_loop = false;
  bool has_open_loop = false;
  bool has_table = false;

 private:
  std::string register_list(ir::FunctionId id) const;

  std::array<llvm::Function*, ir::kOpTable.size()> instructions_{};
  std::vector<llvm::GlobalVariable*> tables_;
};

}  // namespace qlathe::backends::qir
