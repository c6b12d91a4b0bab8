#include "fuzz/seeds.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>
#include <utility>

#include "frontend/qir_program.h"
#include "frontend/qla/vocabulary.h"
#include "fuzz/sandbox.h"

namespace qlathe::fuzz {
namespace {

using Texts = std::vector<std::string>;

/// The files below `folders` whose names start with `prefix` and end in `suffix`, in order.
Texts files(std::initializer_list<const char*> folders, std::string_view suffix,
            std::string_view prefix = "") {
  std::set<std::filesystem::path> paths;
  for (const char* folder : folders) {
    if (!std::filesystem::exists(folder)) continue;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (entry.is_regular_file() && name.starts_with(prefix) && name.ends_with(suffix)) {
        paths.insert(entry);
      }
    }
  }
  Texts texts;
  for (const std::filesystem::path& path : paths) texts.push_back(contents(path));
  return texts;
}

Texts between(const Texts& texts, std::string_view open, std::string_view close) {
  Texts parts;
  for (const std::string& text : texts) {
    for (std::size_t at = 0; (at = text.find(open, at)) != std::string::npos;) {
      const std::size_t start = at + open.size();
      at = text.find(close, start);
      parts.push_back(text.substr(start, at - start));
    }
  }
  return parts;
}

Texts code_blocks(std::string_view opening) {
  return between(files({"docs"}, ".md"), fmt::format("```{}", opening), "```");
}

/// The string literals of C++ tests, with neighbours joined. Of the escapes, \n, \r and \t are
/// read.
Texts test_strings(std::string_view prefix) {
  const Texts sources = files({"tests"}, "_test.cc", prefix);
  Texts strings = between(sources, "R\"(", ")\"");
  for (const std::string& source : sources) {
    std::istringstream lines(source);
    bool continues = false;
    for (std::string line; std::getline(lines, line);) {
      for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] != '"') {
          continues = continues && line[i] == ' ';
          continue;
        }
        if (!std::exchange(continues, true)) strings.emplace_back();
        for (++i; i < line.size() && line[i] != '"'; ++i) {
          const bool escaped = line[i] == '\\' && i + 1 < line.size();
          if (escaped) ++i;
          const std::size_t code = escaped ? std::string_view("nrt").find(line[i]) : 3;
          strings.back() += code < 3 ? "\n\r\t"[code] : line[i];
        }
      }
    }
  }
  return strings;
}

bool holds_any(const std::string& text, std::string_view letters) {
  return text.find_first_of(letters) != std::string::npos;
}

Texts joined(std::initializer_list<Texts> lists) {
  std::set<std::string> all;
  for (const Texts& list : lists) all.insert(list.begin(), list.end());
  std::erase_if(all, [](const std::string& text) { return text.size() > kLongestInput; });
  return {all.begin(), all.end()};
}

/// One call of each built-in function for each kind of first argument.
Texts builtin_calls() {
  Texts calls;
  for (const auto& [name, summary] : frontend::predefined_summaries()) {
    const std::string signature = summary.substr(0, summary.find('\n'));
    const std::string required = signature.substr(0, signature.find('='));
    const auto others = std::ranges::count(required, ',') - (required == signature ? 0 : 1);
    for (const char* first :
         {"2", "[0.6, 0.8]", "[[2, 1], [1, 3]]", "encode([0.6, 0.8])", "encode([[2, 1], [1, 3]])",
          "lambda i: i ^ 1", "read(\"a.mtx\")", "read_graph(\"a.edges\")"}) {
      std::string call = fmt::format("let y = {}({}", name, first);
      for (long i = 0; i < others; ++i) call += ", 2";
      calls.push_back(call + (std::string_view(first).starts_with("encode")
                                  ? ")\noutput z = circuit(y, error = 0.01)\n"
                                  : ")\noutput z = y\n"));
    }
  }
  return calls;
}

std::string npy_file(std::string_view type, std::string_view shape, bool by_columns) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  by_columns ? "True" : "False", shape);
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}{3}", '\0', static_cast<char>(header.size()), header,
                     std::string(48, '?'));
}

std::string gzipped(const std::string& bytes) {
  const std::filesystem::path path = sandbox() / "a.gz";
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return contents(path);
}

}  // namespace

Texts qla_seeds() {
  Texts programs;
  for (const std::string& text : test_strings("")) {
    if (text.find("output ") != std::string::npos) programs.push_back(text);
  }
  for (const std::string& text : test_strings("qla_")) {
    if (holds_any(text, "([*")) programs.push_back("output y = " + text);
  }
  return joined({programs, builtin_calls(), code_blocks("qla\n"),
                 files({"examples", "../shared/programs"}, ".qla")});
}

Texts qasm_seeds() {
  Texts programs;
  for (const std::string& text : test_strings("qasm_")) {
    if (!holds_any(text, ";")) continue;
    const bool has_qubits = text.find("qubit") != std::string::npos;
    programs.push_back(text.starts_with("OPENQASM")
                           ? text
                           : fmt::format("include \"stdgates.inc\";\n{}{}\n",
                                         has_qubits ? "" : "qubit[4] q;\nbit[2] c;\n", text));
  }
  return joined({programs, files({"../shared/corpus"}, ".qasm")});
}

Texts ir_seeds() {
  Texts modules;
  for (const std::string& text : joined({test_strings(""), code_blocks("\n")})) {
    if (text.starts_with("qlathe-ir")) {
      modules.push_back(text);
    } else if (text.find("function @") != std::string::npos) {
      modules.push_back("qlathe-ir 1\nentry @main\n" + text);
    }
  }
  return modules;
}

Texts data_seeds() {
  Texts tables{npy_file("<f8", "2, 3", false), npy_file(">c8", "6,", false),
               npy_file("<f2", "2, 3, 4", true), npy_file("|b1", "48,", false)};
  for (const std::string& text : test_strings("data_")) {
    if (holds_any(text, "\n")) tables.push_back(text);
  }
  for (const std::string& text : files({"examples/data", "../shared/corpus/data"}, "")) {
    tables.push_back(text.size() < 2000 ? text : text.substr(0, text.rfind('\n', 600)));
  }
  return joined({tables, {gzipped(tables.front()), gzipped("x;y\n1,5;2\n3;4\n")}});
}

Texts qir_seeds() {
  Texts programs;
  for (const std::string& text : test_strings("qir_")) {
    if (text.find("call ") == std::string::npos && text.find(" = ") == std::string::npos) continue;
    programs.push_back(text.find("entry_point") != std::string::npos
                           ? text
                           : frontend::qir_program(frontend::kMeasureOne + text));
  }
  return joined({programs, files({"../shared/corpus"}, ".ll")});
}

Texts hardware_seeds() {
  return joined({code_blocks("json\n"),
                 {R"({"format": "qlathe-checkpoint", "version": 1, "states": {"training":
                     [{"shape": [], "values": [4]}, {"shape": [2, 1], "values": [0.5, -1]}]}})"}});
}

Texts dictionary(std::string_view target) {
  Texts words;
  std::istringstream lines(contents(fmt::format("tests/fuzz/words/{}.txt", target)));
  for (std::string line; std::getline(lines, line);) words.push_back(line);
  if (target == "qla") {
    for (const auto& [name, summary] : frontend::predefined_summaries()) words.push_back(name);
  }
  return words;
}

}  // namespace qlathe::fuzz
