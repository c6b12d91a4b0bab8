#pragma once

#include <cstdint>

/// Input past these limits is refused. docs/limits.md lists them.
namespace qlathe::frontend::qasm {

/// Of a program's qubits, and of one bit register.
constexpr std::uint32_t kMaxRegisterSize = 1U << 20;
/// Of the bits or numbers in one array.
constexpr std::uint32_t kMaxCells = 1U << 22;
/// Of brackets, blocks and operators in the text.
constexpr unsigned kMaxSyntaxDepth = 400;
/// Of the calls, statements and expressions that are being worked out at once.
constexpr unsigned kMaxEvaluationDepth = 1000;
/// Of gates and subroutines, recursive or not.
constexpr unsigned kMaxCallNesting = 200;
constexpr unsigned kMaxIncludeDepth = 32;
/// A longer `for` keeps its counter in the circuit; a longer `while` is taken to be endless.
constexpr std::uint64_t kMaxUnrolledTurns = 1'000'000;
/// Statements, terms and operations, beyond those that the file's length allows.
constexpr std::uint64_t kMaxSteps = 20'000'000;
constexpr std::uint64_t kStepsForByte = 4;
/// What it costs to make a function of a gate or subroutine, for one set of constant arguments.
constexpr std::uint64_t kStepsForFunction = 40;

}  // namespace qlathe::frontend::qasm
