#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/buffer.h"

namespace qlathe::frontend::data {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Removes the first line from `text`, and returns it without its '\n'.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// The text in parts of whole lines, each of a size for one task.
std::vector<std::string_view> line_chunks(std::string_view text);
/// Searches a long text on all threads.
bool holds(std::string_view text, char character);

/// The text without a byte order mark, and with every line ending in '\n' alone.
std::string plain_lines(std::string_view text);
/// The same, as a part of `text` if it can be, and else of `storage`.
std::string_view plain_lines(std::string_view text, Buffer<char>& storage);
/// The first line, cut short if it is too long to be shown in a message.
std::string_view first_line(std::string_view text);
std::size_t count_characters(std::string_view utf8);
std::string lower_case(std::string_view text);
/// Without the blanks around it, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// In quotes, on one line, and cut short if it is long.
std::string quote(std::string_view text);

/// The known name that `name` is most likely a slip for, if any is close.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& known);
/// A remedy for an unknown name: the nearest, then "the `plural` are ...".
std::string offer_names(std::string_view name, const std::vector<std::string>& known,
                        std::string_view plural);

}  // namespace qlathe::frontend::data
