#include "backends/qasm/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "ir/figures.h"

namespace qlathe::backends::qasm {
namespace {

/// Keywords, built-in constants and functions, the gates of stdgates.inc, and then what OpenQASM 2
/// and Qiskit's qelib1.inc add.
constexpr std::string_view kReserved =
    " OPENQASM angle array barrier bit bool box break cal case complex const continue creg ctrl def"
    " default defcal defcalgrammar delay dim duration durationof else end extern false float for"
    " gate gphase if im in include input int inv let measure mutable negctrl nop output pow pragma"
    " qreg qubit readonly reset return stretch switch true uint void while"
    " U pi tau euler arccos arcsin arctan ceiling cos exp floor imag log mod popcount real rotl"
    " rotr sin sizeof sqrt tan"
    " CX ccx ch cp cphase crx cry crz cswap cu cx cy cz h id p phase rx ry rz s sdg swap sx t tdg"
    " u1 u2 u3 x y z"
    " acos asin atan c3sqrtx c3x c4x csx cu1 cu3 ln opaque rc3x rccx rxx rzz sxdg u u0 ";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

}  // namespace

std::string identifier(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(name, [](char c) { return !is_letter(c) && (c < '0' || c > '9'); }, '_');
  return !name.empty() && is_letter(name.front()) ? name : "n" + name;
}

std::string Scope::claim(std::string_view wanted) {
  std::string stem = identifier(wanted);
  if (version_ == Version::Two && stem.front() < 'a') stem.insert(0, "n");
  std::string name = stem;
  while (is_taken(name)) name = fmt::format("{}_{}", stem, ++last_suffix_[stem]);
  last_suffix_.emplace(name, 0);
  return name;
}

bool Scope::is_taken(const std::string& name) const {
  if (last_suffix_.contains(name)) return true;
  return outer_ ? outer_->is_taken(name) : kReserved.find(" " + name + " ") != kReserved.npos;
}

ir::QubitNames name_qubits(const ir::Function& function, std::uint64_t total_qubits, Scope& scope) {
  ir::QubitNames names;
  for (const ir::Register& reg : function.registers) {
    if (reg.size > 0) names.add(scope.claim(reg.name), reg.size);
  }
  const std::uint64_t below = total_qubits - function.qubit_count();
  if (below > 0) names.add(scope.claim("stack"), below);
  return names;
}

void write_preamble(const ir::Module& module, Version version, ir::LineWriter& out) {
  out << "// Written by qlathe " QLATHE_VERSION "\n"
      << (version == Version::Two ? "OPENQASM 2.0;\ninclude \"qelib1.inc\";\n"
                                  : "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n");
  const std::map<std::string, double> figures = ir::figures_of(module);
  const bool is_export =
      figures.contains("alpha") && !figures.contains("within") && !figures.contains("repetitions");
  const auto is_system = [](const ir::Register& reg) { return reg.name == "sys"; };
  if (!is_export || std::ranges::none_of(module[*module.entry].registers, is_system)) return;
  out << "// The operand is sys, lowest bit first. A run succeeds if all other qubits end in |0>, "
         "and\n"
         "// has then applied the operator over alpha. For a vector, sys starts in |0> too.\n";
}

void write_gate(const ir::Op& op, const ir::QubitNames& qubits, ir::LineWriter& out) {
  out << info(op.code).name;
  for (unsigned i = 0; i < info(op.code).qubits; ++i) {
    qubits.write(i == 0 ? out << ' ' : out << ", ", op.qubit(i));
  }
  out << ";\n";
}

}  // namespace qlathe::backends::qasm
