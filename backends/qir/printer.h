#pragma once

#include <ostream>

#include "backends/qir/program.h"

namespace qlathe::backends::qir {

/// Writes the program as LLVM text, with its runs of gates in their places.
void print_program(const Program& program, std::ostream& stream);

}  // namespace qlathe::backends::qir
