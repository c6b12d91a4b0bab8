#include "frontend/qasm/parser.h"

#include <QasmParser.h>

#include <algorithm>
#include <charconv>
#include <typeinfo>

#include "frontend/qasm/lexer.h"
#include "frontend/qasm/limits.h"
#include "frontend/qasm/plain_lines.h"

namespace qlathe::frontend::qasm {
namespace {

using antlr4::Token;
using Rules = grammar::QasmParser;

/// Stops at the first slip, and before the stack can overflow.
class FirstSlip : public antlr4::DefaultErrorStrategy {
 public:
  explicit FirstSlip(const Lexer& lexer) : lexer_(lexer) {}

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    stop(*parser, error.getOffendingToken());
  }
  Token* recoverInline(antlr4::Parser* parser) override {
    stop(*parser, parser->getCurrentToken());
  }
  void sync(antlr4::Parser* parser) override {
    if (static_cast<unsigned>(parser->getContext()->depth()) > kMaxSyntaxDepth) {
      throw nested_too_deep(lexer_.text_of(parser->getCurrentToken()));
    }
  }

 private:
  [[noreturn]] void stop(antlr4::Parser& parser, const Token* token) const {
    const std::string_view text = lexer_.text_of(token);
    if (token->getType() == Rules::OPEN_COMMENT) {
      throw Fault("this comment has no end", "close it with */", text);
    }
    if (token->getType() == Rules::STRAY) throw stray(text);
    antlr4::TokenStream& tokens = *parser.getTokenStream();
    const std::size_t position = token->getTokenIndex();
    const bool at_end = token->getType() == Token::EOF;
    if (position > 0) {
      const Token* previous = tokens.get(position - 1);
      const std::string_view before = lexer_.text_of(previous);
      const std::string_view after = before.substr(before.find_last_not_of(" \t\r\n") + 1);
      const std::size_t kind = previous->getType();
      const bool may_end = kind == Rules::NAME || kind == Rules::INTEGER || kind == Rules::REAL ||
                           kind == Rules::STRING || kind == Rules::PHYSICAL ||
                           kind == Rules::CLOSE || kind == Rules::CLOSE_SQUARE;
      if (may_end && (at_end || line_end(std::to_address(after.begin())) < text.data())) {
        throw Fault("the statement is not finished at the end of this line",
                    "end it with ';', and check its commas and brackets", after);
      }
      if (at_end)
        throw Fault("the file ends inside a statement", "finish it, or close its block", after);
    }
    throw Fault(fmt::format("did not expect '{}' here", text.substr(0, 40)),
                !text.empty() && starts_word(text.front()) && token->getType() != Rules::NAME
                    ? "this keyword cannot be a name; if it starts a statement, end the one before"
                    : "check the commas, semicolons and brackets before it, and the version line",
                text);
  }

  static Fault stray(std::string_view text) {
    if (text == "\"" || text == "'") {
      return {"this string has no end", "close it on the same line", text};
    }
    const auto byte = static_cast<unsigned char>(text.front());
    return {byte > ' ' && byte < 0x7f
                ? fmt::format("'{}' has no meaning here", text)
                : fmt::format("a character that starts with the byte 0x{:02X} has no meaning here",
                              byte),
            "outside comments, blanks, quotes and signs must be plain ASCII, and names UTF-8",
            text};
  }

  const Lexer& lexer_;
};

/// Reads the number at the start of a literal.
void read_number(Expression& literal) {
  std::string digits(literal.text);
  std::erase(digits, '_');
  const char* end = digits.data() + digits.size();
  if (literal.form != Form::Integer && literal.form != Form::Physical) {
    if (std::from_chars(digits.data(), end, literal.real).ec == std::errc{}) return;
    throw Fault("this number is out of range", "keep it between 1e-308 and 1e308", literal.text);
  }
  const char mark = digits.size() > 1 ? static_cast<char>(digits[1] | 0x20) : '0';
  const int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
  const std::size_t skipped = literal.form == Form::Physical ? 1 : base == 10 ? 0 : 2;
  const std::errc failure = std::from_chars(digits.data() + skipped, end, literal.integer, base).ec;
  if (failure == std::errc{}) return;
  if (failure == std::errc::invalid_argument || literal.form == Form::Physical) {
    throw Fault("this number cannot be read", "check its digits", literal.text);
  }
  literal.form = Form::WideInteger;
  literal.integer = base;
}

/// Turns ANTLR's tree into ours.
class TreeReader {
 public:
  explicit TreeReader(const Lexer& lexer) : lexer_(lexer) {}

  Statement read(Rules::StatementContext* tree) {
    Statement statement = read_action(tree->action());
    for (auto* annotation : tree->ANNOTATION()) {
      statement.annotations.push_back(text(annotation).substr(1));
    }
    note_effects(statement);
    return statement;
  }

