#include "ir/text/parse.h"

#include <set>
#include <utility>

#include "ir/text/body_parser.h"
#include "ir/verifier.h"

namespace qlathe::ir {
namespace {

class ModuleParser {
 public:
  ModuleParser(std::string_view text, const std::string& file_name)
      : text_(text), lexer_(text, file_name), values_(lexer_) {}

  Module parse() {
    header();
    find_functions();
    while (!lexer_.at_end()) item();
    if (module_.function_count() < function_offsets_.size()) {
      lexer_.fail_at(function_offsets_[module_.function_count()],
                     "this function lies inside something else");
    }
    // The passes would write the goal's functions again, and take these for their own.
    if (goal_operand(module_.goal) && !module_.entry && !function_offsets_.empty()) {
      lexer_.fail_at(function_offsets_.front(), "the module has a goal and functions, but no entry",
                     "add the line 'entry @NAME', or remove the functions");
    }
    verify();
    return std::move(module_);
  }

 private:
  void header() {
    const std::size_t start = lexer_.offset();
    if (!text_.substr(start).starts_with(text::kHeader)) {
      lexer_.expected(fmt::format("the header '{} {}'", text::kHeader, text::kVersion));
    }
    lexer_.seek(start + text::kHeader.size());
    const std::uint64_t version = lexer_.integer();
    if (version == text::kVersion) return;
    lexer_.fail_at(start,
                   fmt::format("this is version {} of the IR, but this qlathe reads version {}",
                               version, text::kVersion),
                   "use the qlathe that wrote it, or compile its source again");
  }

  /// Numbers the functions first, so that each can name later ones.
  void find_functions() {
    constexpr std::string_view kKeyword = "function";
    const std::size_t resume = lexer_.offset();
    for (std::size_t at = text_.find(kKeyword, resume); at != std::string_view::npos;
         at = text_.find(kKeyword, at + 1)) {
      const char before = text_[text_.find_last_not_of(" \t", at - 1)];
      if (before != '\n' && before != '\r') continue;
      lexer_.seek(at);
      if (!lexer_.accept(kKeyword) || !lexer_.accept('@')) continue;
      const FunctionId id{static_cast<std::uint32_t>(function_offsets_.size())};
      if (!values_.functions.emplace(lexer_.name(), id).second) {
        lexer_.fail_at(at, "an earlier function has the same name", "rename one of them");
      }
      function_offsets_.push_back(at);
    }
    lexer_.seek(resume);
  }

  void item() {
    const std::size_t start = lexer_.offset();
    if (lexer_.accept("function")) return function(start);
    if (lexer_.accept("table")) return table(start);
    if (lexer_.accept("encoding")) return encoding(start);
    if (lexer_.accept("output")) return module_.outputs.push_back(values_.read<Output>());
    if (lexer_.accept("figure")) {
      const std::string name = lexer_.name();
      if (!module_.figures.emplace(name, lexer_.real()).second)
        lexer_.fail_at(start, "this figure is given twice");
      return;
    }
    if (accept_once("module")) return values_.read(module_.name);
    if (accept_once("entry")) return values_.read(module_.entry);
    if (accept_once("goal")) return values_.read(module_.goal);
    if (accept_once("plan")) return values_.read(module_.plan);
    lexer_.expected("one of module, entry, output, figure, table, encoding, goal, plan, function");
  }

  bool accept_once(std::string_view keyword) {
    const std::size_t start = lexer_.offset();
    if (!lexer_.accept(keyword)) return false;
    if (!given_.insert(keyword).second)
      lexer_.fail_at(start, fmt::format("'{}' is given twice", keyword));
    return true;
  }

  void expect_number(char sigil, std::size_t next) {
    const std::size_t start = lexer_.offset();
    lexer_.expect(sigil);
    if (lexer_.integer() == next) return;
    lexer_.fail_at(start, fmt::format("expected {}{} here", sigil, next),
                   "number them in order, from 0");
  }

