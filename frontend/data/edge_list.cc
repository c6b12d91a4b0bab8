#include "frontend/data/edge_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/data/cell.h"
#include "frontend/data/text.h"
#include "support/error.h"

namespace qlathe::frontend::data {
namespace {

constexpr std::string_view kEdgeDelimiters = "\t;|,";
/// The layout of the file is judged by this many lines.
constexpr std::size_t kLinesStudied = 100;
/// A line of more numbers than two ends, a weight and a time is no edge.
constexpr std::size_t kMostNumbers = 4;
constexpr std::size_t kLongestEdgeLine = std::size_t{1} << 16;
constexpr std::array<std::array<std::string_view, 2>, 9> kEndNames{{{"source", "target"},
                                                                    {"source", "destination"},
                                                                    {"from", "to"},
                                                                    {"src", "dst"},
                                                                    {"src", "dest"},
                                                                    {"node1", "node2"},
                                                                    {"vertex1", "vertex2"},
                                                                    {"id1", "id2"},
                                                                    {"v1", "v2"}}};

struct EdgeLine {
  std::string_view text;
  std::size_t number = 0;
};

/// A spreadsheet's error, such as #REF!, is none.
bool is_comment(std::string_view text) {
  const std::string_view cell = text.substr(0, text.find_first_of(kEdgeDelimiters));
  if (text.starts_with('#'))
    return cell.find(' ') != std::string_view::npos || classify(cell) == CellType::Word;
  return text.starts_with('%') || text.starts_with("```");
}

/// The lines that are neither blank nor comments.
struct EdgeLines {
  std::string_view rest;
  std::size_t number = 0;

  EdgeLine next_of_any_kind() { return {take_line(rest), ++number}; }

  std::optional<EdgeLine> next() {
    while (!rest.empty()) {
      const EdgeLine line = next_of_any_kind();
      const char first = line.text.empty() ? ' ' : line.text.front();
      if (first >= '0' && first <= '9') return line;
      const std::string_view text = trimmed(line.text);
      const std::size_t start = text.find_first_not_of(" \t;|,\"");
      if (start != std::string_view::npos && !is_comment(text)) return line;
    }
    return std::nullopt;
  }
};

std::optional<std::int64_t> vertex_number(std::string_view field) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), whole);
  if (error == std::errc() && end == field.end()) return whole;
  const std::optional<double> value = parse_real(field);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

bool is_finite_number(std::string_view field) {
  return std::isfinite(parse_real(field).value_or(HUGE_VAL));
}

class EdgeListReader {
 public:
  EdgeListReader(std::string_view text, const std::string& name, const GraphOptions& options)
      : lines_{text}, name_(name), options_(options) {}

  numerics::Graph read() {
    for (std::size_t i = 0; i < options_.skip && !lines_.rest.empty(); ++i)
      lines_.next_of_any_kind();
    study_layout();
    while (const std::optional<EdgeLine> line = lines_.next()) {
      line_ = *line;
      if (!read_two_numbers()) read_fields();
    }
    if (!options_.header) refuse_stray_words();
    if (numbers_.empty()) options_.note(fmt::format("'{}' names no vertex", name_));
    note_similar_names();
    return graph();
  }

