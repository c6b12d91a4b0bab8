#pragma once

#include <span>
#include <string>
#include <vector>

/// Parts of the reference manual, as Markdown, from the code's own tables and the library's text.
namespace qlathe::driver {

/// A table whose first row is the heading.
std::string markdown_table(const std::vector<std::vector<std::string>>& rows);

std::string describe_passes();

/// One table for all the names. Each is a built-in function, a module of the library or
/// MODULE.FUNCTION, or `builtins` for all of those. Throws InputError for any other.
std::string describe_functions(std::span<const std::string> names);

}  // namespace qlathe::driver
