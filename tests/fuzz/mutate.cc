#include "fuzz/mutate.h"

#include <array>
#include <cctype>
#include <string_view>

namespace qlathe::fuzz {
namespace {

// clang-format off
constexpr std::array kEdgeNumbers{
    "0", "1", "2", "3", "4", "7", "-1", "-2", "16", "31", "32", "33", "52", "62", "63", "64", "65",
    "255", "1000", "65536", "2147483647", "2147483648", "4294967295", "4294967296",
    "9007199254740993", "4611686018427387904", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "18446744073709551616", "0.0", "-0.0", "0.5", "1.0", "1.0e-17",
    "1.0e-300", "4.9e-324", "1.0e18", "1.0e155", "1.7e308", "-1.7e308"};
// clang-format on

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Picks parts of a text. Each part is a view into it, and is empty if there is none.
class PartPicker {
 public:
  explicit PartPicker(std::minstd_rand& random) : random_(random) {}

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string_view point(std::string_view text) { return text.substr(below(text.size() + 1), 0); }

  std::string_view line(std::string_view text) {
    const std::size_t start = text.substr(0, below(text.size() + 1)).rfind('\n') + 1;
    const std::size_t end = text.find('\n', start);
    return text.substr(start, end == std::string_view::npos ? end : end + 1 - start);
  }

  /// The contents of a pair of brackets, or one item of them.
  std::string_view item(std::string_view text) {
    const std::size_t open = text.find_first_of("([{,=", below(text.size() + 1));
    if (open == std::string_view::npos) return point(text);
    std::size_t end = open + 1;
    for (int depth = 0; end < text.size(); ++end) {
      const char letter = text[end];
      depth += (letter == '(' || letter == '[' || letter == '{') -
               (letter == ')' || letter == ']' || letter == '}');
      if (depth < 0 || (depth == 0 && (letter == ',' || letter == ';' || letter == '\n'))) break;
    }
    return text.substr(open + 1, end - open - 1);
  }

  std::string_view word(std::string_view text) { return token(text, false); }
  std::string_view number(std::string_view text) { return token(text, true); }

  /// A word that follows the same character as `model` does, as in %name or @name.
  std::string_view word_like(std::string_view text, std::string_view model) {
    const auto before = [&](std::string_view part) {
      return part.data() == text.data() ? '\n' : text[part.data() - text.data() - 1];
    };
    std::string_view found = word(text);
    for (int i = 0; i < 8 && before(found) != before(model); ++i) found = word(text);
    return found;
  }

 private:
  std::string_view token(std::string_view text, bool numeric) {
    std::vector<std::string_view> tokens;
    for (std::size_t start = 0; start < text.size(); ++start) {
      if (!in_word(text[start])) continue;
      const bool is_number = is_digit(text[start]);
      std::size_t end = start;
      while (end < text.size() && (in_word(text[end]) || (is_number && text[end] == '.'))) ++end;
      if (is_number == numeric) tokens.push_back(text.substr(start, end - start));
      start = end;
    }
    return tokens.empty() ? point(text) : tokens[below(tokens.size())];
  }

  std::minstd_rand& random_;
};

}  // namespace

std::string mutated(std::string text, const std::string& other,
                    const std::vector<std::string>& words, std::minstd_rand& random) {
  PartPicker pick(random);
  const std::string& donor = pick.below(2) == 0 ? text : other;
  const std::string& phrase = words[pick.below(words.size())];
  std::string_view old;
  std::string fresh;
  // Each draw has a statement of its own, so that every compiler makes them in one order.
  switch (pick.below(14)) {
    case 0: old = pick.line(text); break;
    case 1:
    case 2:
      old = pick.line(text).substr(0, 0);
      fresh = pick.line(donor);
      break;
    case 3:
      old = pick.line(text).substr(0, 0);
      fresh = phrase + '\n';
      break;
    case 4:
    case 5:
    case 6:
      old = pick.number(text);
      fresh = kEdgeNumbers[pick.below(kEdgeNumbers.size())];
      break;
    case 7:
    case 8:
      old = pick.word(text);
      fresh = pick.word_like(text, old);
      break;
    case 9:
      old = pick.word(text);
      fresh = phrase;
      break;
    case 10:
      old = pick.item(text);
      fresh = phrase;
      break;
    case 11:
    case 12:
      old = pick.item(text);
      fresh = pick.item(donor);
      break;
    default:
      old = std::string_view(text).substr(pick.below(text.size() + 1), 1);
      fresh.assign(pick.below(2), '\0');
      for (char& letter : fresh) letter = static_cast<char>(pick.below(256));
  }
  text.replace(old.data() - text.data(), old.size(), fresh);
  return text;
}

}  // namespace qlathe::fuzz
