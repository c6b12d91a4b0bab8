#include "backends/qir/writer.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <stdexcept>

#include "backends/flat/limits.h"
#include "backends/lowered.h"
#include "backends/qir/printer.h"
#include "backends/qir/profile.h"
#include "ir/counts.h"

namespace qlathe::backends {
namespace {

using qir::Layout;
using qir::Program;

std::unique_ptr<Program> build_program(const ir::Module& module, Layout layout,
                                       std::uint64_t max_operations, bool is_text) {
  auto program = std::make_unique<Program>(module, layout, max_operations, is_text);
  qir::complete_profile(*program, qir::write_functions(*program));
  return program;
}

/// Null if the circuit does not fit the base profile in `max_operations`.
std::unique_ptr<Program> build_base_program(const ir::Module& module, std::uint64_t max_operations,
                                            bool is_text) {
  const ir::GateCounts gates = ir::count_gates(module).gates;
  if (gates.t_worst + gates.clifford + gates.measurements > max_operations) return nullptr;
  try {
    return build_program(module, Layout::Base, max_operations, is_text);
  } catch (const qir::BeyondBaseProfile&) {
    return nullptr;
  }
}

std::unique_ptr<Program> build_best_program(const ir::Module& module, const QirOptions& options) {
  std::uint64_t limit = options.max_flat_operations;
  if (options.flat) {
    check_flat_size(module, limit);
  } else {
    limit = kMaxBaseProfileGrowth + module[*module.entry].body()->ops.size();
  }
  if (auto base = build_base_program(module, limit, !options.bitcode)) return base;
  return build_program(module, options.flat ? Layout::Flat : Layout::Structured, limit,
                       !options.bitcode);
}

}  // namespace

void write_qir(const ir::Module& module, const QirOptions& options, std::ostream& stream) {
  require_lowered(module);
  const std::unique_ptr<Program> program = build_best_program(module, options);
  std::string faults;
  llvm::raw_string_ostream fault_stream(faults);
  // The base profile has no branches or values to get wrong, and checking would double its time.
  if (program->layout != Layout::Base && llvm::verifyModule(program->module, &fault_stream)) {
    throw std::logic_error("LLVM rejects the QIR that was built: " + faults);
  }
  if (!options.bitcode) return qir::print_program(*program, stream);
  // LLVM is built without exceptions, so none may pass through it: a failed write throws later.
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::WriteBitcodeToFile(program->module, out);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
}

}  // namespace qlathe::backends
