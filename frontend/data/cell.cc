#include "frontend/data/cell.h"

#include <algorithm>
#include <array>
#include <string>

#include "frontend/data/digits.h"
#include "frontend/data/text.h"

namespace qlathe::frontend::data {
namespace {

using numerics::Complex;

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kLongestGroupedNumber = 400;
constexpr std::string_view kNarrowSpace = "\xE2\x80\xAF";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

/// Removes a number from the front of `text`.
std::optional<double> take_real(std::string_view& text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const end = scan_real(text.data(), text.data() + text.size(), value);
  if (end == nullptr) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

/// A number as Fortran writes it: 1.5D-03.
std::optional<double> parse_fortran(std::string_view text) {
  const std::size_t letter = text.find_first_of("dD");
  if (letter == std::string_view::npos || text.find('.') > letter ||
      text.find_first_of("+-", letter) != letter + 1) {
    return std::nullopt;
  }
  return parse_real(std::string(text).replace(letter, 1, "e"));
}

std::optional<Complex> parse_plain(std::string_view text) {
  if (text.starts_with('(') && text.ends_with("j)")) text = text.substr(1, text.size() - 2);
  const std::optional<double> first = take_real(text);
  if (!first) return std::nullopt;
  if (text.empty()) return *first;
  if (text == "j") return Complex(0, *first);
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  const std::optional<double> second = take_real(text);
  if (!second || text != "j") return std::nullopt;
  return Complex(*first, *second);
}

/// Whether every `mark` separates thousands, as in 12,345,678.9.
bool groups_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const auto digits = [&] { return std::min(text.find_first_not_of(kDigits), text.size()); };
  if (digits() < 1 || digits() > 3 || text[0] == '0') return false;
  text.remove_prefix(digits());
  while (text.starts_with(mark)) {
    text.remove_prefix(1);
    if (digits() != 3) return false;
    text.remove_prefix(3);
  }
  return text.find_first_of(std::string{mark, 'e', 'E', 'j'}) == std::string_view::npos;
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> kMarks{"",    "na",   "n/a",  "#n/a", "<na>",
                                                   "nan", "null", "none", "?"};
  return cell.size() <= 4 && std::ranges::find(kMarks, lower_case(cell)) != kMarks.end();
}

std::optional<double> parse_real(std::string_view text) {
  std::string_view rest = text;
  const std::optional<double> value = take_real(rest);
  return !value || rest.empty() ? value : parse_fortran(text);
}

std::optional<Complex> parse_number(std::string_view cell, char decimal) {
  if (decimal == '.') {
    if (const std::optional<double> value = parse_real(cell)) return *value;
    if (const std::optional<Complex> number = parse_plain(cell)) return number;
  }
  if (is_missing(cell)) return std::nullopt;
  if (cell.size() > kLongestGroupedNumber) return std::nullopt;
  std::string text(cell);
  if (text.starts_with(kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  if (text.ends_with(',')) return std::nullopt;
  for (const std::string_view space : {kNoBreakSpace, kNarrowSpace}) {
    for (std::size_t at = 0; (at = text.find(space, at)) != std::string::npos;)
      text.replace(at, space.size(), " ");
  }
  const char other = text.find(' ') != std::string::npos ? ' ' : decimal == '.' ? ',' : '.';
  if (text.find(other) != std::string::npos) {
    if (!groups_thousands(text, other)) return std::nullopt;
    std::erase(text, other);
  }
  if (text.find(decimal == '.' ? ',' : '.') != std::string::npos) return std::nullopt;
  std::ranges::replace(text, ',', '.');
  return parse_plain(text);
}

CellType classify(std::string_view cell) {
  if (is_missing(cell)) return CellType::Missing;
  if (parse_number(cell, '.') || parse_number(cell, ',')) return CellType::Number;
  if (cell.starts_with('#') && (cell.ends_with('!') || cell == "#NAME?")) return CellType::Garbled;
  for (const std::string_view sign :
       {"\xE2\x82\xAC", "\xC2\xA3", "\xEF\xBC\x8D"}) {  // Euro, pound, wide minus.
    if (cell.starts_with(sign)) cell.remove_prefix(sign.size());
  }
  cell.remove_prefix(std::min(cell.find_first_not_of("+-.(<>~$ "), cell.size()));
  const bool digit = cell >= "0" && cell < ":";
  const bool wide_digit = cell >= "\xEF\xBC\x90" && cell < "\xEF\xBC\x9A";
  return digit || wide_digit ? CellType::Garbled : CellType::Word;
}

}  // namespace qlathe::frontend::data
