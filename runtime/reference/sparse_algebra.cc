#include "runtime/reference/sparse_algebra.h"

#include <utility>

#include "runtime/reference/algebra.h"

namespace qlathe::runtime {
namespace {

/// Applies `operand` to one part of each index. `split` gives the rest and that part, and `join`
/// puts them together again.
template <class Split, class Join>
SparseVector on_part(const SparseApplication& to, const ir::EncodingRef& operand,
                     const SparseVector& vector, Split split, Join join) {
  std::map<std::uint64_t, SparseVector> slices;
  for (const auto& [index, value] : vector) {
    const auto [rest, part] = split(index);
    slices[rest][part] = value;
  }
  SparseVector result;
  for (const auto& [rest, slice] : slices) {
    for (const auto& [part, value] : to.apply(operand, slice)) result[join(rest, part)] = value;
  }
  return result;
}

SparseVector gate_times(const ir::ControlledGate& gate, const SparseVector& vector) {
  const numerics::Matrix2 turn = target_matrix(gate);
  const ir::Complex phase = std::polar(1.0, gate.angle);
  SparseVector result;
  for (const auto& [index, value] : vector) {
    const bool acts = (index & gate.controls) == gate.controls;
    if (!acts || gate.kind == ir::GateKind::Phase) {
      result[index] = acts ? phase * value : value;
      continue;
    }
    const std::uint64_t bit = power_of_two(gate.target);
    for (const unsigned row : {0, 1}) {
      const ir::Complex entry = turn[2 * row + ((index & bit) != 0 ? 1 : 0)];
      if (entry != 0.0) result[(index & ~bit) | row * bit] += entry * value;
    }
  }
  std::erase_if(result, [](const auto& entry) { return entry.second == 0.0; });
  return result;
}

}  // namespace

SparseVector sparse_times(const ir::PauliSum& form, const SparseApplication& to) {
  to.spend(form.terms.size() * to.vector.size());
  SparseVector result;
  for (ir::PauliTerm term : form.terms) {
    if (to.adjoint) term.coefficient = std::conj(term.coefficient);
    for (const auto& [index, value] : to.vector) {
      result[index ^ term.x] += pauli_entry(term, index) * value;
    }
  }
  return result;
}

SparseVector sparse_times(const ir::Gates& form, const SparseApplication& to) {
  SparseVector result = to.vector;
  for (std::size_t i = 0, count = form.gates.size(); i < count; ++i) {
    to.spend(result.size());
    result = gate_times(to.adjoint ? form.gates[count - 1 - i].inverse() : form.gates[i], result);
  }
  return result;
}

SparseVector sparse_times(const ir::Kron& form, const SparseApplication& to) {
  const ir::EncodingRef& low = form.operands[1];
  const std::uint64_t in = to.adjoint ? low->rows : low->cols;
  const std::uint64_t out = to.adjoint ? low->cols : low->rows;
  // The operand that shrinks the index goes first, so that none overflows on the way.
  const auto on_low = [&](const SparseVector& vector) {
    return on_part(
        to, low, vector, [&](std::uint64_t i) { return std::pair(i / in, i % in); },
        [&](std::uint64_t rest, std::uint64_t part) { return rest * out + part; });
  };
  const auto on_high = [&](const SparseVector& vector, std::uint64_t size) {
    return on_part(
        to, form.operands[0], vector,
        [&](std::uint64_t i) { return std::pair(i % size, i / size); },
        [&](std::uint64_t rest, std::uint64_t part) { return part * size + rest; });
  };
  return out <= in ? on_high(on_low(to.vector), out) : on_low(on_high(to.vector, in));
}

SparseVector sparse_times(const ir::Placed& form, const SparseApplication& to) {
  const auto split = [&](std::uint64_t rest) {
    std::uint64_t part = 0;
    for (unsigned k = 0; k < form.qubits.size(); ++k) {
      if (bit_of(rest, form.qubits[k])) part |= power_of_two(k);
      rest &= ~power_of_two(form.qubits[k]);
    }
    return std::pair(rest, part);
  };
  const auto join = [&](std::uint64_t rest, std::uint64_t part) {
    for (unsigned k = 0; k < form.qubits.size(); ++k) {
      if (bit_of(part, k)) rest |= power_of_two(form.qubits[k]);
    }
    return rest;
  };
  return on_part(to, form.operand, to.vector, split, join);
}

SparseVector sparse_times(const ir::Controlled& form, const SparseApplication& to) {
  SparseVector result;
  SparseVector odd;
  for (const auto& [index, value] : to.vector) {
    (index % 2 == 1 ? odd[index / 2] : result[index]) = value;
  }
  for (const auto& [index, value] : to.apply(form.operand, odd)) result[2 * index + 1] = value;
  return result;
}

SparseVector sparse_times(const ir::Blocks& form, const SparseApplication& to) {
  const std::vector<std::uint64_t> in = to.adjoint ? form.row_edges() : form.col_edges();
  const std::vector<std::uint64_t> out = to.adjoint ? form.col_edges() : form.row_edges();
  SparseVector result;
  for (std::size_t k = 0; k < form.operands.size(); ++k) {
    const unsigned from = to.adjoint ? form.rows[k] : form.cols[k];
    const unsigned onto = to.adjoint ? form.cols[k] : form.rows[k];
    SparseVector slice;
    for (auto entry = to.vector.lower_bound(in[from]);
         entry != to.vector.end() && entry->first < in[from + 1]; ++entry) {
      slice[entry->first - in[from]] = entry->second;
    }
    for (const auto& [index, value] : to.apply(form.operands[k], slice)) {
      result[out[onto] + index] += value;
    }
  }
  return result;
}

SparseVector sparse_times(const ir::PartialTrace& form, const SparseApplication& to) {
  to.spend(form.traced);
  SparseVector result;
  for (std::uint64_t digit = 0; digit < form.traced; ++digit) {
    SparseVector whole;
    for (const auto& [index, value] : to.vector) {
      whole[(index / form.inner * form.traced + digit) * form.inner + index % form.inner] = value;
    }
    for (std::size_t i = 0, count = form.operands.size(); i < count; ++i) {
      whole = to.apply(form.operands[to.adjoint ? i : count - 1 - i], whole);
    }
    for (const auto& [index, value] : whole) {
      const std::uint64_t upper = index / form.inner;
      if (upper % form.traced != digit) continue;
      result[upper / form.traced * form.inner + index % form.inner] += value;
    }
  }
  return result;
}

}  // namespace qlathe::runtime
