#include "frontend/qla/syntax.h"

#include <fmt/format.h>

#include <stdexcept>

namespace qlathe::frontend::qla {
namespace {

using antlr4::Token;
using Lexer = grammar::QlaLexer;

/// The parser's rules nest at most 14 deep for each bracket or block.
constexpr std::size_t kMaxRuleDepth = 14 * (kMaxNesting + 1);
constexpr std::size_t kLongestShownToken = 40;

std::string too_deep() { return fmt::format("this is nested more than {} deep", kMaxNesting); }
constexpr const char* kSplitUp = "give the inner parts names with let or def";

const std::string& checked_text(const Source& source) {
  for (std::uint32_t line = 1; line <= source.line_starts.size(); ++line) {
    const std::size_t start = source.line_starts[line - 1];
    // The padding makes a sequence that is cut short invalid, by however many bytes.
    const std::string text =
        source.text.substr(start, source.text.find('\n', start) - start) + "   ";
    try {
      antlrcpp::utf8_to_utf32(text.data(), text.data() + text.size());
    } catch (const std::range_error&) {
      throw InputError("this line is not valid UTF-8", "save the program as UTF-8 text",
                       Place{source.name, line});
    }
  }
  return source.text;
}

std::string found(const Token* token) {
  if (token->getType() == Token::EOF) return "the end of the text";
  if (token->getType() == Lexer::NEWLINE) return "the end of the line";
  const std::string text = token->getText();
  if (text.size() > kLongestShownToken) return "a long word";
  if (static_cast<unsigned char>(text[0]) < ' ') return "a control character";
  return fmt::format("`{}`", text);
}

std::string wanted(antlr4::Parser& parser) {
  const antlr4::misc::IntervalSet expected = parser.getExpectedTokens();
  const auto has = [&](std::size_t type) { return expected.contains(type); };
  if (has(Lexer::LET)) return "a statement";
  if (has(Lexer::NUMBER)) return "a value";
  if (has(Lexer::NAME)) return has(Lexer::STRING) ? "a name or a quoted path" : "a name";
  if (has(Lexer::CLOSE)) return "`,` or `)`";
  if (has(Lexer::CLOSE_SQUARE)) return "`,` or `]`";
  for (const std::size_t type : {Lexer::OPEN_BRACE, Lexer::ASSIGN, Lexer::IN}) {
    if (!has(type)) continue;
    const std::string quoted = parser.getVocabulary().getLiteralName(type);
    return fmt::format("`{}`", quoted.substr(1, quoted.size() - 2));
  }
  if (has(Lexer::OPEN) && !has(Lexer::SIGN)) return "`(`";
  return "the end of the statement";
}

std::string advice(const Token* token, const Token* previous, const std::string& expected) {
  const std::string text = token->getText();
  const std::string before = previous != nullptr ? previous->getText() : "";
  if (text == "elif" || before == "elif") return "write `else if`";
  if (text == "&" || text == "|" || text == "!") return "write and, or, not";
  if (text == "//" || text == "/" || text == "%") return "a comment starts with #";
  if (text == "\\") return "to continue on the next line, put the expression in ( )";
  if (token->getType() == Lexer::STRAY) return "remove it; quotes and signs must be plain ASCII";
  if (expected == "`{`") {
    return text == "=" ? "write == to compare" : "put the body in braces: if x > 0 { ... }";
  }
  if (expected == "a name") return "a name starts with a letter, and cannot be a keyword";
  if (expected == "`=`") return "write the name, then = and its value";
  if (expected == "`in`") return "write: for item in items { ... }";
  if (expected == "`(`") return "write: def name(a, b) { ... }";
  if (expected == "a value" || (expected == "a statement" && token->getType() != Lexer::ELSE)) {
    return "complete the expression; one that spans lines must be inside ( )";
  }
  return "check for a missing operator, comma or bracket, and put each statement on its own line";
}

class StopAtFirstFault : public antlr4::DefaultErrorStrategy {
 public:
  explicit StopAtFirstFault(const Syntax& syntax) : syntax_(syntax) {}

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    fail(*parser, error.getOffendingToken());
  }
  Token* recoverInline(antlr4::Parser* parser) override {
    fail(*parser, parser->getCurrentToken());
  }
  /// The parser calls this before each choice, which is also where it can recurse.
  void sync(antlr4::Parser* parser) override {
    if (static_cast<std::size_t>(parser->getContext()->depth()) > kMaxRuleDepth) {
      syntax_.fail(parser->getCurrentToken(), too_deep(), kSplitUp);
    }
  }

