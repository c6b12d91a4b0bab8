#include "backends/qasm/structured.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include "backends/qasm/expressions.h"
#include "backends/qasm/syntax.h"
#include "ir/figures.h"
#include "ir/outputs.h"

namespace qlathe::backends::qasm {
namespace {

using ir::OpCode;
using ir::Type;
using Run = ir::QubitNames::Run;

constexpr std::array<std::string_view, 3> kTypeNames{"bit", "uint[64]", "float[64]"};
/// Parsers recurse on each ++, so a longer join is made in stages.
constexpr std::size_t kLongestJoin = 32;
constexpr std::size_t kWordsPerLine = 8;

/// What all functions share. A subroutine can neither declare an array nor see a global one, so it
/// takes the tables that it and its callees loop over as read-only references.
struct Program {
  const ir::Module& module;
  std::vector<std::uint64_t> total_qubits;
  std::vector<std::string> function_names;
  std::vector<std::string> table_names;
  std::vector<std::set<ir::TableId>> tables_needed;
};

std::string array_type(const ir::Table& table) {
  const std::string columns = table.columns == 1 ? "" : fmt::format(", {}", table.columns);
  return fmt::format("array[uint[{}], {}{}]", std::max(table.bits, 1U), table.rows, columns);
}

std::string slice(const Run& run) {
  if (run.count == run.reg->size) return run.reg->name;
  return fmt::format("{}[{}:{}]", run.reg->name, run.offset, run.offset + run.count - 1);
}

class FunctionWriter {
 public:
  FunctionWriter(const Program& program, ir::FunctionId id, Scope& scope, ir::LineWriter& out)
      : program_(program),
        id_(id),
        function_(program.module[id]),
        body_(*function_.body()),
        scope_(scope),
        out_(out),
        variables_(function_.variables.size()),
        expressions_(function_, variables_) {
    if (id == program.module.entry) name_outputs();
    qubits_ = name_qubits(function_, program.total_qubits[index(id)], scope);
    for (const ir::Register& reg : function_.registers) {
      if (reg.size > 0) roles_.push_back(ir::kRoleNames[index(reg.role)]);
    }
    roles_.resize(qubits_.registers().size(), "stack");
    name_variables();
  }

  void write_subroutine() {
    annotate_subroutine();
    std::vector<std::string> parameters;
    for (const auto& reg : qubits_.registers()) {
      parameters.push_back(fmt::format("qubit[{}] {}", reg.size, reg.name));
    }
    for (std::uint32_t i = 0; i < function_.parameter_count; ++i) {
      parameters.push_back(fmt::format("{} {}", type_name(ir::Variable{i}), variables_[i].text));
    }
    for (const ir::TableId table : program_.tables_needed[index(id_)]) {
      parameters.push_back(fmt::format("readonly {} {}", array_type(program_.module[table]),
                                       program_.table_names[index(table)]));
    }
    out_ << fmt::format("def {}({})", program_.function_names[index(id_)],
                        fmt::join(parameters, ", "));
    for (const ir::Variable result : function_.results) out_ << " -> " << type_name(result);
    out_ << " {\n";
    out_.indent();
    write_statements();
    for (const ir::Variable result : function_.results) {
      out_.line() << "return " << name(result) << ";\n";
    }
    out_.outdent();
    out_ << "}\n\n";
  }

  void write_entry() {
    const auto& registers = qubits_.registers();
    for (std::size_t i = 0; i < registers.size(); ++i) {
      out_ << "@qlathe.roles " << roles_[i] << "\nqubit[" << registers[i].size << "] "
           << registers[i].name << ";\n";
    }
    for (const auto& [name, kind, size] : outputs_) {
      constexpr std::array<std::string_view, 4> kTypes{"bit", "uint", "int", "float"};
      out_ << "output " << kTypes[index(kind)] << '[' << (kind == ir::OutputKind::Bits ? size : 64U)
           << "] " << name << ";\n";
    }
    for (std::size_t i = 0; i < registers.size(); ++i) {
      if (roles_[i] != "operand") out_ << "@qlathe.initial\nreset " << registers[i].name << ";\n";
    }
    for (const auto& [name, kind, size] : outputs_) {
      out_ << "@qlathe.initial\n" << name << " = ";
      if (kind == ir::OutputKind::Bits) {
        out_ << '"' << std::string(size, '0') << "\";\n";
      } else {
        out_ << (kind == ir::OutputKind::Real ? "0.0;\n" : "0;\n");
      }
    }
    write_statements();
  }