  Expression read(Rules::ExpressionContext* tree) {
    if (!tree) return {};
    const Temporarily deeper(depth_, depth_ + 1);
    const std::string_view first = text(tree->getStart());
    if (depth_ > kMaxSyntaxDepth) throw nested_too_deep(first);
    if (is<Rules::LiteralContext>(tree)) return read_literal(tree->getStart());
    if (auto* name = is<Rules::NameContext>(tree)) {
      return {name->children.size() > 1 ? Form::Call : Form::Name, first,
              read(name->expressions())};
    }
    if (auto* binary = is<Rules::BinaryContext>(tree)) {
      const bool is_power = binary->op->getType() == Rules::POWER;
      Expression result = node(is_power ? Form::Power : Form::Binary, text(binary->op),
                               read(binary->expression(0)));
      result.operands.push_back(read(binary->expression(1)));
      return result;
    }
    if (auto* group = is<Rules::GroupContext>(tree)) return read(group->expression());
    if (auto* unary = is<Rules::UnaryContext>(tree)) {
      return node(Form::Unary, first, read(unary->expression()));
    }
    if (auto* index = is<Rules::IndexContext>(tree)) {
      return indexed(read(index->expression()), index->subscript());
    }
    if (auto* cast = is<Rules::CastContext>(tree)) {
      Expression result = node(Form::Cast, first, read(cast->expression()));
      result.type = std::make_shared<const TypeSyntax>(read(cast->type()));
      return result;
    }
    if (auto* list = is<Rules::ListContext>(tree)) {
      return {Form::List, first, read(list->expressions())};
    }
    if (auto* outcome = is<Rules::OutcomeContext>(tree)) {
      return node(Form::Measure, first, read(outcome->operand()));
    }
    return {Form::Duration, first};
  }

 private:
  template <class Context>
  static Context* is(antlr4::ParserRuleContext* tree) {
    return &typeid(*tree) == &typeid(Context) ? static_cast<Context*>(tree) : nullptr;
  }
  std::string_view text(const Token* token) const { return lexer_.text_of(token); }
  std::string_view text(antlr4::tree::TerminalNode* leaf) const { return text(leaf->getSymbol()); }

  static Expression node(Form form, std::string_view at, Expression operand) {
    Expression result{form, at};
    result.operands.push_back(std::move(operand));
    return result;
  }

  Expression read_literal(const Token* token) const {
    Expression literal{Form::Integer, text(token)};
    switch (token->getType()) {
      case Rules::DURATION: return {Form::Duration, literal.text};
      case Rules::STRING: return {Form::BitString, literal.text};
      case Rules::BOOLEAN: return {Form::Boolean, literal.text};
      case Rules::REAL: literal.form = Form::Real; break;
      case Rules::IMAGINARY: literal.form = Form::Imaginary; break;
      case Rules::PHYSICAL: literal.form = Form::Physical; break;
      default: break;
    }
    read_number(literal);
    return literal;
  }

  template <class Context>
  auto read_all(const std::vector<Context*>& trees) {
    std::vector<decltype(read(trees.front()))> parts;
    parts.reserve(trees.size());
    for (Context* tree : trees) parts.push_back(read(tree));
    return parts;
  }
  std::vector<Expression> read(Rules::ExpressionsContext* tree) {
    return tree ? read_all(tree->expression()) : std::vector<Expression>{};
  }
  std::vector<Expression> read(Rules::OperandsContext* tree) {
    return tree ? read_all(tree->operand()) : std::vector<Expression>{};
  }
  Expression read(Rules::SizeContext* tree) { return read(tree ? tree->expression() : nullptr); }

  Expression read(Rules::OperandContext* tree) {
    if (tree->PHYSICAL()) return read_literal(tree->getStart());
    Expression operand{Form::Name, text(tree->getStart())};
    if (tree->children.size() > kMaxSyntaxDepth) throw nested_too_deep(operand.text);
    for (auto* subscript : tree->subscript()) operand = indexed(std::move(operand), subscript);
    return operand;
  }

  Expression indexed(Expression subject, Rules::SubscriptContext* tree) {
    const std::string_view at = subject.text;
    Expression result = node(Form::Index, at, std::move(subject));
    for (auto* selector : tree->selector()) result.operands.push_back(read(selector));
    return result;
  }

  Expression read(Rules::SelectorContext* tree) {
    Rules::RangeContext* range = tree->range();
    if (!range) return read(tree->first);
    const bool has_step = range->children.size() > (range->second ? 2U : 1U);
    Expression result = node(Form::Range, text(tree->getStart()), read(tree->first));
    result.operands.push_back(read(has_step ? range->second : nullptr));
    result.operands.push_back(read(has_step ? range->third : range->second));
    return result;
  }

