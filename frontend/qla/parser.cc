#include "frontend/qla/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "frontend/data/text.h"
#include "frontend/qla/syntax.h"

namespace qlathe::frontend::qla {
namespace {

using antlr4::Token;
using Parser = grammar::QlaParser;
using Form = Expression::Form;

/// What encloses a statement.
struct Context {
  bool block = false;
  bool loop = false;
  bool function = false;
};

std::string unquoted(antlr4::tree::TerminalNode* string) {
  const std::string text = string->getText();
  return text.substr(1, text.size() - 2);
}

bool is_singleton(const Expression& e) { return e.form == Form::List && e.operands.size() == 1; }

/// The operand that is written first or last in a sum or product.
const Expression* outermost(const Expression* e, bool last) {
  const auto is_sum_or_product = [](const Expression& part) {
    return part.form == Form::Arithmetic && part.links.back().op != Operator::Modulo &&
           part.links.back().op < Operator::BitAnd;
  };
  while (is_sum_or_product(*e) || e->form == Form::Unary)
    e = last ? &e->operands.back() : &e->operands.front();
  return e;
}

/// As 2^n, 10^-3 and x^2 do.
bool looks_like_power(const Expression& left, const Expression& right) {
  const Expression& base = *outermost(&left, true);
  const Expression& exponent = *outermost(&right, false);
  const auto is = [](const Expression& e, double value) {
    return e.form == Form::Number && e.number.value == value;
  };
  return is(base, 2) || is(base, 10) || is(exponent, 2) ||
         (left.form == Form::Number && right.form == Form::Number);
}

/// Turns ANTLR's tree into ours, and checks what the grammar leaves open.
class Builder {
 public:
  explicit Builder(const Source& source) : syntax_(source) {}

  Program program() {
    program_.statements = build(syntax_.parser().program()->statements(), {});
    return std::move(program_);
  }
  Expression setting() { return build(syntax_.parser().setting()->expression()); }

 private:
  Expression node(Form form, const Token* token) const { return {form, syntax_.location(token)}; }
  Expression::Link link(const Token* token) const {
    return {operator_spelled(token->getText()), syntax_.location(token)};
  }
  void require(bool holds, const Token* token, const std::string& cause, const char* remedy) const {
    if (!holds) syntax_.fail(token, cause, remedy);
  }

  template <typename Operand>
  Expression chain(Form form, const std::vector<Operand*>& operands,
                   const std::vector<Token*>& ops) {
    if (ops.empty()) return build(operands.front());
    Expression result = node(form, operands.front()->getStart());
    for (Operand* operand : operands) result.operands.push_back(build(operand));
    for (const Token* op : ops) result.links.push_back(link(op));
    return result;
  }
  Expression unary(const Token* op, Expression operand) const {
    Expression result = node(Form::Unary, op);
    result.links.push_back(link(op));
    result.operands.push_back(std::move(operand));
    return result;
  }
  static Expression binary(Expression left, Expression::Link op, Expression right) {
    Expression result{Form::Arithmetic, left.location};
    result.links.push_back(op);
    result.operands.push_back(std::move(left));
    result.operands.push_back(std::move(right));
    return result;
  }