 private:
  using Vertex = std::uint16_t;
  using Fields = std::vector<std::string>;
  static constexpr Vertex kUnseen = UINT16_MAX;
  static_assert(numerics::kMaxVertices < kUnseen);
  static constexpr std::int64_t kMostDirectNumber = 1 << 22;

  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw InputError(cause, remedy,
                     Place{name_, line_.number, 1, std::string(first_line(line_.text))});
  }

  /// Without a comment, or the attributes that NetworkX writes in braces.
  static std::string_view without_tail(std::string_view text) {
    for (const std::string_view mark : {" # ", "\t#", " {", "\t{"})
      text = text.substr(0, text.find(mark));
    return text;
  }

  /// A space as the delimiter stands for any run of blanks.
  Fields split(std::string_view text) const {
    if (!trimmed(text).starts_with('"')) text = without_tail(text);
    if (text.size() > kLongestEdgeLine) {
      fail(fmt::format("this line is longer than the limit of {} KiB", kLongestEdgeLine >> 10),
           "write one edge a line; for an adjacency matrix, use graph(read(path))");
    }
    Fields fields(1);
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (c == '"' && quoted && text.substr(i).starts_with("\"\"")) {
        fields.back() += text[i++];
      } else if (c == '"' && (quoted || trimmed(fields.back()).empty())) {
        quoted = !quoted;
      } else if (!quoted && (c == delimiter_ || (delimiter_ == ' ' && c == '\t'))) {
        fields.emplace_back();
      } else {
        fields.back() += c;
      }
    }
    if (quoted) fail("a quote is opened and never closed", "close it, or remove it");
    for (std::string& field : fields) {
      field = std::string(trimmed(field));
      for (std::size_t at = 0; (at = field.find(kNoBreakSpace, at)) != std::string::npos;)
        field.replace(at, kNoBreakSpace.size(), " ");
    }
    if (delimiter_ == ' ' || (delimiter_ == '\t' && !named_columns_)) {
      // Tabs may be repeated to line the columns up, but a first cell that is empty stays so.
      fields.erase(std::remove(fields.begin() + (delimiter_ == ' ' ? 0 : 1), fields.end(), ""),
                   fields.end());
    }
    return fields;
  }

  /// Takes the two ends from columns with these names, if there are such.
  bool adopt_header(Fields fields) {
    for (std::string& field : fields) {
      field = lower_case(field);
      std::erase_if(field, [](char c) { return c == '_' || c == ' '; });
    }
    for (const auto& [from, to] : kEndNames) {
      const std::array<std::size_t, 2> found{
          static_cast<std::size_t>(std::ranges::find(fields, from) - fields.begin()),
          static_cast<std::size_t>(std::ranges::find(fields, to) - fields.begin())};
      // "v1 v2" between spaces is as likely an edge.
      if (std::ranges::max(found) == fields.size() || (from == "v1" && delimiter_ != ',')) continue;
      columns_ = found;
      return named_columns_ = true;
    }
    return false;
  }

  void study_layout() {
    std::vector<EdgeLine> top;
    for (EdgeLines ahead = lines_; top.size() < kLinesStudied;) {
      const std::optional<EdgeLine> line = ahead.next();
      if (!line) break;
      top.push_back(*line);
    }
    for (const char mark : kEdgeDelimiters) {
      const auto has_mark = [&](const EdgeLine& line) {
        return trimmed(without_tail(line.text)).find(mark) != std::string_view::npos;
      };
      if (2 * std::ranges::count_if(top, has_mark) < std::ssize(top)) continue;
      delimiter_ = mark;
      break;
    }
    if (top.empty()) return;
    std::vector<Fields> rows;
    rows.reserve(top.size());
    for (const EdgeLine& line : top) rows.push_back(split((line_ = line).text));
    const std::size_t above = lines_above_data(rows);
    if (above == 0) first_line_ = top.front();
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(above));
    for (std::size_t i = 0; i < above; ++i) lines_.next();
    if (rows.empty()) return;
    line_ = top[above];
    refuse_matrix(rows);
    const auto starts_empty = [&](const Fields& row) {
      return row.size() > columns_[0] && row[columns_[0]].empty();
    };
    while (!named_columns_ && std::ranges::all_of(rows, starts_empty)) {
      columns_ = {columns_[0] + 1, columns_[1] + 1};
    }
  }

  /// A header that names the ends, and what is above it; else the lines of words above numbers.
  std::size_t lines_above_data(const std::vector<Fields>& rows) {
    if (options_.header == false) return 0;
    for (std::size_t i = 0; i < (options_.header ? 1 : std::min<std::size_t>(rows.size(), 10));
         ++i) {
      const bool may_be_edge =
          i > 0 && rows[i].size() == rows[0].size() && std::ranges::count(rows[0], "") == 0;
      if (!may_be_edge && adopt_header(rows[i])) return i + 1;
    }
    if (options_.header) return 1;
    const auto numbers_in = [](const Fields& row) {
      Fields ends = row;
      std::erase(ends, "");
      ends.resize(std::min<std::size_t>(ends.size(), 2));
      return std::pair(std::ranges::count_if(ends, is_finite_number), std::ssize(ends));
    };
    const auto data =
        std::ranges::find_if(rows, [&](auto& row) { return numbers_in(row).first > 0; });
    const auto is_numeric = [&](const Fields& row) {
      return numbers_in(row).first == numbers_in(row).second;
    };
    if (data != rows.end() && std::all_of(data, rows.end(), is_numeric)) return data - rows.begin();
    const bool names_a_weight = rows.size() > 1 && rows[0].size() > 2 && rows[1].size() > 2 &&
                                !rows[0][2].empty() && !is_finite_number(rows[0][2]) &&
                                is_finite_number(rows[1][2]);
    return names_a_weight ? 1 : 0;
  }

  void refuse_matrix(const std::vector<Fields>& rows) const {
    const auto is_bit = [](const std::string& field) {
      const std::optional<std::int64_t> number = vertex_number(field);
      return number == 0 || number == 1;
    };
    const bool square = rows.size() > 2 && std::ranges::all_of(rows, [&](const Fields& row) {
                          return row.size() == rows.size() && std::ranges::all_of(row, is_bit);
                        });
    const bool wide = std::ranges::any_of(rows, [](const Fields& row) {
      return std::cmp_greater(std::ranges::count_if(row, is_finite_number), kMostNumbers);
    });
    if (named_columns_ || !(square || wide)) return;
    fail("this is a matrix or a list of neighbours, not a list of edges",
         "write one edge a line; for an adjacency matrix, use graph(read(path))");
  }

  /// The usual line, read without a copy.
  bool read_two_numbers() {
    if (columns_ != std::array<std::size_t, 2>{0, 1}) return false;
    const char* const end = line_.text.end();
    std::array<std::int64_t, 2> ends{};
    const auto first = std::from_chars(line_.text.begin(), end, ends[0]);
    if (first.ec != std::errc() || first.ptr == end) return false;
    if (*first.ptr != ' ' && kEdgeDelimiters.find(*first.ptr) == std::string_view::npos)
      return false;
    const auto second = std::from_chars(first.ptr + 1, end, ends[1]);
    if (second.ec != std::errc() || second.ptr != end) return false;
    edges_.push_back({numbered(ends[0]), numbered(ends[1])});
    return true;
  }

  void read_fields() {
    Fields fields = split(line_.text);
    if (delimiter_ == '\t' && fields.size() == 1 &&
        is_finite_number(fields[0].substr(0, fields[0].find(' ')))) {
      const char usual = std::exchange(delimiter_, ' ');
      fields = split(line_.text);
      delimiter_ = usual;
    }
    if (fields.size() == 1 && !line_.text.starts_with('"') &&
        fields[0].find_first_of(" \t;|,") != std::string::npos) {
      fail("this line is not divided as the others are",
           "use one delimiter throughout, put a name with spaces in quotes, or drop titles with "
           "skip");
    }
    const bool has_second = fields.size() > columns_[1] && !fields[columns_[1]].empty();
    if (fields.size() <= columns_[0] || fields[columns_[0]].empty()) {
      fail("the first end of this edge is missing", "name both ends, or one vertex alone");
    }
    if (!has_second && std::ranges::count(fields, "") + 1 < std::ssize(fields)) {
      fail("the second end of this edge is missing",
           "name both ends, or one vertex alone; remove a row of totals");
    }
    const Vertex from = named(fields[columns_[0]]);
    edges_.push_back({from, has_second ? named(fields[columns_[1]]) : from});
  }

  Vertex new_vertex(std::optional<std::int64_t> number) {
    if (numbers_.size() == numerics::kMaxVertices) {
      fail(fmt::format("the graph has more than {} vertices", numerics::kMaxVertices),
           "take a part of it");
    }
    numbers_.push_back(number);
    return static_cast<Vertex>(numbers_.size() - 1);
  }

  Vertex numbered(std::int64_t number) {
    const bool direct = number >= 0 && number < kMostDirectNumber;
    if (direct && number >= std::ssize(by_small_number_))
      by_small_number_.resize(number + 1, kUnseen);
    Vertex& vertex =
        direct ? by_small_number_[number] : by_number_.try_emplace(number, kUnseen).first->second;
    if (vertex == kUnseen) vertex = new_vertex(number);
    return vertex;
  }

  Vertex named(const std::string& field) {
    if (const std::optional<std::int64_t> number = vertex_number(field)) return numbered(*number);
    if (is_finite_number(field) && field.find_first_of(".eE") != std::string::npos) {
      fail(fmt::format("{} is a fraction, and names no vertex", quote(field)),
           "give whole numbers or names; for points or distances, use read(path)");
    }
    const auto [known, fresh] = by_word_.try_emplace(field);
    if (fresh) known->second = new_vertex(std::nullopt);
    if (fresh && by_word_.size() == 1) first_word_ = {field, line_};
    return known->second;
  }

  /// A title, a header or a slip would otherwise become vertices.
  void refuse_stray_words() {
    if (by_word_.empty()) return;
    if (4 * by_word_.size() < numbers_.size()) {
      line_ = first_word_.second;
      fail(fmt::format("most vertices are numbers, but {} is not", quote(first_word_.first)),
           "correct it, drop titles with skip, or give header = false to take it as a name");
    }
    const auto touches_first = [](const std::array<Vertex, 2>& edge) {
      return std::ranges::min(edge) < 2;
    };
    if (first_line_ && delimiter_ != ' ' && edges_.size() > 3 && edges_[0][1] == 1 &&
        std::ranges::count_if(edges_, touches_first) == 1) {
      line_ = *first_line_;
      fail("this line could be a header, since no other edge has either of its ends",
           "give header = true, or header = false if it is an edge");
    }
  }

  /// Names that differ only in case or punctuation.
  void note_similar_names() const {
    std::map<std::string, std::set<std::string>> by_letters;
    for (const auto& [word, vertex] : by_word_) {
      std::string letters = lower_case(word);
      std::erase_if(letters, [](char c) {
        return std::string_view(" .,_-'").find(c) != std::string_view::npos;
      });
      by_letters[letters].insert(word);
    }
    for (const auto& [letters, words] : by_letters) {
      if (words.size() == 1) continue;
      return options_.note(fmt::format("in '{}', {} and {} are two vertices", name_,
                                       quote(*words.begin()), quote(*words.rbegin())));
    }
  }

  numerics::Graph graph() const {
    std::vector<Vertex> order(numbers_.size());
    std::iota(order.begin(), order.end(), 0);
    if (by_word_.empty()) std::ranges::sort(order, {}, [&](Vertex v) { return numbers_[v]; });
    std::vector<Vertex> place(order.size());
    for (Vertex i = 0; const Vertex v : order) place[v] = i++;
    numerics::Graph result = numerics::Graph::without_edges(order.size());
    for (const auto& [from, to] : edges_) result.join(place[from], place[to]);
    return result;
  }

  EdgeLines lines_;
  const std::string& name_;
  const GraphOptions& options_;
  EdgeLine line_;
  char delimiter_ = ' ';
  std::array<std::size_t, 2> columns_{0, 1};
  bool named_columns_ = false;
  std::optional<EdgeLine> first_line_;  ///< Set if it was taken as an edge.
  std::pair<std::string, EdgeLine> first_word_;

  std::vector<std::optional<std::int64_t>> numbers_;  ///< By vertex, in the order of first mention.
  std::vector<Vertex> by_small_number_;
  std::unordered_map<std::int64_t, Vertex> by_number_;
  std::unordered_map<std::string, Vertex> by_word_;
  std::vector<std::array<Vertex, 2>> edges_;
};

}  // namespace

numerics::Graph parse_edge_list(std::string_view text, const std::string& name,
                                const GraphOptions& options) {
  return EdgeListReader(text, name, options).read();
}

}  // namespace qlathe::frontend::data
