#pragma once

#include <fmt/format.h>

#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace qlathe::frontend {

/// `body` starts on line 2. In it, @q. and @r. stand for the prefixes of gates and of the runtime,
/// and #N for the pointer N. Their declarations are added.
inline std::string qir_program(const std::string& body, const std::string& others = "",
                               const std::string& attributes = "") {
  std::string text = "define i64 @main() \"entry_point\" " + attributes + " {\n" + body +
                     "\nret i64 0\n}\n" + others + "\n";
  std::set<std::string> declarations;
  for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
    text.replace(at, 2, fmt::format("ptr inttoptr (i64 {} to ptr)", text[at + 1]));
  }
  for (const auto& [brief, prefix] :
       {std::pair("@q.", "@__quantum__qis__"), std::pair("@r.", "@__quantum__rt__")}) {
    for (std::size_t at = 0; (at = text.find(brief, at)) != std::string::npos;) {
      text.replace(at, 3, prefix);
      const std::size_t start = text.rfind("call ", at) + 5;
      std::string declaration = text.substr(start, text.find('(', at) + 1 - start);
      std::istringstream operands(text.substr(start + declaration.size()));
      std::string line;
      std::getline(operands, line);
      std::vector<std::string> types;
      std::istringstream list(line);
      for (std::string operand; line != ")" && std::getline(list >> std::ws, operand, ',');) {
        types.push_back(operand.substr(0, operand.find(' ')));
      }
      declarations.insert(fmt::format("declare {}{})\n", declaration, fmt::join(types, ", ")));
    }
  }
  return fmt::format("{}{}", text, fmt::join(declarations, ""));
}

/// Result 0 and %one are 1, though the reader cannot know that.
inline const std::string kMeasureOne = R"(call void @q.x__body(#0)
call void @q.mresetz__body(#0, #0)
%one = call i1 @r.read_result(#0)
)";

}  // namespace qlathe::frontend
