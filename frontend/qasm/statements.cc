#include <algorithm>
#include <ranges>

#include "frontend/qasm/evaluator.h"
#include "frontend/qasm/limits.h"

namespace qlathe::frontend::qasm {
namespace {

Expression operand_of(const PlainOperand& operand) {
  if (operand.name == "$") return {Form::Physical, operand.name, {}, operand.index};
  Expression name{Form::Name, operand.name};
  if (operand.index == PlainOperand::kWhole) return name;
  return {Form::Index,
          operand.name,
          {std::move(name), {Form::Integer, operand.name, {}, operand.index}}};
}

/// What the grammar would have made of the line.
Statement statement_of(const PlainLine& line) {
  const Action gate = line.name == "reset"     ? Action::Reset
                      : line.name == "barrier" ? Action::Idle
                                               : Action::Application;
  Statement statement{.form = line.outcome ? Action::Assignment : gate, .text = line.name};
  for (const double angle : line.angles) {
    statement.arguments.push_back({Form::Real, line.name, {}, 0, angle});
  }
  for (const PlainOperand& qubit : line.qubits) statement.operands.push_back(operand_of(qubit));
  if (line.outcome) {
    statement.value = {Form::Measure, line.name, std::exchange(statement.operands, {})};
    statement.operands.push_back(operand_of(*line.outcome));
    statement.effects.assigned = {line.outcome->name};
  }
  if (!line.condition) return statement;
  const std::string_view bits = line.condition->bits.name;
  Statement branch{.form = Action::If, .text = bits, .effects = statement.effects};
  branch.value = operand_of(line.condition->bits);
  if (const std::optional<std::uint64_t> value = line.condition->value) {
    Expression comparison{Form::Binary, "=="};
    comparison.operands.push_back(std::move(branch.value));
    comparison.operands.push_back({Form::Integer, bits, {}, *value});
    branch.value = std::move(comparison);
  }
  branch.children.push_back(std::move(statement));
  return branch;
}

}  // namespace

void Evaluator::execute(const Statement& statement) {
  blaming(statement.text, [&] {
    const auto deeper = descend();
    dispatch(statement);
  });
}

void Evaluator::dispatch(const Statement& statement) {
  switch (statement.form) {
    case Action::Plain: return run_plain_lines(statement.text);
    case Action::Declaration: return declare(statement);
    case Action::Alias: {
      const Reference target = resolve_fixed(statement.value, "the index of an alias");
      if (target.word || target.is_copy()) throw wrong_type(target.type, "a part of a register");
      Symbol& alias = add_symbol(statement.text, target.type);
      alias.is_writable = target.symbol->is_writable;
      if (target.type.is_quantum()) {
        alias.qubits = target.qubits();
      } else {
        alias.cells = target.cells();
      }
      return;
    }
    case Action::Application: return apply(statement);
    case Action::Assignment: return assign(statement);
    case Action::Reset: return reset(statement);
    case Action::Idle:
      for (const Expression& operand : statement.operands) resolve_qubits(operand);
      return;
    case Action::Block: {
      const NewScope scope(*this);
      return run_block(statement.children);
    }
    case Action::If: return run_if(statement);
    case Action::While: return run_while(statement);
    case Action::For: return run_for(statement);
    case Action::Switch: return run_switch(statement);
    case Action::Jump: return run_jump(statement);
    case Action::Pragma:
    case Action::Version:
    case Action::Include:
    case Action::Gate:
    case Action::Subroutine: return;
  }
}

Symbol& Evaluator::add_symbol(std::string_view name, Type type) {
  budget_.spend(type.part_count() / 4);
  const auto [entry, is_new] = scopes_.back().try_emplace(name, Symbol{name, std::move(type)});
  if (is_new && name != "pi") return entry->second;
  throw Fault(fmt::format("'{}' is already declared", name), "give it another name", name);
}

Symbol& Evaluator::add_variable(std::string_view name, const Value& value) {
  Symbol& symbol = add_symbol(name, value.type);
  budget_.spend(4 * value.type.part_count());
  symbol.allocate();
  for (std::size_t i = 0; i < value.parts.size(); ++i)
    memory().store(symbol.storage[i], value.parts[i]);
  return symbol;
}

void Evaluator::declare(const Statement& declaration) {
  const Type type = resolve_type(declaration.type);
  const std::string_view qualifier = declaration.qualifier;
  const Expression& initial = declaration.value;
  if (type.is_quantum()) {
    if (initial || !qualifier.empty()) throw wrong_type(type, "a classical type");
    if (!physical_.qubits.empty()) throw mixed_qubits();
    declares_qubits_ = true;
    std::string name(declaration.text);
    add_symbol(declaration.text, type).qubits =
        out().add_register(std::move(name), type.part_count());
    return;
  }
  if (!qualifier.empty() && (qualifier == "const") == !initial) {
    throw Fault(fmt::format("this {} {} a value", qualifier, initial ? "cannot have" : "needs"),
                "a const is declared with a value, and an input or output without");
  }
  const bool measures = initial.form == Form::Measure && qualifier.empty();
  const Value value = qualifier == "input"   ? input_value(declaration, type)
                      : initial && !measures ? evaluate_as(initial, type)
                                             : Value{type};
  if (qualifier == "const" && !value.known()) throw not_constant("the value of a const");
  Symbol& symbol = add_variable(declaration.text, value);
  if (measures) measure_into({{&symbol, type}}, resolve_qubits(initial.operands[0]));
  symbol.is_bits = declaration.type.name == "bit";
  symbol.is_writable = qualifier != "const";
  symbol.is_constant = !symbol.is_writable;
  if (qualifier == "output") outputs_.push_back(&symbol);
  if (scopes_.size() == 1 && qualifier.empty()) global_variables_.push_back(&symbol);
}

void Evaluator::assign(const Statement& assignment) {
  if (assignment.operands.empty()) return void(evaluate(assignment.value));
  const Expression& operand = assignment.operands.front();
  Choices targets = resolve(operand);
  const Type type = targets.front().type;
  if (type.is_quantum()) throw wrong_type(type, "a classical variable");
  if (!targets.front().symbol->is_writable) {
    throw Fault(fmt::format("'{}' cannot be changed", operand.text),
                "drop its `const`, or make the parameter `mutable`");
  }
  const std::string_view op = assignment.qualifier;
  if (assignment.value.form == Form::Measure && op.empty()) {
    return measure_into(targets, resolve_qubits(assignment.value.operands[0]));
  }
  Value value = op.empty() ? evaluate_as(assignment.value, type) : evaluate(assignment.value);
  if (!op.empty())
    value = arithmetic().convert(arithmetic().binary(op, load(targets), value), type);
  for (const Reference& target : targets) {
    memory().branch(target.cells(), target.condition, [&] { memory().store(target, value); });
  }
}

void Evaluator::measure_into(const Choices& targets, const Choices& qubits) {
  require_not_unitary("a measurement");
  has_measured_ = true;
  const std::array operands{targets, qubits};
  const Type& type = targets.front().type;
  const std::size_t count = qubits.front().size();
  if (type.is_array() || type.kind > Kind::Bits) throw wrong_type(type, "bits for the outcome");
  if (type.width != count) {
    throw Fault(fmt::format("this measures {} into {}", counted(count, "qubit"),
                            counted(type.width, "bit")),
                "make the sizes equal, or index the larger register");
  }
  Cells changed;
  for (const Reference& target : targets)
    std::ranges::copy(target.cells(), std::back_inserter(changed));
  for_each_choice(operands, changed, [&](Chosen chosen) {
    const Reference& target = *chosen[0];
    Symbol outcome{"outcome", type};
    if (target.word) outcome.allocate();
    const Cells cells = target.word ? outcome.cells : target.cells();
    for (std::size_t i = 0; i < count; ++i) memory().measure(chosen[1]->qubit(i), *cells[i]);
    if (target.word) memory().store(target, outcome.value());
  });
}

void Evaluator::reset(const Statement& statement) {
  require_not_unitary("a reset");
  for (const Expression& operand : statement.operands) {
    for (const Reference& choice : resolve_qubits(operand)) {
      out().when(choice.condition, [&] {
        for (std::size_t i = 0; i < choice.size(); ++i)
          out().gate(ir::OpCode::Reset, choice.qubit(i));
      });
    }
  }
}

void Evaluator::run_plain_lines(std::string_view text) {
  if (!context_.inverse) {
    return for_each_plain_line(text, version_, [&](const PlainLine& line) { run_plain(line); });
  }
  std::vector<PlainLine> lines;
  for_each_plain_line(text, version_, [&](const PlainLine& line) { lines.push_back(line); });
  for (const PlainLine& line : lines | std::views::reverse) {
    blaming(line.name, [&] { run_plain(line); });
  }
}

/// A library gate on single qubits goes straight to the circuit.
void Evaluator::run_plain(const PlainLine& line) {
  budget_.spend(1);
  const std::optional<Gate> gate =
      line.condition || line.outcome ? std::nullopt : find_gate(line.name);
  plain_qubits_.clear();
  for (const auto& [name, position] : line.qubits) {
    const Symbol* symbol = name == "$" ? &physical_ : find_symbol(name);
    if (!symbol) break;
    const bool is_whole = position == PlainOperand::kWhole;
    if (is_whole ? symbol->type.kind != Kind::Qubit
                 : symbol->type.kind != Kind::Qubits || position >= symbol->qubits.size()) {
      break;
    }
    plain_qubits_.push_back(symbol->qubits[is_whole ? 0 : position]);
  }
  if (!gate || plain_qubits_.size() < line.qubits.size()) return execute(statement_of(line));
  check_gate_counts(line.name, *gate, line.angles.size(), line.qubits.size());
  require_distinct(plain_qubits_);
  plain_angles_.clear();
  for (const double angle : line.angles) plain_angles_.push_back(Scalar::real(angle));
  if (!gate->definition) return apply_gate(*gate, plain_angles_, plain_qubits_, {});
  // The gate's own plain lines would overwrite these.
  apply_gate(*gate, std::vector(plain_angles_), std::vector(plain_qubits_), {});
}

}  // namespace qlathe::frontend::qasm
