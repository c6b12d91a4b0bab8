#include "frontend/qasm/source.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <unordered_map>

namespace qlathe::frontend::qasm {
namespace {

bool ends_line(const char* at) { return *at == '\n' || (*at == '\r' && at[1] != '\n'); }

Place place_in(const std::filesystem::path& path, std::string_view text, const char* at) {
  Place place{path.string(), 1};
  const char* start = text.data();
  for (const char* next = start; next < at; ++next) {
    if (!ends_line(next)) continue;
    ++place.line;
    start = next + 1;
  }
  place.column = 1 + std::count_if(start, at, [](char c) { return (c & 0xC0) != 0x80; });
  place.source_line.assign(start, line_end(at));
  return place;
}

}  // namespace

std::string_view Sources::add(const std::filesystem::path& path, const std::string& bytes) {
  File& file = files_.emplace_back(File{path, bytes});
  if (file.text.starts_with("\xEF\xBB\xBF")) file.text.remove_prefix(3);
  if (const std::size_t nul = file.text.find('\0'); nul != std::string_view::npos) {
    throw Fault("the file holds a NUL byte, so it is binary or UTF-16", "save it as UTF-8 text",
                file.text.substr(nul));
  }
  return file.text;
}

bool Sources::File::holds(const char* at) const {
  return !std::less()(at, text.data()) && !std::less()(text.data() + text.size(), at);
}

std::size_t Sources::line_of(const char* at) {
  File& file = *std::ranges::find_if(files_, [&](const File& each) { return each.holds(at); });
  if (file.line_starts.empty()) {
    file.line_starts.push_back(file.text.data());
    for (const char& letter : file.text) {
      if (ends_line(&letter)) file.line_starts.push_back(&letter + 1);
    }
  }
  return std::ranges::upper_bound(file.line_starts, at) - file.line_starts.begin();
}

InputError Sources::located(const Fault& fault) const {
  for (const File& file : files_) {
    if (!file.holds(fault.at)) continue;
    return InputError(fault.what(), fault.remedy(), place_in(file.path, file.text, fault.at));
  }
  return InputError(fault.what(), fault.remedy(), Place{files_.front().path.string()});
}

const char* skip_blanks(const char* at) {
  for (;;) {
    while (*at == ' ' || (*at >= '\t' && *at <= '\r')) ++at;
    if (*at != '/') return at;
    if (at[1] == '/') {
      at = line_end(at);
      continue;
    }
    const char* close = at[1] == '*' ? std::strstr(at + 2, "*/") : nullptr;
    if (!close) return at;
    at = close + 2;
  }
}

bool is_keyword(std::string_view word, Version version) {
  // The value says whether version 2 has the word too.
  static const auto keywords = [] {
    std::unordered_map<std::string_view, bool> all;
    for (const char* both :
         {"OPENQASM", "include", "qreg", "creg", "gate", "measure", "reset", "barrier", "if"}) {
      all[both] = true;
    }
    for (const char* newer :
         {"angle",  "array",         "bit",      "bool",     "box",        "break",  "cal",
          "case",   "complex",       "const",    "continue", "ctrl",       "def",    "default",
          "defcal", "defcalgrammar", "delay",    "duration", "durationof", "else",   "end",
          "extern", "false",         "float",    "for",      "in",         "input",  "int",
          "inv",    "let",           "mutable",  "negctrl",  "nop",        "output", "pow",
          "pragma", "qubit",         "readonly", "return",   "stretch",    "switch", "true",
          "uint",   "while"}) {
      all[newer] = false;
    }
    return all;
  }();
  if (word.size() < 2) return false;
  const auto found = keywords.find(word);
  if (found == keywords.end()) return version == Version::Two && word == "opaque";
  return found->second || version == Version::Three;
}

Version version_of(std::string_view text) {
  bool has_old_register = false;
  bool starts_statement = true;
  for (const char* at = first_statement(text); *at != '\0';) {
    const std::string_view word = word_at(at);
    if (*at == '/' && at[1] == '*') break;
    const char* next = skip_blanks(at + std::max<std::size_t>(word.size(), 1));
    if (word == "OPENQASM") return *next == '2' ? Version::Two : Version::Three;
    if (word == "qelib1" || word == "opaque") return Version::Two;
    const bool is_new = is_keyword(word, Version::Three) && !is_keyword(word, Version::Two);
    if (word == "stdgates" || word == "gphase" || (starts_statement && is_new)) {
      return Version::Three;
    }
    has_old_register = has_old_register || word == "qreg";
    starts_statement = *at == ';' || *at == '{' || *at == '}';
    at = next;
  }
  return has_old_register ? Version::Two : Version::Three;
}

}  // namespace qlathe::frontend::qasm
