#include <algorithm>

#include "frontend/qasm/evaluator.h"
#include "frontend/qasm/limits.h"
#include "ir/outputs.h"
#include "support/bits.h"

namespace qlathe::frontend::qasm {
namespace {

/// A negative index counts from the end.
std::uint32_t position_in(std::int64_t index, std::uint32_t size) {
  if (index >= -std::int64_t{size} && index < size) return index < 0 ? index + size : index;
  throw Fault(fmt::format("the index {} is out of range for a size of {}", index, size),
              fmt::format("use 0 to {}; a range includes its last index", size - 1));
}

/// A word as a register of its bits.
Reference indexable(Reference subject) {
  if (subject.type.is_array() || subject.type.is_register()) return subject;
  if (!subject.type.is_word()) throw wrong_type(subject.type, "something that can be indexed");
  subject.word = subject.cells().front();
  subject.positions.reset();
  subject.type.kind = Kind::Bits;
  return subject;
}

/// The subject at these indices of one axis, which is dropped unless `keeps_axis`.
Reference picked(const Reference& subject, std::size_t axis, std::span<const std::uint32_t> indices,
                 bool keeps_axis) {
  Reference part{subject.symbol, subject.type,      std::vector<std::uint32_t>{},
                 subject.word,   subject.condition, subject.owned};
  Type& type = part.type;
  std::uint32_t& size = type.is_array() ? type.shape[axis] : type.width;
  std::size_t outer = 1;
  for (std::size_t i = 0; i < axis; ++i) outer *= type.shape[i];
  const std::size_t inner = subject.size() / outer / size;
  if (outer * indices.size() * inner > kMaxCells) throw wrong_type(type, "a smaller selection");
  for (std::size_t row = 0; row < outer; ++row) {
    for (const std::uint32_t index : indices) {
      for (std::size_t i = 0; i < inner; ++i) {
        part.positions->push_back(subject.at((row * size + index) * inner + i));
      }
    }
  }
  size = indices.size();
  if (keeps_axis) return part;
  if (type.is_array()) {
    type.shape.erase(type.shape.begin() + static_cast<std::ptrdiff_t>(axis));
  } else {
    type.kind = type.kind == Kind::Bits ? Kind::Bool : Kind::Qubit;
  }
  return part;
}

bool is_slice(const Expression& selector) {
  return selector.form == Form::Range || selector.form == Form::List;
}

}  // namespace

Symbol* Evaluator::find_symbol(std::string_view name) {
  for (std::size_t i = scopes_.size(); i-- > context_.first_scope;) {
    if (const auto found = scopes_[i].find(name); found != scopes_[i].end()) return &found->second;
  }
  const auto global = scopes_.front().find(name);
  return global != scopes_.front().end() && global->second.is_constant ? &global->second : nullptr;
}

Fault Evaluator::unknown_name(std::string_view name) {
  return {fmt::format("'{}' is not declared", name),
          "check the spelling, and declare it before its first use", name};
}

Fault Evaluator::mixed_qubits() {
  return {"the program mixes physical qubits, such as $0, with declared ones", "use one kind"};
}

Reference Evaluator::physical_qubit(std::uint64_t number) {
  if (declares_qubits_) throw mixed_qubits();
  if (physical_.qubits.empty()) physical_.qubits = entry_.add_register("q", 1);
  if (number >= physical_.qubits.size()) {
    entry_.resize_last_register(std::min<std::uint64_t>(number, kMaxRegisterSize) + 1);
    while (number >= physical_.qubits.size()) {
      physical_.qubits.push_back(ir::Qubit{index(physical_.qubits.back()) + 1});
    }
  }
  return {&physical_, {Kind::Qubit, 1}, std::vector{static_cast<std::uint32_t>(number)}};
}

Choices Evaluator::resolve(const Expression& expression) {
  return blaming(expression.text, [&]() -> Choices {
    const auto deeper = descend();
    if (expression.form == Form::Physical) return {physical_qubit(expression.integer)};
    if (expression.form == Form::Binary && expression.text == "++")
      return {concatenate(expression)};
    if (expression.form == Form::Name) {
      if (Symbol* symbol = find_symbol(expression.text)) return {{symbol, symbol->type}};
      const std::optional<double> constant = constant_named(expression.text);
      if (!constant) throw unknown_name(expression.text);
      return {temporary(Value::real(Scalar::real(*constant)))};
    }
    if (expression.form != Form::Index) return {temporary(evaluate(expression))};
    Choices choices = resolve(expression.operands[0]);
    const std::span selectors = std::span(expression.operands).subspan(1);
    if (selectors.size() > std::max<std::size_t>(1, choices.front().type.shape.size())) {
      throw wrong_type(choices.front().type,
                       fmt::format("an array of {} dimensions", selectors.size()));
    }
    std::size_t axis = 0;
    for (const Expression& selector : selectors) {
      choices = select(choices, selector, axis);
      if (is_slice(selector)) ++axis;
    }
    return choices;
  });
}

Choices Evaluator::resolve_qubits(const Expression& expression) {
  Choices choices = resolve(expression);
  if (choices.front().type.is_quantum()) return choices;
  return blaming(expression.text,
                 [&]() -> Choices { throw wrong_type(choices.front().type, "qubits"); });
}

Reference Evaluator::resolve_fixed(const Expression& expression, std::string_view what) {
  Choices choices = resolve(expression);
  if (!choices.front().condition.known()) throw not_constant(what);
  return std::move(choices.front());
}

Reference Evaluator::concatenate(const Expression& expression) {
  const Reference left = resolve_fixed(expression.operands[0], "an index in a concatenation");
  const Reference right = resolve_fixed(expression.operands[1], "an index in a concatenation");
  const auto is_bits = [](const Reference& part) {
    return part.type.kind <= Kind::Bits && !part.type.is_array() && !part.word && !part.is_copy();
  };
  const bool is_quantum = left.type.is_quantum() && right.type.is_quantum();
  if (!is_quantum && !(is_bits(left) && is_bits(right))) {
    return temporary(arithmetic().binary("++", memory().load(left), memory().load(right)));
  }
  const Type type{is_quantum ? Kind::Qubits : Kind::Bits, left.type.width + right.type.width};
  if (type.width > kMaxRegisterSize) throw wrong_type(type, "a smaller register");
  budget_.spend(type.width / 8);
  const auto whole = std::make_shared<Symbol>(Symbol{"joined", type});
  whole->is_writable = left.symbol->is_writable && right.symbol->is_writable;
  for (const Reference* part : {&left, &right}) {
    if (is_quantum) {
      std::ranges::copy(part->qubits(), std::back_inserter(whole->qubits));
    } else {
      std::ranges::copy(part->cells(), std::back_inserter(whole->cells));
    }
  }
  require_distinct(whole->qubits);
  return {.symbol = whole.get(), .type = type, .owned = whole};
}

std::vector<std::uint32_t> Evaluator::listed_positions(const Expression& selector,
                                                       std::uint32_t size) {
  const auto position = [&](const Expression& index) {
    return position_in(constant_integer(index, "an index in a slice"), size);
  };
  const std::vector<Expression>& parts = selector.operands;
  std::vector<std::uint32_t> positions;
  if (selector.form == Form::List) {
    std::ranges::transform(parts, std::back_inserter(positions), position);
    return positions;
  }
  const std::int64_t step = parts[1] ? constant_integer(parts[1], "the step of a slice") : 1;
  const std::int64_t first = parts[0] ? position(parts[0]) : step > 0 ? 0 : size - 1;
  const std::int64_t last = parts[2] ? position(parts[2]) : step > 0 ? size - 1 : 0;
  if (step == 0 || (first != last && (first < last) != (step > 0))) {
    throw Fault("this slice is empty", "write it as [first:last] or [first:step:last]");
  }
  for (std::int64_t i = 0; i <= (last - first) / step; ++i) positions.push_back(first + i * step);
  return positions;
}

Choices Evaluator::select(const Choices& subjects, const Expression& selector, std::size_t axis) {
  using ir::ExprKind;
  const Type type = indexable(subjects.front()).type;
  const std::uint32_t size = type.is_array() ? type.shape[axis] : type.width;
  std::vector<std::uint32_t> indices;
  Scalar index;
  if (is_slice(selector)) {
    indices = listed_positions(selector, size);
  } else {
    index = out().keep(arithmetic().word(evaluate(selector)));
    if (index.known()) {
      indices = {position_in(static_cast<std::int64_t>(index.constant.word), size)};
    } else if (low_mask(out().bits_of(index)) >= size) {
      const Scalar from_start = out().compute(ExprKind::Plus, index, Scalar::word(size));
      report_invalid_index(out().compute(ExprKind::Less, Scalar::word(2 * size - 1), from_start),
                           selector.text);
    }
  }
  Choices choices;
  for (const Reference& given : subjects) {
    const Reference subject = indexable(given);
    if (index.known()) choices.push_back(picked(subject, axis, indices, is_slice(selector)));
    for (std::uint32_t i = 0; !index.known() && i < size; ++i) {
      const auto equals = [&](std::int64_t value) {
        return out().compute(ExprKind::Equal, index, Scalar::word(value));
      };
      const Scalar matches = out().compute(ExprKind::Or, equals(i), equals(std::int64_t{i} - size));
      if (matches.known() && i > 0) continue;
      choices.push_back(picked(subject, axis, {&i, 1}, false));
      choices.back().condition = out().compute(ExprKind::And, subject.condition, matches);
    }
    budget_.spend(choices.back().size() / 8);
  }
  return choices;
}

void Evaluator::report_invalid_index(Scalar invalid, std::string_view place) {
  if (&out() != &entry_) {
    throw Fault(
        "in a gate, an index that may be out of range must be known before the circuit runs",
        "shorten the loop, or use `def`", place, Fault::Reason::NeedsEntry);
  }
  if (!invalid_index_line_) {
    invalid_index_line_ = entry_.variable(std::string(ir::kInvalidIndexOutput), ir::Type::Word);
  }
  entry_.when(entry_.compute(ir::ExprKind::And, is_needed_, invalid), [&] {
    entry_.assign(*invalid_index_line_, Scalar::word(sources_.line_of(&place.front())));
  });
}

Value Evaluator::load(const Choices& choices) {
  if (choices.front().condition.known()) return memory().load(choices.front());
  Symbol chosen{"chosen", choices.front().type};
  chosen.allocate();
  for (const Reference& choice : choices) {
    memory().branch(chosen.cells, choice.condition,
                    [&] { memory().store({&chosen, chosen.type}, memory().load(choice)); });
  }
  return chosen.value();
}

void Evaluator::for_each_choice(std::span<const Choices> operands, const Cells& changed,
                                const std::function<void(Chosen)>& use, std::string_view place) {
  std::vector<const Reference*> chosen;
  std::vector<std::size_t> open;
  for (const Choices& choices : operands) {
    if (!choices.front().condition.known()) open.push_back(chosen.size());
    chosen.push_back(&choices.front());
  }
  if (open.empty()) return use(chosen);
  const std::function<void(std::size_t)> choose = [&](std::size_t level) {
    if (level == open.size()) {
      try {
        return use(chosen);
      } catch (const Fault& fault) {
        if (fault.reason != Fault::Reason::RepeatedQubit || fault.at) throw;
        return report_invalid_index(Scalar::word(1), place);
      }
    }
    for (const Reference& choice : operands[open[level]]) {
      chosen[open[level]] = &choice;
      memory().branch(changed, choice.condition, [&] { choose(level + 1); });
    }
  };
  choose(0);
}

}  // namespace qlathe::frontend::qasm
