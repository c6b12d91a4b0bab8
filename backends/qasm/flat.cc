#include "backends/qasm/flat.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "backends/flat/limits.h"
#include "backends/qasm/classical_bits.h"
#include "backends/qasm/expressions.h"
#include "ir/figures.h"

namespace qlathe::backends::qasm {
namespace {

std::string formula_text(const Formula& formula, ir::Type type, const ClassicalBits& bits) {
  if (!formula.term) {
    return type == ir::Type::Real ? real_literal(formula.constant.real)
                                  : std::to_string(formula.constant.word);
  }
  const Term& term = *formula.term;
  const auto operand = [&](unsigned position, ir::Type operand_type) {
    return formula_text(term.operands[position], operand_type, bits);
  };
  if (term.kind == Term::Kind::Outcome) return bits.name(term.bit);
  if (term.kind == Term::Kind::Choice) {
    return fmt::format("({} ? {} : {})", operand(0, ir::Type::Word), operand(1, type),
                       operand(2, type));
  }
  const ir::Type operands = info(term.operation).operand;
  return spell(term.operation, operand(0, operands), operand(1, operands));
}

class FlatWriter {
 public:
  FlatWriter(const ir::Module& module, Version version, std::uint64_t max_operations,
             ir::LineWriter& out)
      : module_(module),
        version_(version),
        max_operations_(max_operations),
        out_(out),
        circuit_(module, {max_operations, version == Version::Two}),
        scope_(version),
        qubits_(name_qubits(module[*module.entry], ir::total_qubits(module)[index(*module.entry)],
                            scope_)),
        bits_(circuit_, version, scope_) {}

  void write() {
    const bool defines_swap = version_ == Version::Two && survey_version_two();
    write_preamble(module_, version_, out_);
    write_comments();
    if (defines_swap) out_ << "gate swap a, b { cx a, b; cx b, a; cx a, b; }\n";
    for (const auto& reg : qubits_.registers()) declare("qreg", "qubit", reg.name, reg.size);
    for (const auto& reg : bits_.registers()) declare("creg", "bit", reg.name, reg.size);
    if (version_ == Version::Three) write_global_phase("");
    circuit_.emit([&](const ir::Op& op, const Case& when) {
      if (when.empty()) {
        write_operation(op);
      } else {
        for (const std::string& guard : bits_.guards(when)) {
          out_ << guard;
          write_operation(op);
        }
      }
      if (op.code == ir::OpCode::Measure) bits_.note_measurement(index(op.variable()));
    });
  }

 private:
  /// Throws if OpenQASM 2 cannot say a condition. Returns whether there is a swap, which the
  /// standard qelib1.inc lacks.
  bool survey_version_two() const {
    const bool may_swap = std::ranges::any_of(ir::callees_first(module_), [&](ir::FunctionId id) {
      return std::ranges::count(module_[id].body()->ops, ir::OpCode::Swap, &ir::Op::code) > 0;
    });
    if (!may_swap && circuit_.registers().empty()) return false;
    ClassicalBits bits = bits_;
    bool has_swap = false;
    std::uint64_t lines = 0;
    circuit_.emit([&](const ir::Op& op, const Case& when) {
      has_swap = has_swap || op.code == ir::OpCode::Swap;
      if (op.code == ir::OpCode::Measure && !when.empty())
        bits.check_target(index(op.variable()), when);
      lines += when.empty() ? 1 : bits.guards(when).size();
      if (op.code == ir::OpCode::Measure) bits.note_measurement(index(op.variable()));
    });
    if (lines > max_operations_) {
      throw too_large_to_flatten(fmt::format("have {} operations", lines), max_operations_);
    }
    return has_swap;
  }

  void write_comments() {
    if (version_ == Version::Three) out_ << "// Every qubit but the input must start in |0>.\n";
    for (const auto& [name, value] : ir::figures_of(module_)) {
      out_ << "// " << identifier(name) << ": " << real_literal(value) << '\n';
    }
    if (version_ == Version::Two) write_global_phase("// ");
    for (const auto& [output, formula] : circuit_.numbers()) {
      const bool is_real = output.kind == ir::OutputKind::Real;
      const std::string text =
          formula_text(formula, is_real ? ir::Type::Real : ir::Type::Word, bits_);
      out_ << "// output " << identifier(output.name) << " = "
           << (output.kind == ir::OutputKind::Signed ? as_signed(text) : text) << '\n';
    }
  }

  void write_global_phase(std::string_view prefix) {
    if (circuit_.global_phase() == 0) return;
    out_ << prefix << "gphase(" << real_literal(circuit_.global_phase()) << ");\n";
  }

  void declare(std::string_view keyword, std::string_view type, const std::string& name,
               std::uint32_t size) {
    if (version_ == Version::Two) {
      out_ << keyword << ' ' << name << '[' << size << "];\n";
    } else {
      out_ << type << '[' << size << "] " << name << ";\n";
    }
  }

  void write_operation(const ir::Op& op) {
    if (op.code != ir::OpCode::Measure) return write_gate(op, qubits_, out_);
    const std::string& bit = bits_.name(index(op.variable()));
    if (version_ == Version::Three) out_ << bit << " = ";
    qubits_.write(out_ << "measure ", op.qubit(0));
    if (version_ == Version::Two) out_ << " -> " << bit;
    out_ << ";\n";
  }

  const ir::Module& module_;
  Version version_;
  std::uint64_t max_operations_;
  ir::LineWriter& out_;
  FlatCircuit circuit_;
  Scope scope_;
  ir::QubitNames qubits_;
  ClassicalBits bits_;
};

}  // namespace

void write_flat(const ir::Module& module, Version version, std::uint64_t max_operations,
                ir::LineWriter& out) {
  FlatWriter(module, version, max_operations, out).write();
}

}  // namespace qlathe::backends::qasm