  TypeSyntax read(Rules::TypeContext* tree) {
    if (!tree) return {};
    const std::string_view name = text(tree->getStart());
    if (name != "array") return {name, read(tree->size())};
    TypeSyntax type = read(tree->type());
    if (type.is_array() || type.name == "qubit") {
      throw Fault("an array cannot hold arrays or qubits",
                  "write array[int, 2, 3] for two dimensions, or qubit[n]", type.name);
    }
    type.dimensions = read(tree->expressions());
    type.rank = read(tree->expression());
    return type;
  }

  TypeSyntax register_type(antlr4::ParserRuleContext* tree, Rules::SizeContext* size) {
    return {text(tree->getStart()) == "qreg" ? "qubit" : "bit", read(size)};
  }

  Parameter read(Rules::ParameterContext* tree) {
    return {text(tree->NAME()),
            tree->type() ? read(tree->type()) : register_type(tree, tree->size()),
            text(tree->getStart()) == "mutable"};
  }

  Modifier read(Rules::ModifierContext* tree) {
    return {text(tree->getStart()), read(tree->expression())};
  }

  Statement read(Rules::BlockContext* tree) {
    Statement block{.form = Action::Block, .text = text(tree->getStart())};
    block.children = read_all(tree->statement());
    note_effects(block);
    return block;
  }

  /// A body without braces has its own scope too.
  Statement read_body(Rules::StatementContext* tree) {
    Statement body = read(tree);
    if (body.form == Action::Block) return body;
    Statement block{.form = Action::Block, .text = body.text, .effects = body.effects};
    block.children.push_back(std::move(body));
    return block;
  }

  template <class Context>
  Statement read_gate(Context* tree) {
    Statement gate{.form = Action::Gate, .text = text(tree->NAME())};
    if (tree->angles) {
      for (auto* name : tree->angles->NAME()) gate.parameters.push_back({text(name)});
    }
    for (auto* name : tree->qubits->NAME()) gate.operands.push_back({Form::Name, text(name)});
    return gate;
  }

  Statement assignment(Rules::OperandContext* target, std::string_view op, Expression value) {
    Statement statement{.form = Action::Assignment, .text = value.text, .qualifier = op};
    statement.value = std::move(value);
    if (target) statement.operands.push_back(read(target));
    if (target) statement.text = statement.operands.front().text;
    return statement;
  }

  Statement read_action(Rules::ActionContext* tree) {
    const std::string_view first = text(tree->getStart());
    if (is<Rules::PlainContext>(tree)) return {.form = Action::Plain, .text = first};
    if (auto* rule = is<Rules::ApplicationContext>(tree)) {
      return {.form = Action::Application,
              .text = text(rule->NAME()),
              .arguments = read(rule->angles),
              .operands = read(rule->operands()),
              .modifiers = read_all(rule->modifier())};
    }
    if (auto* rule = is<Rules::AssignmentContext>(tree)) {
      return assignment(rule->operand(), {}, read(rule->expression()));
    }
    if (auto* rule = is<Rules::UpdateContext>(tree)) {
      const std::string_view op = text(rule->op);
      return assignment(rule->operand(), op.substr(0, op.size() - 1), read(rule->expression()));
    }
    if (auto* rule = is<Rules::MeasurementContext>(tree)) {
      return assignment(rule->operand(1), {}, node(Form::Measure, first, read(rule->operand(0))));
    }
    if (auto* rule = is<Rules::ResetContext>(tree)) {
      return {.form = Action::Reset, .text = first, .operands = read(rule->operands())};
    }
    if (auto* rule = is<Rules::IdleContext>(tree)) {
      return {.form = Action::Idle,
              .text = first,
              .value = read(rule->size()),
              .operands = read(rule->operands())};
    }
    if (auto* rule = is<Rules::AliasContext>(tree)) {
      return {.form = Action::Alias, .text = text(rule->NAME()), .value = read(rule->expression())};
    }
    if (auto* rule = is<Rules::JumpContext>(tree)) {
      return {.form = Action::Jump, .text = first, .value = read(rule->expression())};
    }
    if (std::optional<Statement> control = read_control(tree, first)) return std::move(*control);
    return read_declaration(tree, first);
  }