  void table(std::size_t start) {
    expect_number('$', module_.tables.size());
    module_.add(values_.read<Table>());
    table_offsets_.push_back(start);
    ++values_.table_count;
  }

  void encoding(std::size_t start) {
    expect_number('%', values_.encodings.size());
    const auto sizes = values_.read<std::vector<std::uint64_t>>();
    if (sizes.size() != 2) lexer_.fail_at(start, "an encoding's shape must be [rows, columns]");
    const text::Shape shape{sizes[0], sizes[1]};
    const auto form = values_.read<Form>();
    try {
      values_.encodings.push_back(
          std::visit([&](const auto& each) { return text::build(each, shape); }, form));
    } catch (Error& error) {
      error.locate(lexer_.place(start));
      throw;
    }
    const Encoding& built = *values_.encodings.back();
    if (built.rows == shape.rows && built.cols == shape.cols) return;
    lexer_.fail_at(start, fmt::format("the shape of this encoding is [{}, {}], not [{}, {}]",
                                      built.rows, built.cols, shape.rows, shape.cols));
  }

  void function(std::size_t start) {
    const std::uint32_t number = module_.function_count();
    if (number == function_offsets_.size() || function_offsets_[number] != start) {
      lexer_.fail_at(start, "expected 'function @NAME' at the start of a line");
    }
    lexer_.expect('@');
    Function function{lexer_.name()};
    lexer_.expect('{');
    registers(function);
    variables(function, "parameter");
    function.parameter_count = function.variables.size();
    variables(function, "variable");
    text::BodyParser body(module_, function, lexer_, values_, call_qubits_);
    while (lexer_.accept("result")) function.results.push_back(body.variable());
    if (lexer_.accept("shortcut")) values_.read(function.shortcut);
    if (lexer_.accept("undone_by")) values_.read(function.adjoint);
    values_.read(function.definition);
    std::vector<std::size_t>& offsets = operation_offsets_.emplace_back();
    if (auto* gates = std::get_if<std::shared_ptr<const Body>>(&function.definition)) {
      *gates = std::make_shared<const Body>(body.gates(offsets));
    }
    lexer_.expect('}');
    module_.add(std::move(function));
  }

  void registers(Function& function) {
    for (std::uint32_t qubits = 0; lexer_.accept("register");) {
      Register& reg = function.registers.emplace_back(lexer_.name());
      lexer_.expect('[');
      reg.size = lexer_.integer(kMaxQubits - qubits);
      lexer_.expect(']');
      values_.read(reg.role);
      qubits += reg.size;
    }
  }

  void variables(Function& function, std::string_view keyword) {
    while (lexer_.accept(keyword))
      function.variables.push_back({lexer_.name(), values_.read<Type>()});
  }

  void verify() const {
    const std::optional<Violation> found = find_violation(module_);
    if (!found) return;
    const char* const remedy = "docs/ir.md lists the rules that a module must keep";
    if (found->table) {
      lexer_.fail_at(table_offsets_[index(*found->table)], "invalid table: " + found->cause,
                     remedy);
    }
    if (!found->function) throw InputError(found->cause, remedy, Place{lexer_.place(0).file});
    const std::uint32_t function = index(*found->function);
    if (found->operation) {
      lexer_.fail_at(operation_offsets_[function][*found->operation],
                     "invalid operation: " + found->cause, remedy);
    }
    lexer_.fail_at(function_offsets_[function], "invalid function: " + found->cause, remedy);
  }

  std::string_view text_;
  text::Lexer lexer_;
  text::ValueParser values_;
  Module module_;
  std::set<std::string_view> given_;
  std::uint64_t call_qubits_ = 0;
  std::vector<std::size_t> table_offsets_;
  std::vector<std::size_t> function_offsets_;
  std::vector<std::vector<std::size_t>> operation_offsets_;
};

}  // namespace

Module parse(std::string_view text, const std::string& file_name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return ModuleParser(text, file_name).parse();
}

}  // namespace qlathe::ir
