#include "frontend/data/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <numeric>

#include "support/parallel.h"

namespace qlathe::frontend::data {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 18;
constexpr std::size_t kLongestKeptLine = 1000;
constexpr std::size_t kLongestQuote = 60;
constexpr std::size_t kMostListedNames = 40;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// Calls `take` with the pieces that make up the text once CR LF and CR have become LF.
template <typename Take>
void without_returns(std::string_view text, const Take& take) {
  for (std::size_t at = 0; (at = text.find('\r')) != std::string_view::npos;) {
    take(text.substr(0, at));
    text.remove_prefix(at + 1);
    if (!text.starts_with('\n')) take("\n");
  }
  take(text);
}

/// Insertions, deletions, changes and swaps of neighbours that turn one into the other.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      d[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      d[i][j] = std::min(
          {d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
      }
    }
  }
  return d[a.size()][b.size()];
}

}  // namespace

std::vector<std::string_view> line_chunks(std::string_view text) {
  std::vector<std::string_view> chunks;
  for (; !text.empty(); text.remove_prefix(chunks.back().size())) {
    chunks.push_back(text.substr(0, std::min(text.find('\n', kChunkBytes), text.size()) + 1));
  }
  return chunks;
}

bool holds(std::string_view text, char character) {
  const auto has = [&](std::string_view part) {
    return part.find(character) != std::string_view::npos;
  };
  if (text.size() <= kChunkBytes) return has(text);
  std::atomic<bool> found = false;
  for_each_index(text.size() / kChunkBytes + 1, [&](std::size_t i) {
    if (!found && has(text.substr(i * kChunkBytes, kChunkBytes))) found = true;
  });
  return found;
}

std::string_view plain_lines(std::string_view text, Buffer<char>& storage) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (!holds(text, '\r')) return text;
  const std::vector<std::string_view> chunks = line_chunks(text);
  std::vector<std::size_t> starts(chunks.size() + 1);
  for_each_index(chunks.size(), [&](std::size_t i) {
    std::size_t size = 0;
    without_returns(chunks[i], [&](std::string_view piece) { size += piece.size(); });
    starts[i + 1] = size;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  storage.resize(starts.back());
  for_each_index(chunks.size(), [&](std::size_t i) {
    char* next = storage.data() + starts[i];
    without_returns(chunks[i],
                    [&](std::string_view piece) { next = std::ranges::copy(piece, next).out; });
  });
  return {storage.data(), storage.size()};
}

std::string plain_lines(std::string_view text) {
  Buffer<char> storage;
  return std::string(plain_lines(text, storage));
}

std::string_view first_line(std::string_view text) {
  text = text.substr(0, kLongestKeptLine);
  return text.substr(0, text.find('\n'));
}

std::size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char c) { return !continues_character(c); });
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  const auto visible = [](char c) { return c > ' ' && c <= '~'; };
  if (text.empty() || (visible(text.front()) && visible(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank :
         {std::string_view(" "), std::string_view("\t"), kNoBreakSpace}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string quote(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestQuote);
  while (length < text.size() && length > 0 && continues_character(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("'{}{}'", shown, length < text.size() ? "..." : "");
}

std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& known) {
  const std::string typed = lower_case(name.substr(0, kLongestQuote));
  std::optional<std::string> nearest;
  std::size_t least = (typed.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const std::string folded = lower_case(std::string_view(candidate).substr(0, kLongestQuote));
    std::size_t distance = edit_distance(typed, folded);
    if (typed.size() >= 3 && folded.starts_with(typed)) {
      distance = std::min<std::size_t>(distance, 1);
    }
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string offer_names(std::string_view name, const std::vector<std::string>& known,
                        std::string_view plural) {
  if (known.empty()) return fmt::format("there are no {}", plural);
  const std::optional<std::string> nearest = nearest_name(name, known);
  std::string offer = nearest ? fmt::format("did you mean {}? The", quote(*nearest)) : "the";
  offer += fmt::format(" {} are", plural);
  for (std::size_t i = 0; i < std::min(known.size(), kMostListedNames); ++i) {
    offer += fmt::format("{} {}", i == 0 ? "" : ",", quote(known[i]));
  }
  if (known.size() > kMostListedNames) {
    offer += fmt::format(" and {} more", known.size() - kMostListedNames);
  }
  return offer;
}

}  // namespace qlathe::frontend::data
