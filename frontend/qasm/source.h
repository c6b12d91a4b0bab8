#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/qasm/fault.h"

namespace qlathe::frontend::qasm {

enum class Version : std::uint8_t { Two, Three };

/// The texts of one program. Everything read from them points into them. Each is followed by a
/// NUL, so a scanner may look at the character at its end.
class Sources {
 public:
  /// The text, without a byte order mark. `bytes` must outlive this.
  std::string_view add(const std::filesystem::path& path, const std::string& bytes);
  std::string_view add(const std::filesystem::path& path, std::string&& bytes) {
    return add(path, owned_.emplace_back(std::move(bytes)));
  }
  InputError located(const Fault& fault) const;
  /// From 1, in the file that holds this character.
  std::size_t line_of(const char* at);

 private:
  struct File {
    std::filesystem::path path;
    std::string_view text;
    std::vector<const char*> line_starts;  ///< Empty until they are needed.

    bool holds(const char* at) const;
  };
  std::deque<File> files_;
  std::deque<std::string> owned_;
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool starts_word(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }

/// The ASCII identifier that starts here, which may be empty.
inline std::string_view word_at(const char* at) {
  const char* end = at;
  if (starts_word(*end)) {
    while (starts_word(*end) || is_digit(*end)) ++end;
  }
  return {at, end};
}

inline const char* line_end(const char* at) {
  while (*at != '\n' && *at != '\r' && *at != '\0') ++at;
  return at;
}

/// Past blanks and comments. Stops at a comment that has no end.
const char* skip_blanks(const char* at);

/// Of a text from Sources.
inline const char* first_statement(std::string_view text) {
  return skip_blanks(text.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

/// Whether the word is a keyword in OpenQASM 3, or in OpenQASM 2.
bool is_keyword(std::string_view word, Version version);

/// From the version line or, if there is none, from the first word that only one version has.
Version version_of(std::string_view text);

}  // namespace qlathe::frontend::qasm
