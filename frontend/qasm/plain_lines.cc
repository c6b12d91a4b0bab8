#include "frontend/qasm/plain_lines.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <numbers>

namespace qlathe::frontend::qasm {
namespace {

/// Not a number for any other name.
double version_two_function(std::string_view name, double x) {
  if (name == "sqrt") return std::sqrt(x);
  if (name == "sin") return std::sin(x);
  if (name == "cos") return std::cos(x);
  if (name == "tan") return std::sin(x) / std::cos(x);
  if (name == "exp") return std::exp(x);
  return name == "ln" ? std::log(x) : NAN;
}

/// Each method moves past what it names and says whether that was there.
class LineScanner {
 public:
  LineScanner(const char* at, Version version, Level level)
      : at_(at), version_(version), level_(level) {}

  const char* scan(PlainLine& line) {
    line.condition.reset();
    line.outcome.reset();
    line.angles.clear();
    line.qubits.clear();
    line.name = word();
    if (level_ == Level::Top && line.name == "if") {
      if (!condition(line.condition.emplace(PlainLine::Condition{}))) return nullptr;
      line.name = word();
    }
    if (!action(line) || *at_ != ';') return nullptr;
    const char* next = skip_blanks(at_ + 1);
    return line.condition && word_at(next) == "else" ? nullptr : next;
  }

  const char* scan(Statement& statement) {
    const std::string_view first = word();
    const bool found = first == "OPENQASM"  ? version_number(statement)
                       : first == "include" ? included_path(statement)
                                            : declared_register(first, statement);
    return found && *at_ == ';' ? skip_blanks(at_ + 1) : nullptr;
  }

 private:
  static constexpr unsigned kMostBrackets = 16;
  struct Number {
    double value = 0;
    bool is_real = false;
  };

  void advance(std::size_t count) {
    at_ += count;
    while (*at_ == ' ' || *at_ == '\t') ++at_;
  }
  bool sign(char wanted) {
    if (*at_ != wanted) return false;
    advance(1);
    return true;
  }
  bool signs(char first, char second) {
    if (at_[0] != first || at_[1] != second) return false;
    advance(2);
    return true;
  }
  std::string_view word() {
    const std::string_view found = word_at(at_);
    advance(found.size());
    return found;
  }

  /// Of at most `most` digits.
  template <class Integer>
  bool integer(Integer& value, std::size_t most) {
    std::size_t digits = 0;
    for (value = 0; is_digit(at_[digits]); ++digits) value = value * 10 + (at_[digits] - '0');
    advance(digits);
    return digits > 0 && digits <= most;
  }

  bool subscript(PlainOperand& operand) {
    return !sign('[') || (integer(operand.index, 9) && sign(']'));
  }

  bool operand(PlainOperand& operand) {
    if (*at_ == '$') {
      operand.name = {at_++, 1};
      return level_ == Level::Top && version_ == Version::Three && integer(operand.index, 9);
    }
    operand.name = word();
    return !operand.name.empty() && subscript(operand);
  }

  bool version_number(Statement& statement) {
    if (!is_digit(at_[0]) || (at_[1] == '.' && !is_digit(at_[2]))) return false;
    statement = {.form = Action::Version, .text = {at_, at_[1] == '.' ? 3U : 1U}};
    advance(statement.text.size());
    return true;
  }

  bool included_path(Statement& statement) {
    if (*at_ != '"') return false;
    statement = {.form = Action::Include, .text = {at_ + 1, std::strcspn(at_ + 1, "\"\r\n")}};
    if (at_[statement.text.size() + 1] != '"') return false;
    advance(statement.text.size() + 2);
    return true;
  }

  /// `qreg q[2]` or `qubit[2] q`, with or without the size, and the same for bits.
  bool declared_register(std::string_view keyword, Statement& statement) {
    const bool is_old = keyword == "qreg" || keyword == "creg";
    const bool is_new = version_ == Version::Three && (keyword == "qubit" || keyword == "bit");
    statement = {.form = Action::Declaration};
    statement.type.name = !is_old ? keyword : keyword == "qreg" ? "qubit" : "bit";
    if (!is_old && (!is_new || !size(statement.type.width))) return false;
    statement.text = word();
    return !statement.text.empty() && !is_keyword(statement.text, version_) &&
           (is_new || size(statement.type.width));
  }

  bool size(Expression& width) {
    if (!sign('[')) return true;
    width = {Form::Integer, {at_, std::strspn(at_, "0123456789")}};
    return integer(width.integer, 9) && sign(']');
  }