  std::optional<Statement> read_control(Rules::ActionContext* tree, std::string_view first) {
    if (auto* rule = is<Rules::ScopeContext>(tree)) {
      Statement block{.form = Action::Block, .text = first};
      block.children = read_all(rule->block()->statement());
      return block;
    }
    Statement statement{.text = first};
    if (auto* branch = is<Rules::BranchContext>(tree)) {
      statement.form = Action::If;
      statement.value = read(branch->expression());
      for (auto* body : branch->statement()) statement.children.push_back(read_body(body));
    } else if (auto* loop = is<Rules::WhileLoopContext>(tree)) {
      statement.form = Action::While;
      statement.value = read(loop->expression());
      statement.children.push_back(read_body(loop->statement()));
    } else if (auto* each = is<Rules::ForLoopContext>(tree)) {
      statement = {.form = Action::For, .text = text(each->NAME()), .type = read(each->type())};
      statement.value = each->selector() ? read(each->selector()) : read(each->expression());
      statement.children.push_back(read_body(each->statement()));
    } else if (auto* choice = is<Rules::ChoiceContext>(tree)) {
      statement.form = Action::Switch;
      statement.value = read(choice->expression());
      statement.children = read_all(choice->block());
      auto child = statement.children.begin();
      for (auto* labels : choice->expressions()) child++->arguments = read(labels);
    } else if (!is<Rules::NothingContext>(tree)) {
      return std::nullopt;
    }
    return statement;
  }

  Statement read_declaration(Rules::ActionContext* tree, std::string_view first) {
    if (auto* rule = is<Rules::DeclarationContext>(tree)) {
      return {.form = Action::Declaration,
              .text = text(rule->NAME()),
              .qualifier = rule->type()->getStart() == tree->getStart() ? "" : first,
              .type = read(rule->type()),
              .value = read(rule->expression())};
    }
    if (auto* rule = is<Rules::RegisterContext>(tree)) {
      return {.form = Action::Declaration,
              .text = text(rule->NAME()),
              .type = register_type(tree, rule->size())};
    }
    if (auto* rule = is<Rules::OpaqueContext>(tree)) return read_gate(rule);
    if (auto* rule = is<Rules::GateContext>(tree)) {
      Statement gate = read_gate(rule);
      gate.children.push_back(read(rule->block()));
      return gate;
    }
    if (auto* rule = is<Rules::SubroutineContext>(tree)) {
      Statement subroutine{.form = Action::Subroutine,
                           .text = text(rule->NAME()),
                           .type = read(rule->type()),
                           .parameters = read_all(rule->parameter())};
      subroutine.children.push_back(read(rule->block()));
      return subroutine;
    }
    if (auto* rule = is<Rules::IncludeContext>(tree)) {
      const std::string_view quoted = text(rule->STRING());
      return {.form = Action::Include, .text = quoted.substr(1, quoted.size() - 2)};
    }
    if (auto* rule = is<Rules::VersionContext>(tree)) {
      return {.form = Action::Version, .text = text(rule->REAL() ? rule->REAL() : rule->INTEGER())};
    }
    if (is<Rules::PragmaContext>(tree)) {
      return {.form = Action::Pragma, .text = first.substr(first.find("pragma") + 6)};
    }
    if (first == "extern") {
      throw Fault("'extern' functions are not supported, since their code is not in the file",
                  "define the function with 'def'", first);
    }
    throw Fault(fmt::format("'{}' is pulse-level code, which is not supported", first),
                "remove the calibrations, and define each gate with 'gate'", first);
  }

  const Lexer& lexer_;
  unsigned depth_ = 0;
};

}  // namespace

class Parser::Engine {
 public:
  Engine(std::string_view text, Version version)
      : text_(text),
        bytes_(text),
        lexer_(bytes_, text, version),
        tokens_(&lexer_),
        rules_(&tokens_) {
    rules_.removeErrorListeners();
    rules_.setErrorHandler(std::make_shared<FirstSlip>(lexer_));
    rules_.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
        antlr4::atn::PredictionMode::SLL);
  }

  Statement statement(const char*& at) {
    restart(at);
    Statement parsed = TreeReader(lexer_).read(rules_.statement());
    at = lexer_.text_of(tokens_.LT(1)).data();
    return parsed;
  }

  Expression expression() {
    restart(first_statement(text_));
    Expression parsed = TreeReader(lexer_).read(rules_.expression());
    if (tokens_.LA(1) == Token::EOF) return parsed;
    throw Fault("more follows the value", "give one expression", lexer_.text_of(tokens_.LT(1)));
  }

 private:
  /// Frees the last statement's tree and tokens.
  void restart(const char* at) {
    rules_.setTokenStream(&tokens_);
    tokens_.setTokenSource(&lexer_);
    lexer_.restart(at);
  }

  std::string_view text_;
  Bytes bytes_;
  Lexer lexer_;
  antlr4::BufferedTokenStream tokens_;
  Rules rules_;
};

Parser::Parser(std::string_view text, Version version) : text_(text), version_(version) {}
Parser::~Parser() = default;

Parser::Engine& Parser::engine() {
  if (!engine_) engine_ = std::make_unique<Engine>(text_, version_);
  return *engine_;
}

Statement Parser::statement(const char*& at) {
  Statement opening;
  const char* const next = scan_opening_line(at, version_, opening);
  if (next == nullptr) return engine().statement(at);
  at = next;
  return opening;
}

Expression Parser::expression() { return engine().expression(); }

}  // namespace qlathe::frontend::qasm
