#pragma once

#include <filesystem>
#include <string>

/// In a program that is linked with sandbox.cc, support/files.h refuses every file outside one
/// scratch folder. So a fuzzed `read`, `import` or `include` reaches nothing else.
namespace qlathe::fuzz {

/// Holds copies of small data files, programs and circuits, and is removed at exit.
const std::filesystem::path& sandbox();

/// For the tests' own use: reads any file.
std::string contents(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& bytes);

}  // namespace qlathe::fuzz
