#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Inputs to start from: the examples, the code blocks of the manual, the strings of the unit tests
/// and ../shared, if it is there. They are read from the working directory, the project's root.
namespace qlathe::fuzz {

constexpr std::size_t kLongestInput = 12'000;

std::vector<std::string> qla_seeds();
std::vector<std::string> qasm_seeds();
std::vector<std::string> ir_seeds();
std::vector<std::string> data_seeds();
std::vector<std::string> qir_seeds();
std::vector<std::string> hardware_seeds();

/// The dictionary words/TARGET.txt, one word or phrase a line; for qla, the built-in names too.
std::vector<std::string> dictionary(std::string_view target);

}  // namespace qlathe::fuzz