  /// `(c == 3)`, `(c[0] == 1)`, `(c[0])` or `(c)`.
  bool condition(PlainLine::Condition& test) {
    if (!sign('(') || *at_ == '$' || !operand(test.bits)) return false;
    if (signs('=', '=')) return integer(test.value.emplace(), 18) && sign(')');
    return !is_keyword(test.bits.name, version_) && sign(')');
  }

  bool action(PlainLine& line) {
    if (line.name.empty()) return false;
    if (line.name != "reset" && line.name != "barrier" && is_keyword(line.name, version_)) {
      return level_ == Level::Top && line.name == "measure" &&
             operand(line.qubits.emplace_back()) && signs('-', '>') &&
             operand(line.outcome.emplace());
    }
    if (*at_ == '[' || *at_ == '=') {
      return level_ == Level::Top && version_ == Version::Three &&
             subscript(line.outcome.emplace(PlainOperand{line.name})) && sign('=') &&
             word() == "measure" && operand(line.qubits.emplace_back());
    }
    if (sign('(')) {
      if (line.name == "reset" || line.name == "barrier") return false;
      do {
        if (!angle(line.angles.emplace_back())) return false;
      } while (sign(','));
      if (!sign(')')) return false;
    }
    do {
      if (!operand(line.qubits.emplace_back())) return false;
    } while (sign(','));
    return true;
  }

  bool angle(double& value) {
    Number number;
    if (!sum(number, 0)) return false;
    value = number.value;
    return true;
  }

  /// Version 3 has its own arithmetic for two integers.
  bool combine(Number& left, char op, Number right) const {
    if (!left.is_real && !right.is_real && version_ == Version::Three) return false;
    const double x = left.value;
    const double y = right.value;
    left = {op == '+' ? x + y : op == '-' ? x - y : op == '*' ? x * y : x / y, true};
    return std::isfinite(left.value);
  }

  bool sum(Number& total, unsigned depth) {
    if (!product(total, depth)) return false;
    for (char op = 0; (op = *at_) == '+' || op == '-';) {
      Number next;
      if (!sign(op) || !product(next, depth) || !combine(total, op, next)) return false;
    }
    return true;
  }

  bool product(Number& total, unsigned depth) {
    if (!factor(total, depth)) return false;
    for (char op = 0; (op = *at_) == '*' || op == '/';) {
      Number next;
      if (!sign(op) || !factor(next, depth) || !combine(total, op, next)) return false;
    }
    return true;
  }

  bool factor(Number& number, unsigned depth) {
    const bool negative = sign('-');
    if (depth == kMostBrackets || !primary(number, depth)) return false;
    if (version_ == Version::Two && sign('^')) {
      Number exponent;
      if (!factor(exponent, depth + 1)) return false;
      number.value = std::pow(number.value, exponent.value);
    }
    if (negative) number.value = -number.value;
    return std::isfinite(number.value);
  }

  /// Version 3 may define functions of any name, so its calls are left to the grammar.
  bool primary(Number& number, unsigned depth) {
    if (is_digit(*at_) || *at_ == '.') return literal(number);
    const std::string_view name = word();
    if (name == "pi") {
      number = {std::numbers::pi, true};
      return true;
    }
    if (!sign('(') || !sum(number, depth + 1) || !sign(')')) return false;
    if (name.empty()) return true;
    number.value = version_two_function(name, number.value);
    return version_ == Version::Two && std::isfinite(number.value);
  }

  bool literal(Number& number) {
    const char* digits_end = at_;
    while (is_digit(*digits_end)) ++digits_end;
    const char* limit = digits_end;
    while (is_digit(*limit) || *limit == '.' || (*limit | 0x20) == 'e' ||
           ((*limit == '-' || *limit == '+') && (limit[-1] | 0x20) == 'e')) {
      ++limit;
    }
    const auto [end, failure] = std::from_chars(at_, limit, number.value);
    number.is_real = end != digits_end;
    advance(end - at_);
    return failure == std::errc{};
  }

  const char* at_;
  Version version_;
  Level level_;
};

}  // namespace

const char* scan_plain_line(const char* at, Version version, Level level, PlainLine& line) {
  return LineScanner(at, version, level).scan(line);
}

const char* scan_opening_line(const char* at, Version version, Statement& statement) {
  return LineScanner(at, version, Level::Top).scan(statement);
}

}  // namespace qlathe::frontend::qasm