 private:
  [[noreturn]] void fail(antlr4::Parser& parser, const Token* token) const {
    const std::size_t index = token->getTokenIndex();
    const Token* previous = index > 0 ? parser.getTokenStream()->get(index - 1) : nullptr;
    // Prediction looks past a comma, a name or `else` before it gives up.
    const bool looked_ahead = token != parser.getCurrentToken();
    const std::string expected = !looked_ahead                        ? wanted(parser)
                                 : previous->getType() == Lexer::ELSE ? "`{`"
                                                                      : "";
    syntax_.fail(token,
                 expected.empty()
                     ? fmt::format("did not expect {} here", found(token))
                     : fmt::format("expected {}, but found {}", expected, found(token)),
                 advice(token, previous, expected));
  }

  const Syntax& syntax_;
};

}  // namespace

Syntax::Syntax(const Source& source)
    : source_(source),
      characters_(checked_text(source)),
      lexer_(&characters_),
      tokens_(&lexer_),
      parser_(&tokens_) {
  lexer_.removeErrorListeners();
  parser_.removeErrorListeners();
  parser_.setErrorHandler(std::make_shared<StopAtFirstFault>(*this));
  parser_.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  check_brackets_and_join_lines();
}

Location Syntax::location(const Token* token) const {
  return {&source_, static_cast<std::uint32_t>(token->getLine()),
          static_cast<std::uint32_t>(token->getCharPositionInLine() + 1)};
}

void Syntax::fail(const Token* token, const std::string& cause, const std::string& remedy) const {
  throw InputError(cause, remedy, location(token).place());
}

void Syntax::check_brackets_and_join_lines() {
  static_assert(Lexer::CLOSE - Lexer::OPEN == Lexer::CLOSE_BRACE - Lexer::OPEN_BRACE);
  const auto hide = [](Token* token) {
    static_cast<antlr4::CommonToken*>(token)->setChannel(Token::HIDDEN_CHANNEL);
  };
  tokens_.fill();
  std::vector<const Token*> open;
  std::vector<Token*> newlines;  // Since the last other token.
  Token* previous = nullptr;
  for (Token* token : tokens_.getTokens()) {
    const std::size_t type = token->getType();
    const bool in_subscript = !open.empty() && open.back()->getType() == Lexer::OPEN_SQUARE;
    if ((type == Lexer::NAME || (type == Lexer::COLON && !in_subscript)) && previous != nullptr &&
        previous->getText() == "lambda") {
      static_cast<antlr4::CommonToken*>(previous)->setType(grammar::QlaParser::LAMBDA);
    }
    previous = token;
    if (type == Lexer::NEWLINE) {
      newlines.push_back(token);
      continue;
    }
    const bool bracketed = !open.empty() && open.back()->getType() != Lexer::OPEN_BRACE;
    if (bracketed || type == Lexer::ELSE || type == Lexer::OPEN_BRACE) {
      std::ranges::for_each(newlines, hide);
    }
    newlines.clear();

    if (type == Lexer::STRAY && (token->getText() == "\"" || token->getText() == "'")) {
      fail(token, "this string is never closed", "end it with the same quote, on the same line");
    } else if (type >= Lexer::OPEN && type <= Lexer::OPEN_BRACE) {
      open.push_back(token);
      if (open.size() > kMaxNesting) fail(token, too_deep(), kSplitUp);
    } else if (type >= Lexer::CLOSE && type <= Lexer::CLOSE_BRACE) {
      if (open.empty()) {
        fail(token, fmt::format("this {} closes nothing", found(token)),
             "remove it, or add the opening bracket");
      }
      if (type - open.back()->getType() != Lexer::CLOSE - Lexer::OPEN) {
        fail(token,
             fmt::format("this {} does not match the {} on line {}", found(token),
                         found(open.back()), open.back()->getLine()),
             "close brackets in the reverse order of their opening");
      }
      open.pop_back();
    }
  }
  if (!open.empty()) {
    fail(open.back(), fmt::format("this {} is never closed", found(open.back())),
         "add the closing bracket");
  }
  tokens_.seek(0);
}

}  // namespace qlathe::frontend::qla
