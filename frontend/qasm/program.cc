#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "frontend/qasm/evaluator.h"
#include "frontend/qasm/limits.h"
#include "frontend/qasm/parser.h"
#include "ir/outputs.h"
#include "support/files.h"

namespace qlathe::frontend::qasm {
namespace {

/// So that `--set theta=1/2` is a half.
void make_real(Expression& expression) {
  if (expression.form == Form::Integer) {
    expression.form = Form::Real;
    expression.real = static_cast<double>(expression.integer);
  }
  for (Expression& operand : expression.operands) make_real(operand);
}

bool depends_on_run(const Symbol* symbol) {
  return std::ranges::any_of(symbol->cells, [](const Cell* cell) { return !cell->value.known(); });
}

}  // namespace

Evaluator::Evaluator(ir::Module& module, Sources& sources, Version version,
                     const ReadOptions& options)
    : module_(module),
      sources_(sources),
      version_(version),
      options_(options),
      entry_(budget_, options.ancillas),
      context_{&entry_, &entry_jump_},
      scopes_(1) {
  budget_.grant(kMaxSteps);
  entry_jump_.allocate();
  include_library(version == Version::Two ? kBuiltIn2 : kBuiltIn3);
}

void Evaluator::read_program(std::string_view text, const std::filesystem::path& path,
                             const char* skipped) {
  read_file_text(text, path, skipped);
  check_inputs_used();
  report_outputs();
  module_.entry = module_.add(entry_.finish("main"));
}

ir::FunctionId Evaluator::read_unitary(std::string_view text, const std::filesystem::path& path,
                                       bool controlled) {
  is_unitary_ = true;
  if (controlled) context_.controls = entry_.add_register("control", 1);
  read_file_text(text, path);
  check_inputs_used();
  std::vector<ir::Register>& registers = entry_.function().registers;
  registers.resize(context_.controls.size());
  registers.push_back({"sys", ir::Role::Operand, entry_.qubit_count() - (controlled ? 1 : 0)});
  return module_.add(entry_.finish(path.stem().string()));
}

void Evaluator::require_not_unitary(std::string_view what) const {
  if (!is_unitary_) return;
  throw Fault(fmt::format("a circuit that serves as a unitary cannot have {}", what),
              "remove it, or compile the file on its own");
}

void Evaluator::read_file_text(std::string_view text, const std::filesystem::path& path,
                               const char* skipped) {
  open_files_.push_back(path);
  budget_.grant(kStepsForByte * text.size());
  Parser parser(text, version_);
  PlainLine line;
  for (const char* at = first_statement(text); *at != '\0';) {
    const char* const start = at;
    try {
      const bool runs = jump().value == Scalar::word(0);
      if (const char* next = runs ? scan_plain_line(at, version_, Level::Top, line) : nullptr) {
        blaming(line.name, [&] { run_plain(line); });
        at = next;
      } else if (Statement statement = parser.statement(at); start != skipped) {
        const std::string_view place = statement.text;
        blaming(place, [&] { run_global(std::move(statement)); });
      }
    } catch (const Fault&) {
      const std::string_view word = word_at(start);
      if (is_keyword(word, version_) || !is_keyword(word, Version::Three) || find_gate(word)) throw;
      throw Fault(fmt::format("'{}' is OpenQASM 3, but this file is OpenQASM 2", word),
                  "make the version line `OPENQASM 3.0;`", word);
    }
    has_statement_ = true;
  }
  open_files_.pop_back();
  if (!has_statement_)
    throw Fault("the file holds no statement", "check that it is the right file");
}

void Evaluator::run_global(Statement statement) {
  if (jump().value.known() && jump().value.constant.word != 0) return;
  switch (statement.form) {
    case Action::Version:
      if (has_statement_ && open_files_.size() == 1) {
        throw Fault("the version line is not the first statement", "move it to the top");
      }
      if (statement.text.substr(0, statement.text.find('.')) ==
          (version_ == Version::Two ? "2" : "3")) {
        return;
      }
      throw Fault(fmt::format("OpenQASM {} cannot be read here", statement.text),
                  "use version 2 or 3, and the same in each included file");
    case Action::Include: return include(statement);
    case Action::Gate:
    case Action::Subroutine: return define(std::move(statement));
    default:
      check(statement);
      return unless_jumping(statement.effects, [&] { execute(statement); });
  }
}

void Evaluator::include_library(unsigned libraries) {
  libraries_ |= libraries;
  for (const LibraryGate& gate : library_gates()) {
    if ((gate.libraries & libraries) != 0) gates_.try_emplace(gate.name, Gate{&gate});
  }
}

void Evaluator::include(const Statement& statement) {
  const std::filesystem::path named(statement.text);
  if (named.filename() == "qelib1.inc") return include_library(kQelib | kQiskitExtras);
  if (named.filename() == "stdgates.inc") return include_library(kStdgates);
  const std::filesystem::path path = open_files_.back().parent_path() / named;
  std::error_code missing;  // read_file names the cause.
  for (const std::filesystem::path& open : open_files_) {
    if (!std::filesystem::equivalent(open, path, missing)) continue;
    throw Fault(fmt::format("the includes go round in a cycle through '{}'", statement.text),
                "remove one of them");
  }
  if (open_files_.size() > kMaxIncludeDepth) {
    throw Fault(fmt::format("includes nest more than {} deep", kMaxIncludeDepth),
                "include the files from the main one");
  }
  if (std::filesystem::is_other(path, missing)) {
    throw Fault(fmt::format("'{}' is not a regular file", statement.text), "include a text file");
  }
  std::string bytes;
  try {
    bytes = read_file(path);
  } catch (const InputError& error) {
    throw Fault(error.what(), "an include's path is relative to the file that holds it");
  }
  // Only the first reading of a file adds to the budget, or a few could include each other forever.
  if (!included_.insert(std::filesystem::canonical(path, missing)).second) {
    budget_.spend(2 * kStepsForByte * bytes.size() + 100 * kStepsForFunction);
  }
  read_file_text(sources_.add(path, std::move(bytes)), path);
}

void Evaluator::define(Statement definition) {
  const std::string_view name = definition.text;
  const bool is_gate = definition.form == Action::Gate;
  const std::optional<Gate> old = find_gate(name);
  const bool gives_way = old && !old->definition &&
                         (!is_gate || (old->library->libraries & libraries_) == kQiskitExtras);
  if ((old && !gives_way) || subroutines_.contains(name)) {
    throw Fault(fmt::format("'{}' is already defined", name),
                "rename it, or remove the earlier definition or include");
  }
  const Statement& kept = definitions_.emplace_back(std::move(definition));
  if (!is_gate) subroutines_[name] = &kept;
  check(kept);
  if (is_gate) {
    gates_[name] = {old ? old->library : nullptr, &kept, definitions_.size() - 1};
    return;
  }
  has_mutable_parameter_ =
      has_mutable_parameter_ || std::ranges::any_of(kept.parameters, &Parameter::is_mutable);
  subroutine_ends_ = subroutine_ends_ || (kept.children[0].effects.jumps & kEnd) != 0;
  inlines_subroutines_ = inlines_subroutines_ || subroutine_ends_ || mentions(kept, std::nullopt);
}

Value Evaluator::input_value(const Statement& declaration, const Type& type) {
  const std::string name(declaration.text);
  inputs_.insert(declaration.text);
  const std::string position = fmt::format("#{}", inputs_.size());
  const auto given = options_.inputs.find(options_.inputs.contains(position) ? position : name);
  if (options_.inputs.contains(position) && options_.inputs.contains(name)) {
    throw Fault(fmt::format("the input '{}' is given twice", name),
                "give it by name or by position");
  }
  if (given == options_.inputs.end()) {
    throw Fault(fmt::format("the input '{}' has no value", name),
                is_unitary_ ? fmt::format("give it one, as in qasm(path, {} = VALUE)", name)
                            : fmt::format("give it one with --set {}=VALUE", name));
  }
  std::string text = given->second;
  // A shell takes the quotes off a bit string.
  const bool is_bit_string = type.kind == Kind::Bits && text.size() == type.width &&
                             text.find_first_not_of("01") == std::string::npos;
  if (is_bit_string) text = '"' + text + '"';
  Expression value = Parser(sources_.add("--set " + name, std::move(text)), version_).expression();
  if (type.kind >= Kind::Angle) make_real(value);
  return blaming(value.text, [&] {
    if (type.is_integer()) {
      const Value number = evaluate(value);
      Value fitted = arithmetic().convert(number, type);
      if (arithmetic().binary("==", number, fitted).parts[0] == Scalar::word(1)) return fitted;
      throw Fault(fmt::format("this value does not fit the input's type, {}", type.spelling()),
                  "give another value, or change the declaration");
    }
    return evaluate_as(value, type);
  });
}

void Evaluator::check_inputs_used() const {
  std::set<std::string> positions;
  while (positions.size() < inputs_.size())
    positions.insert(fmt::format("#{}", positions.size() + 1));
  for (const auto& [name, value] : options_.inputs) {
    if (inputs_.contains(name) || positions.contains(name)) continue;
    throw Fault(fmt::format("the program has no input named '{}'", name),
                inputs_.empty()
                    ? (is_unitary_ ? "it declares none" : "it declares none, so leave out --set")
                    : fmt::format("its inputs are {}", fmt::join(inputs_, ", ")));
  }
}

void Evaluator::report_outputs() {
  if (outputs_.empty()) {
    const auto is_blank = [](const Symbol* symbol) {
      return std::ranges::all_of(symbol->cells, [](Cell* cell) { return cell->value == Scalar{}; });
    };
    outputs_ = global_variables_;
    std::erase_if(outputs_,
                  [](const Symbol* symbol) { return !symbol->is_bits && !depends_on_run(symbol); });
    if (!has_measured_ && std::ranges::all_of(outputs_, is_blank)) outputs_.clear();
  }
  std::set<std::string> names;
  for (const Symbol* output : outputs_) names.emplace(output->name);
  for (const Symbol* output : outputs_) {
    const Type& type = output->type;
    Symbol angle_bits{output->name, {Kind::Bits, type.width, type.shape}};
    if (type.kind == Kind::Angle) {
      angle_bits.allocate(arithmetic().convert(output->value(), angle_bits.type).parts);
      output = &angle_bits;
    }
    memory().save(output->cells);
    for (const Cell* cell : output->cells) entry_.function().results.push_back(*cell->variable);

    const bool is_bits = output->type.part_type() == ir::Type::Bit;
    const std::uint32_t size = is_bits ? type.width : 1;
    const ir::OutputKind kind = is_bits                   ? ir::OutputKind::Bits
                                : type.kind == Kind::Int  ? ir::OutputKind::Signed
                                : type.kind == Kind::Uint ? ir::OutputKind::Unsigned
                                                          : ir::OutputKind::Real;
    const std::size_t count = output->cells.size() / size;
    for (std::size_t i = 0; i < count; ++i) {
      std::string name(output->name);
      if (count > 1) name += fmt::format("_{}", i);
      while (count > 1 && !names.insert(name).second) name += '_';
      module_.outputs.push_back({std::move(name), kind, size});
    }
  }
  if (!invalid_index_line_) return;
  entry_.function().results.push_back(*invalid_index_line_);
  module_.outputs.push_back({std::string(ir::kInvalidIndexOutput), ir::OutputKind::Unsigned});
}

}  // namespace qlathe::frontend::qasm