 private:
  const std::string& name(ir::Variable variable) const { return variables_[index(variable)].text; }
  Type type(ir::Variable variable) const { return function_.variables[index(variable)].type; }
  std::string_view type_name(ir::Variable variable) const {
    return kTypeNames[index(type(variable))];
  }

  void name_outputs() {
    outputs_ = ir::outputs_of(program_.module);
    auto result = function_.results.begin();
    for (auto& [name, kind, size] : outputs_) {
      name = scope_.claim(name);
      for (std::uint32_t i = 0; i < size; ++i) {
        variables_[index(*result++)] = {
            kind == ir::OutputKind::Bits ? fmt::format("{}[{}]", name, i) : name,
            kind == ir::OutputKind::Signed};
      }
    }
  }

  /// Each loop names and declares its own variables.
  void name_variables() {
    std::vector<bool> in_loop(variables_.size());
    for (const ir::Op& op : body_.ops) {
      if (op.code != OpCode::ForEach) continue;
      std::fill_n(in_loop.begin() + index(op.variable()), program_.module[op.table()].columns,
                  true);
    }
    for (std::uint32_t i = 0; i < variables_.size(); ++i) {
      if (in_loop[i] || !variables_[i].text.empty()) continue;
      variables_[i].text = scope_.claim(function_.variables[i].name);
      if (i >= function_.parameter_count) locals_.push_back(ir::Variable{i});
    }
  }

  void annotate_subroutine() {
    if (!roles_.empty()) out_ << fmt::format("@qlathe.roles {}\n", fmt::join(roles_, " "));
    if (function_.adjoint && !program_.function_names[index(*function_.adjoint)].empty()) {
      out_ << "@qlathe.adjoint " << program_.function_names[index(*function_.adjoint)] << '\n';
    }
    if (function_.shortcut != ir::Shortcut::None) {
      out_ << "@qlathe.shortcut " << ir::kShortcutNames[index(function_.shortcut)] << '\n';
    }
  }

  void write_statements() {
    for (const ir::Variable local : locals_) {
      out_.line() << type_name(local) << ' ' << name(local)
                  << (type(local) == Type::Real ? " = 0.0;\n" : " = 0;\n");
    }
    for (std::size_t i = 0; i < body_.ops.size(); ++i) {
      const ir::Op& op = body_.ops[i];
      const bool never_runs = (op.code == OpCode::Repeat && op.count() == 0) ||
                              (op.code == OpCode::ForEach && program_.module[op.table()].rows == 0);
      if (never_runs) {
        i = body_.block_end(i);
      } else {
        write_op(op);
      }
    }
  }

  void write_op(const ir::Op& op) {
    switch (op.code) {
      case OpCode::GlobalPhase:
        out_.line() << "gphase(" << real_literal(body_.rotation(op).angle) << ");\n";
        return;
      case OpCode::Measure:
        qubits_.write(out_.line() << name(op.variable()) << " = measure ", op.qubit(0));
        out_ << ";\n";
        return;
      case OpCode::Assign:
        return assign(op.variable(), expressions_.value(op.expression(), type(op.variable())));
      case OpCode::Call: return write_call(body_.call(op));
      case OpCode::Repeat:
        out_.line() << "for uint[64] " << scope_.claim("round") << " in [1:" << op.count()
                    << "] {\n";
        return out_.indent();
      case OpCode::ForEach: return open_table_loop(op);
      case OpCode::If:
      case OpCode::While:
        out_.line() << info(op.code).name << " (" << expressions_.condition(op.expression())
                    << ") {\n";
        return out_.indent();
      case OpCode::End:
        out_.outdent();
        out_.line() << "}\n";
        return;
      default: return write_gate(op, qubits_, out_.line());
    }
  }

