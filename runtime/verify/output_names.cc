#include "runtime/verify/output_names.h"

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "ir/encoding.h"
#include "ir/outputs.h"
#include "support/error.h"

namespace qlathe::runtime {
namespace {

CheckFailure misplaced(const ir::Output& output) {
  return CheckFailure(fmt::format("the output '{}' does not hold what its name says", output.name),
                      "keep the names, sizes and order of the outputs as they were compiled");
}

/// The digits after the last underscore, if the name ends so.
std::string_view last_number(std::string_view name) {
  const std::size_t before = name.find_last_not_of("0123456789");
  return before != std::string_view::npos && name[before] == '_' ? name.substr(before + 1) : "";
}

}  // namespace

void check_output_names(const ir::Module& circuit, const ir::Estimate& goal) {
  const std::vector<ir::Output> outputs = ir::outputs_of(circuit);
  const std::size_t entries = goal.operand->rows * goal.operand->cols;
  const std::size_t parts = outputs.size() == 2 * entries ? 2 : 1;
  for (std::size_t i = 0; outputs.size() == parts * entries && i < outputs.size(); ++i) {
    std::string_view name = outputs[i].name;
    if (parts == 2 && name.ends_with(i % 2 == 0 ? "_im" : "_re")) throw misplaced(outputs[i]);
    if (parts == 2 && name.ends_with(i % 2 == 0 ? "_re" : "_im")) name.remove_suffix(3);
    const std::string_view number = last_number(name);
    if (entries > 1 && !number.empty() && number != std::to_string(i / parts)) {
      throw misplaced(outputs[i]);
    }
  }
}

void check_output_names(const ir::Module& circuit, const ir::Sample& goal) {
  const std::uint32_t system = goal.operand->system_qubits();
  for (std::uint32_t first = 0; const ir::Output& output : circuit.outputs) {
    if (output.name == "index" ? first != 0 || output.size != system
                               : output.name == "rejected" && first != system) {
      throw misplaced(output);
    }
    first += output.size;
  }
}

}  // namespace qlathe::runtime
