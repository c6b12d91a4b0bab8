#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "frontend/qla/ast.h"

namespace qlathe::frontend::qla {

Source make_source(std::string name, std::filesystem::path folder, std::string_view text);

/// Whether a program could write `text` as a name.
bool is_name(const std::string& text);

// The results point into `source`. Faults of syntax are thrown as InputError.
Program parse_program(const Source& source);
Expression parse_expression(const Source& source);

}  // namespace qlathe::frontend::qla