  Expression build(Parser::ExpressionContext* tree) {
    if (tree == nullptr) return {};
    if (tree->function() != nullptr) return build(tree->function());
    return chain(Form::Logic, tree->conjunction(), tree->ops);
  }
  Expression build(Parser::FunctionContext* tree) {
    Expression result = node(Form::Lambda, tree->getStart());
    Statement definition{Statement::Form::Define, result.location, "lambda"};
    fill_parameters(definition, tree->parameter());
    Statement body{Statement::Form::Return, result.location};
    body.expressions.push_back(build(tree->expression()));
    definition.blocks.emplace_back().push_back(std::move(body));
    result.definition = std::make_shared<const Statement>(std::move(definition));
    return result;
  }
  Expression build(Parser::ConjunctionContext* tree) {
    return chain(Form::Logic, tree->negation(), tree->ops);
  }
  Expression build(Parser::NegationContext* tree) {
    if (tree->NOT() == nullptr) return build(tree->comparison());
    return unary(tree->getStart(), build(tree->negation()));
  }
  Expression build(Parser::ComparisonContext* tree) {
    return chain(Form::Comparison, tree->bitOr(), tree->ops);
  }
  Expression build(Parser::BitOrContext* tree) {
    return chain(Form::Arithmetic, tree->bitXor(), tree->ops);
  }
  Expression build(Parser::BitXorContext* tree) {
    Expression result = chain(Form::Arithmetic, tree->bitAnd(), tree->ops);
    for (std::size_t i = 0; i < tree->ops.size(); ++i) {
      require(!looks_like_power(result.operands[i], result.operands[i + 1]), tree->ops[i],
              "^ is exclusive or, but this looks like a power",
              "write ** for a power; for exclusive or, name the number with let");
    }
    return result;
  }
  Expression build(Parser::BitAndContext* tree) {
    return chain(Form::Arithmetic, tree->shift(), tree->ops);
  }
  Expression build(Parser::ShiftContext* tree) {
    return chain(Form::Arithmetic, tree->sum(), tree->ops);
  }
  Expression build(Parser::SumContext* tree) {
    return chain(Form::Arithmetic, tree->term(), tree->ops);
  }
  Expression build(Parser::TermContext* tree) {
    Expression result = chain(Form::Arithmetic, tree->factor(), tree->ops);
    const bool repeats = !tree->ops.empty() && result.links.front().op == Operator::Multiply &&
                         (is_singleton(result.operands[0]) || is_singleton(result.operands[1]));
    require(!repeats, tree->getStart(),
            "* multiplies the entries of a list, and does not repeat it",
            "write x * ones(n) for n copies of x, or array([x]) * n to multiply");
    return result;
  }

  Expression build(Parser::FactorContext* tree) {
    if (tree->prefix != nullptr) return unary(tree->getStart(), build(tree->factor()));
    Expression result = build(tree->atom());
    const std::vector<Parser::SuffixContext*> suffixes = tree->suffix();
    const std::size_t outer = suffix_depth_;
    for (Parser::SuffixContext* suffix : suffixes) {
      if (++suffix_depth_ > kMaxNesting) {
        syntax_.fail(suffix->getStart(),
                     fmt::format("more than {} calls and indices are chained here", kMaxNesting),
                     "give the inner parts names with let");
      }
      result = extend(std::move(result), suffix);
    }
    suffix_depth_ = outer;
    if (tree->POWER() == nullptr) return result;
    return binary(std::move(result), link(tree->POWER()->getSymbol()), build(tree->factor()));
  }

  Expression extend(Expression subject, Parser::SuffixContext* tree) {
    Expression result{Form::Call, subject.location};
    result.operands.push_back(std::move(subject));
    if (tree->NAME() != nullptr) {
      result.form = Form::Member;
      result.location = syntax_.location(tree->getStop());
      result.text = tree->NAME()->getText();
    } else if (tree->OPEN_SQUARE() != nullptr) {
      result.form = Form::Index;
      result.location = syntax_.location(tree->getStart());
      for (auto* subscript : tree->subscript()) result.operands.push_back(build(subscript));
    } else {
      result.call_index = calls_++;
      for (Parser::ArgumentContext* argument : tree->argument()) {
        if (argument->NAME() != nullptr) result.keywords.push_back(argument->NAME()->getText());
        require(argument->NAME() != nullptr || result.keywords.empty(), argument->getStart(),
                "an argument without a name follows one with a name",
                "name it, or move it forward");
        result.operands.push_back(build(argument->expression()));
      }
    }
    return result;
  }

  Expression build(Parser::SubscriptContext* tree) {
    if (tree->slice() == nullptr) return build(tree->expression());
    Expression result = node(Form::Slice, tree->getStart());
    for (auto* part : {tree->expression(), tree->slice()->high, tree->slice()->stride}) {
      result.operands.push_back(build(part));
    }
    return result;
  }

