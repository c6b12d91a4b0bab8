#pragma once

#include <functional>
#include <string>

#include "passes/pass.h"

namespace qlathe::passes {

/// A unitary whose eigenphase tells a number x. One step is a query and a reflection about its
/// signal qubits, with eigenphases +-arccos x, if the query is its own inverse; it then takes a
/// control. Otherwise it is the query, its adjoint and a reflection after each, with twice that.
struct Walk {
  std::string name;
  ir::FunctionId query{};
  /// The query's input is 0 on its system qubits too, so the second reflection covers them.
  bool starts_from_zero = false;
  /// All but this many of the highest, which the query only reads.
  unsigned address_qubits = 0;
  /// The estimator takes one Word, which `prepare` may read as variable 0.
  bool takes_word = false;
  /// Takes the system qubits from 0 to where the walk starts.
  std::function<void(ir::Builder&, ir::QubitSpan)> prepare;
};

enum class Part : std::uint8_t { Real, Imaginary };

ir::Function query_signature(const ir::Plan& plan, std::string name, bool controlled,
                             unsigned system, unsigned signal);

/// A query under a control, whose body `write` gives from its control and signal qubits.
ir::FunctionId controllable(
    ir::Module& module, std::string name, unsigned system, unsigned signal,
    const std::function<void(ir::Builder&, ir::Qubit control, ir::QubitSpan signal)>& write);

/// A Hadamard test of a query that has a control, a Z on its qubit, and the test undone. This is
/// its own inverse, and its block is the Hermitian or the skew part of the query's.
ir::FunctionId part_query(ir::Module& module, ir::FunctionId query, Part part);

/// x is one part of an entry of the block of `column`, with its sign. The word is the entry's
/// index, if there are several.
Walk part_walk(ir::Module& module, const ir::EncodingRef& column, Part part);

/// x is | shift + (1 - shift) s a |, for a real entry a and a sign s. The word is twice the entry's
/// index, plus 1 if s is negative. `shift` is moved to what the rounded angles give.
Walk shifted_walk(ir::Module& module, const ir::EncodingRef& column, double& shift);

/// x is the norm of a column of the block. The word is its index, if there are several.
Walk norm_walk(ir::Module& module, const ir::EncodingRef& matrix);

/// x is an eigenvalue of the block, drawn by its weight in `start`.
Walk eigenvalue_walk(ir::Module& module, const ir::EncodingRef& hermitian,
                     const ir::EncodingRef& start);

/// The B of a positive multiple of B^dagger B, if the plan builds B as one encoding. Else null.
ir::EncodingRef planned_gram_factor(const ir::Plan& plan, const ir::EncodingRef& hermitian);

/// x is a singular value of the block, drawn by the weight of its right vector in `start`. That
/// gives an eigenvalue of the Gram matrix for a quarter of the queries of the walk above.
Walk singular_value_walk(ir::Module& module, const ir::EncodingRef& factor,
                         const ir::EncodingRef& start);

}  // namespace qlathe::passes