  void assign(ir::Variable target, const std::string& value) {
    out_.line() << name(target) << " = "
                << (variables_[index(target)].is_signed ? as_signed(value) : value) << ";\n";
  }

  void open_table_loop(const ir::Op& op) {
    const ir::Table& table = program_.module[op.table()];
    const std::string row = scope_.claim("row");
    out_.line() << "@qlathe.rows\n";
    out_.line() << "for int[64] " << row << " in "
                << (op.backwards ? fmt::format("[{}:-1:0]", table.rows - 1)
                                 : fmt::format("[0:{}]", table.rows - 1))
                << " {\n";
    out_.indent();
    for (unsigned column = 0; column < table.columns; ++column) {
      const std::uint32_t i = index(op.variable()) + column;
      variables_[i].text = scope_.claim(function_.variables[i].name);
      out_.line() << "uint[64] " << variables_[i].text << " = "
                  << program_.table_names[index(op.table())] << '[' << row;
      if (table.columns > 1) out_ << ", " << column;
      out_ << "];\n";
    }
  }

  void write_call(const ir::Call& call) {
    const ir::Function& callee = program_.module[call.callee];
    std::vector<std::string> arguments;
    ir::QubitSpan rest = body_.qubits(call);
    std::uint32_t stack_used = 0;
    const auto pass_stack = [&](std::uint32_t count) {
      if (count > 0) arguments.push_back(slice({&qubits_.registers().back(), stack_used, count}));
      stack_used += count;
    };
    for (const ir::Register& reg : callee.registers) {
      if (reg.role == ir::Role::Scratch) {
        pass_stack(reg.size);
      } else if (reg.size > 0) {
        arguments.push_back(operand(rest.first(reg.size)));
        rest = rest.subspan(reg.size);
      }
    }
    pass_stack(program_.total_qubits[index(call.callee)] - callee.qubit_count());
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      arguments.push_back(expressions_.value(call.arguments[i], callee.variables[i].type));
    }
    for (const ir::TableId table : program_.tables_needed[index(call.callee)]) {
      arguments.push_back(program_.table_names[index(table)]);
    }
    const std::string text = fmt::format("{}({})", program_.function_names[index(call.callee)],
                                         fmt::join(arguments, ", "));
    if (call.result) {
      const Type returned = callee.variables[index(callee.results.front())].type;
      assign(*call.result, converted(text, returned, type(*call.result)));
    } else {
      out_.line() << text << ";\n";
    }
  }

  /// A slice if one will do, or else an alias that is declared here.
  std::string operand(ir::QubitSpan qubits) {
    std::vector<std::string> parts;
    for (const Run& run : qubits_.runs(qubits)) parts.push_back(slice(run));
    return parts.size() == 1 ? parts.front() : alias(parts);
  }

  std::string alias(std::span<const std::string> parts) {
    if (parts.size() > kLongestJoin) {
      std::vector<std::string> groups;
      for (std::size_t i = 0; i < parts.size(); i += kLongestJoin) {
        groups.push_back(alias(parts.subspan(i, std::min(kLongestJoin, parts.size() - i))));
      }
      return alias(groups);
    }
    std::string joined = scope_.claim("joined");
    out_.line() << fmt::format("let {} = {};\n", joined, fmt::join(parts, " ++ "));
    return joined;
  }