  Number number(const Token* token) const {
    std::string text = token->getText();
    std::erase(text, '_');
    double value = 0;
    const bool fits =
        std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
    require(fits, token, "this number is out of range", "sizes run from about 1e-308 to 1e308");
    if (value >= 0x1p53 && text.find_first_of(".eEj") == std::string::npos) {
      require(text.ends_with(fmt::format("{:.0f}", value)), token,
              "this integer cannot be held exactly: it is past 2**53",
              "add .0 if it may be rounded");
    }
    return text.back() == 'j' ? Number{{0, value}, Kind::Complex} : Number{value};
  }

  Expression build(Parser::AtomContext* tree) {
    const Token* first = tree->getStart();
    Expression result = node(Form::Number, first);
    switch (first->getType()) {
      case Parser::NUMBER: result.number = number(first); break;
      case Parser::TRUE:
      case Parser::FALSE: result.number = boolean(first->getType() == Parser::TRUE); break;
      case Parser::STRING:
        result.form = Form::Text;
        result.text = unquoted(tree->STRING());
        break;
      case Parser::NAME:
        result.form = Form::Name;
        result.text = first->getText();
        ++program_.uses[result.text];
        break;
      default:
        if (tree->OPEN() != nullptr && tree->COMMA().empty()) return build(tree->expression(0));
        result.form = Form::List;
        for (auto* item : tree->expression()) result.operands.push_back(build(item));
    }
    return result;
  }

  Block build(Parser::StatementsContext* tree, Context context) {
    Block block;
    for (Parser::StatementContext* statement : tree->statement()) {
      block.push_back({.location = syntax_.location(statement->getStart())});
      fill_any<Parser::ImportingContext, Parser::BindingContext, Parser::DefinitionContext,
               Parser::BranchContext, Parser::ForLoopContext, Parser::WhileLoopContext,
               Parser::ReturningContext, Parser::JumpContext, Parser::PlainContext>(
          block.back(), statement, context);
    }
    return block;
  }
  template <typename... Trees>
  void fill_any(Statement& out, Parser::StatementContext* tree, Context context) {
    ((typeid(*tree) == typeid(Trees) ? fill(out, static_cast<Trees*>(tree), context) : void()),
     ...);
  }
  Block build(Parser::BlockContext* tree, bool loop, bool function) {
    return build(tree->statements(), {true, loop, function});
  }

  void fill(Statement& out, Parser::ImportingContext* tree, Context context) {
    require(!context.block, tree->getStart(), "an import cannot be inside a block",
            "move it to the top of the program");
    const bool file = tree->STRING() != nullptr;
    out.form = file ? Statement::Form::ImportFile : Statement::Form::ImportLibrary;
    out.name = file ? unquoted(tree->STRING()) : tree->NAME()->getText();
  }

  void fill(Statement& out, Parser::BindingContext* tree, Context context) {
    out.name = tree->NAME()->getText();
    out.location = syntax_.location(tree->NAME()->getSymbol());
    const std::size_t earlier_uses = program_.uses[out.name];
    out.expressions.push_back(build(tree->expression()));
    out.own_uses = program_.uses[out.name] - earlier_uses;
    out.form = Statement::Form::Let;
    if (tree->PARAM() != nullptr) {
      require(!context.block, tree->kind, "a param cannot be inside a block",
              "move it to the top of the program, or use let");
      require(parameter_names_.insert(out.name).second, tree->NAME()->getSymbol(),
              fmt::format("there is already a param named '{}'", out.name), "remove one of them");
      out.form = Statement::Form::Param;
      program_.parameters.push_back(out.name);
    } else if (tree->OUTPUT() != nullptr) {
      require(!context.loop && !context.function, tree->kind,
              "an output cannot be inside a loop or a function",
              "collect the results in a list, and output that afterwards");
      out.form = Statement::Form::Output;
      program_.outputs.push_back(out.name);
    }
  }

  void fill(Statement& out, Parser::DefinitionContext* tree, Context) {
    out.form = Statement::Form::Define;
    out.name = tree->NAME()->getText();
    fill_parameters(out, tree->parameter());
    out.blocks.push_back(build(tree->block(), false, true));
  }

  void fill_parameters(Statement& out, const std::vector<Parser::ParameterContext*>& parameters) {
    std::set<std::string> names;
    for (Parser::ParameterContext* parameter : parameters) {
      const std::string name = parameter->NAME()->getText();
      require(names.insert(name).second, parameter->getStart(),
              fmt::format("two parameters are named '{}'", name), "rename one of them");
      out.parameters.push_back(name);
      if (parameter->ASSIGN() != nullptr) out.expressions.push_back(build(parameter->expression()));
      require(parameter->ASSIGN() != nullptr || out.expressions.empty(), parameter->getStart(),
              "a parameter without a default follows one with a default",
              "give it a default, or move it forward");
    }
  }

  void fill(Statement& out, Parser::BranchContext* tree, Context context) {
    out.form = Statement::Form::If;
    for (auto* condition : tree->expression()) out.expressions.push_back(build(condition));
    for (auto* block : tree->block()) {
      out.blocks.push_back(build(block, context.loop, context.function));
    }
  }

  void fill(Statement& out, Parser::ForLoopContext* tree, Context context) {
    out.form = Statement::Form::For;
    out.name = tree->NAME()->getText();
    out.expressions.push_back(build(tree->expression()));
    out.blocks.push_back(build(tree->block(), true, context.function));
  }

  void fill(Statement& out, Parser::WhileLoopContext* tree, Context context) {
    out.form = Statement::Form::While;
    out.expressions.push_back(build(tree->expression()));
    out.blocks.push_back(build(tree->block(), true, context.function));
  }

  void fill(Statement& out, Parser::ReturningContext* tree, Context context) {
    require(context.function, tree->getStart(), "`return` is outside any function",
            "to report a result, write: output name = ...");
    out.form = Statement::Form::Return;
    out.expressions.push_back(build(tree->expression()));
  }

  void fill(Statement& out, Parser::JumpContext* tree, Context context) {
    require(context.loop, tree->getStart(),
            fmt::format("`{}` is outside any loop", tree->getText()),
            "use it inside `for` or `while`");
    out.form = tree->BREAK() != nullptr ? Statement::Form::Break : Statement::Form::Continue;
  }

  void fill(Statement& out, Parser::PlainContext* tree, Context) {
    out.expressions.push_back(build(tree->expression(0)));
    if (tree->op == nullptr) {
      // Catches a second line that starts with + or -, which would otherwise be lost.
      require(out.expressions[0].form == Form::Call, tree->getStart(), "this value is never used",
              "bind it with let or output; an expression that spans lines must be inside ( )");
      return;
    }
    out.form = Statement::Form::Assign;
    const Expression* root = out.expressions.data();
    while (root->form == Form::Index) root = root->operands.data();
    require(root->form == Form::Name, tree->getStart(), "this cannot be assigned to",
            "assign to a name, or to an element or slice of one");
    Expression value = build(tree->expression(1));
    if (tree->UPDATE() != nullptr) {
      const std::string update = tree->op->getText();
      const Operator op = operator_spelled(update.substr(0, update.size() - 1));
      value = binary(out.expressions[0], {op, syntax_.location(tree->op)}, std::move(value));
    }
    out.expressions.push_back(std::move(value));
  }

  Syntax syntax_;
  Program program_;
  std::set<std::string> parameter_names_;
  std::uint32_t calls_ = 0;
  std::size_t suffix_depth_ = 0;
};

}  // namespace

Source make_source(std::string name, std::filesystem::path folder, std::string_view text) {
  if (text.size() > kMaxSourceBytes) {
    throw InputError(
        fmt::format("the program is longer than the limit of {} MiB", kMaxSourceBytes >> 20),
        "keep data in a file of its own, and load it with read(...)", Place{name});
  }
  Source source{std::move(name), std::move(folder), data::plain_lines(text), {0}};
  for (std::size_t i = 0; i < source.text.size(); ++i) {
    if (source.text[i] == '\n') source.line_starts.push_back(i + 1);
  }
  return source;
}

bool is_name(const std::string& text) {
  const Source source = make_source(text, {}, text);
  Syntax syntax(source);
  const Token* first = syntax.parser().getCurrentToken();
  return first->getType() == Parser::NAME && first->getText() == text;
}

Program parse_program(const Source& source) { return Builder(source).program(); }
Expression parse_expression(const Source& source) { return Builder(source).setting(); }

}  // namespace qlathe::frontend::qla