  const Program& program_;
  ir::FunctionId id_;
  const ir::Function& function_;
  const ir::Body& body_;
  Scope& scope_;
  ir::LineWriter& out_;
  ir::QubitNames qubits_;
  std::vector<std::string_view> roles_;  ///< Of each register in `qubits_`.
  std::vector<ir::Output> outputs_;
  std::vector<VariableName> variables_;
  std::vector<ir::Variable> locals_;
  ExpressionWriter expressions_;
};

void find_tables(Program& program, ir::FunctionId id) {
  const ir::Body& body = *program.module[id].body();
  std::set<ir::TableId>& tables = program.tables_needed[index(id)];
  for (const ir::Op& op : body.ops) {
    if (op.code == OpCode::ForEach && program.module[op.table()].rows > 0)
      tables.insert(op.table());
    if (op.code != OpCode::Call) continue;
    const std::set<ir::TableId>& below = program.tables_needed[index(body.call(op).callee)];
    tables.insert(below.begin(), below.end());
  }
}

void write_table(const ir::Table& table, const std::string& name, ir::LineWriter& out) {
  out << array_type(table) << ' ' << name << " = {";
  const std::size_t rows_per_line = std::max<std::size_t>(1, kWordsPerLine / table.columns);
  for (std::uint64_t row = 0; row < table.rows; ++row) {
    out << (row == 0 ? "" : ",") << (row % rows_per_line == 0 ? "\n  " : " ");
    if (table.columns > 1) out << '{';
    for (unsigned column = 0; column < table.columns; ++column) {
      out << (column == 0 ? "" : ", ") << table.at(row, column);
    }
    if (table.columns > 1) out << '}';
  }
  out << "\n};\n\n";
}

void write_pragmas(const ir::Module& module, const std::string& entry_name, ir::LineWriter& out) {
  out << "\npragma qlathe.format 1\n";
  if (!module.name.empty()) out << "pragma qlathe.circuit " << identifier(module.name) << '\n';
  out << "pragma qlathe.entry " << entry_name << '\n';
  if (const ir::Shortcut shortcut = module[*module.entry].shortcut;
      shortcut != ir::Shortcut::None) {
    out << "pragma qlathe.shortcut " << ir::kShortcutNames[index(shortcut)] << '\n';
  }
  for (const auto& [name, value] : ir::figures_of(module)) {
    out << "pragma qlathe.figure " << identifier(name) << ' ' << real_literal(value) << '\n';
  }
  out << '\n';
}

}  // namespace

void write_structured(const ir::Module& module, ir::LineWriter& out) {
  const std::uint32_t functions = module.function_count();
  Program program{module, ir::total_qubits(module), std::vector<std::string>(functions),
                  std::vector<std::string>(module.tables.size()),
                  std::vector<std::set<ir::TableId>>(functions)};
  std::vector<ir::FunctionId> subroutines = ir::callees_first(module);
  for (const ir::FunctionId id : subroutines) find_tables(program, id);
  subroutines.pop_back();
  const std::set<ir::TableId>& tables = program.tables_needed[index(*module.entry)];

  // The entry has first pick of names. A subroutine may reuse them, since it cannot see them.
  // Registers come next, since passes and the runtime find them by name.
  Scope global;
  Scope visible;
  FunctionWriter entry(program, *module.entry, global, out);
  for (const ir::FunctionId id : subroutines) {
    for (const ir::Register& reg : module[id].registers) {
      if (reg.size > 0) global.reserve(reg.name);
    }
  }
  const auto claim_visible = [&](std::string_view name) {
    return visible.claim(global.claim(name));
  };
  for (const ir::FunctionId id : subroutines) {
    program.function_names[index(id)] = claim_visible(module[id].name);
  }
  for (const ir::TableId id : tables) program.table_names[index(id)] = claim_visible("table");

  write_preamble(module, Version::Three, out);
  write_pragmas(module, Scope(&visible).claim(module[*module.entry].name), out);
  for (const ir::FunctionId id : subroutines) {
    Scope local(&visible);
    FunctionWriter(program, id, local, out).write_subroutine();
  }
  for (const ir::TableId id : tables) write_table(module[id], program.table_names[index(id)], out);
  entry.write_entry();
}

}  // namespace qlathe::backends::qasm
