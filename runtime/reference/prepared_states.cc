#include "runtime/reference/prepared_states.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <ranges>
#include <span>
#include <unordered_map>
#include <utility>

#include "numerics/gf2/random.h"
#include "runtime/dense/dense_state.h"
#include "runtime/reference/algebra.h"
#include "runtime/sparse/amplitude.h"

namespace qlathe::runtime {
namespace {

using sparse::Factor;
using sparse::load;
using sparse::Pair;
using sparse::store;

/// Below this, planning the dense simulator's sweeps takes longer than they save.
constexpr unsigned kLeastFusedQubits = 11;
constexpr int kMostFusedControls = 3;
constexpr double kGainFromFusing = 8;

/// Visits each index whose bits under `fixed` are `value`.
template <class Visit>
void for_each_index(std::size_t size, std::uint64_t fixed, std::uint64_t value, Visit visit) {
  for (std::uint64_t base = 0; base < size; base = ((base | fixed) + 1) & ~fixed) {
    visit(base | value);
  }
}

ir::Complex phase_of(const ir::ControlledGate& gate) {
  return gate.flips_sign() ? -1 : std::polar(1.0, gate.angle);
}

bool is_fused(const Preparation& preparation) {
  return preparation.qubits >= kLeastFusedQubits &&
         std::ranges::all_of(preparation.gates, [](const ir::ControlledGate& gate) {
           return std::popcount(gate.controls) <= kMostFusedControls;
         });
}

dense::Operator as_operator(const ir::ControlledGate& gate) {
  dense::Operator op{gate.support() ^ gate.controls, gate.controls};
  if (gate.kind == ir::GateKind::Phase) {
    op.entries.assign(dense::subset_count(gate.controls), 1);
    op.entries.back() = phase_of(gate);
    return op;
  }
  for (std::size_t i = 1; i < dense::subset_count(gate.controls); ++i) {
    op.entries.insert(op.entries.end(), {1, 0, 0, 1});
  }
  const numerics::Matrix2 turn = target_matrix(gate);
  op.entries.insert(op.entries.end(), turn.begin(), turn.end());
  dense::demote_targets(op);
  return op;
}

Amplitudes prepare_by_fusing(const Preparation& preparation) {
  std::vector<dense::Operator> operators;
  for (unsigned qubit = 0; qubit < preparation.qubits; ++qubit) {
    if (bit_of(preparation.start, qubit)) operators.push_back(as_operator({.target = qubit}));
  }
  ir::Complex global_phase = 1;
  for (const ir::ControlledGate& gate : preparation.gates) {
    if (gate.support() == 0) {
      global_phase *= phase_of(gate);
    } else {
      operators.push_back(as_operator(gate));
    }
  }
  dense::DenseState state(0);
  state.set(0, global_phase);
  state.apply(std::move(operators), static_cast<int>(preparation.qubits), [](double) {});
  Amplitudes vector(state.size());
  for (std::size_t i = 0; i < vector.size(); ++i) vector[i] = state.at(i);
  return vector;
}

/// For a system that has only the qubits in `mask`.
ir::ControlledGate renumbered(ir::ControlledGate gate, std::uint64_t mask) {
  gate.controls = dense::pack(gate.controls, mask);
  gate.target = std::popcount(mask & low_mask(gate.target));
  return gate;
}

struct PreparationHash {
  std::size_t operator()(const Preparation& preparation) const {
    std::uint64_t hash = preparation.qubits + preparation.start;
    for (const ir::ControlledGate& gate : preparation.gates) {
      hash = std::rotl(hash, 7) + std::bit_cast<std::uint64_t>(gate.angle) + gate.controls;
    }
    return numerics::gf2::mix(hash);
  }
};

}  // namespace

void apply_to_vector(const ir::ControlledGate& gate, Amplitudes& vector) {
  ir::Complex* const zeros = vector.data();
  const auto each = [&](auto visit) {
    for_each_index(vector.size(), gate.support(), gate.controls, visit);
  };
  if (gate.kind == ir::GateKind::Phase) {
    const Factor phase(phase_of(gate));
    return each([=](std::size_t i) { phase.apply_to(zeros[i]); });
  }
  ir::Complex* const ones = zeros + power_of_two(gate.target);
  if (gate.kind == ir::GateKind::X) {
    return each([=](std::size_t i) { std::swap(zeros[i], ones[i]); });
  }
  const numerics::Matrix2 turn = target_matrix(gate);
  if (gate.kind == ir::GateKind::Rz) {
    return each([=, if_zero = Factor(turn[0]), if_one = Factor(turn[3])](std::size_t i) {
      if_zero.apply_to(zeros[i]);
      if_one.apply_to(ones[i]);
    });
  }
  // The diagonal of every other gate is real.
  const auto mix = [&](auto up, auto down) {
    each([=, first = turn[0].real(), last = turn[3].real()](std::size_t i) {
      const Pair zero = load(zeros[i]);
      const Pair one = load(ones[i]);
      store(first * zero + up * one, zeros[i]);
      store(down * zero + last * one, ones[i]);
    });
  };
  if (turn[1].imag() == 0) return mix(turn[1].real(), turn[2].real());
  mix(Factor(turn[1]), Factor(turn[2]));
}

ir::Complex inner_product(const Amplitudes& left, const Amplitudes& right) {
  Pair straight{};
  Pair crossed{};
  for (std::size_t i = 0; i < left.size(); ++i) {
    const Pair b = load(right[i]);
    straight += load(left[i]) * b;
    crossed += load(left[i]) * Pair{b[1], b[0]};
  }
  return {straight[0] + straight[1], crossed[0] - crossed[1]};
}

std::optional<Preparation> Preparation::of(const ir::Encoding& column) {
  if (const auto* basis = std::get_if<ir::BasisState>(&column.form)) {
    if (ir::is_wide(column.rows) || !std::has_single_bit(column.rows)) return std::nullopt;
    return Preparation{column.output_qubits(), basis->index};
  }
  const auto* product = std::get_if<ir::Product>(&column.form);
  std::optional<Preparation> result = product ? of(*product->factors.back()) : std::nullopt;
  if (!result) return std::nullopt;
  for (std::size_t i = product->factors.size() - 1; i-- > 0;) {
    if (!result->extend(*product->factors[i])) return std::nullopt;
  }
  return result;
}

bool Preparation::extend(const ir::Encoding& unitary) {
  const auto* adjoint = std::get_if<ir::Adjoint>(&unitary.form);
  const auto* list = std::get_if<ir::Gates>(adjoint ? &adjoint->operand->form : &unitary.form);
  if (!list || gates.size() + list->gates.size() > ir::kMaxListedGates) return false;
  if (adjoint) {
    std::ranges::copy(list->inverse().gates, std::back_inserter(gates));
  } else {
    gates.insert(gates.end(), list->gates.begin(), list->gates.end());
  }
  return true;
}

void Preparation::narrow_to(ir::PauliSum& observable) {
  // Going back in time, the observable spreads over `reached`, and is diagonal outside `mixed`.
  std::uint64_t reached = 0;
  std::uint64_t mixed = 0;
  for (const ir::PauliTerm& term : observable.terms) {
    reached |= term.x | term.z;
    mixed |= term.x;
  }
  auto kept = gates.end();
  for (const ir::ControlledGate& gate : gates | std::views::reverse) {
    const std::uint64_t support = gate.support();
    const std::uint64_t mixes = gate.kind == ir::GateKind::Rz ? 0 : support ^ gate.controls;
    if (((mixes & reached) | (support & mixed)) == 0) continue;
    reached |= support;
    mixed |= mixes;
    *--kept = gate;
  }
  gates.erase(gates.begin(), kept);
  qubits = std::popcount(reached);
  start = dense::pack(start, reached);
  if (reached == low_mask(qubits)) return;
  for (ir::ControlledGate& gate : gates) gate = renumbered(gate, reached);
  for (ir::PauliTerm& term : observable.terms) {
    term.x = dense::pack(term.x, reached);
    term.z = dense::pack(term.z, reached);
  }
}

Preparation Preparation::on_only(std::uint64_t mask) const {
  Preparation part{static_cast<unsigned>(std::popcount(mask)), dense::pack(start, mask)};
  for (const ir::ControlledGate& gate : gates) {
    if ((std::max<std::uint64_t>(gate.support(), 1) & mask) != 0) {
      part.gates.push_back(renumbered(gate, mask));
    }
  }
  return part;
}

std::vector<std::uint64_t> separate_groups(const Preparation& one, const Preparation& other) {
  std::vector<std::uint64_t> groups(one.qubits);
  for (unsigned qubit = 0; qubit < one.qubits; ++qubit) groups[qubit] = power_of_two(qubit);
  for (const Preparation* each : {&one, &other}) {
    for (const ir::ControlledGate& gate : each->gates) {
      if (groups.size() <= 1) return groups;
      if (std::popcount(gate.support()) < 2) continue;
      std::uint64_t joined = 0;
      std::erase_if(groups, [&](std::uint64_t group) {
        if ((group & gate.support()) != 0) joined |= group;
        return (group & joined) != 0;
      });
      groups.push_back(joined);
    }
  }
  return groups;
}

double Preparation::work() const {
  const double passes = static_cast<double>(gates.size()) / (is_fused(*this) ? kGainFromFusing : 1);
  return std::ldexp(1 + passes, static_cast<int>(qubits));
}

Amplitudes prepare(const Preparation& preparation) {
  if (is_fused(preparation)) return prepare_by_fusing(preparation);
  thread_local Preparation last;
  thread_local Amplitudes partway{1};  // After the first `done` gates of `last`.
  thread_local std::size_t done = 0;
  const std::span gates = preparation.gates;
  const std::size_t common = std::ranges::mismatch(gates, last.gates).in1 - gates.begin();
  if (preparation.qubits != last.qubits || preparation.start != last.start || common < done) {
    partway.assign(power_of_two(preparation.qubits), 0);
    partway[preparation.start] = 1;
    done = 0;
  }
  last = preparation;
  // The same gates again, as for a shift outside the light cone, say nothing of where they part.
  for (; done < common && common < gates.size(); ++done) apply_to_vector(gates[done], partway);
  Amplitudes vector = partway;
  for (const ir::ControlledGate& gate : gates.subspan(done)) apply_to_vector(gate, vector);
  return vector;
}

std::shared_ptr<const Amplitudes> prepare_and_keep(Preparation preparation) {
  constexpr std::size_t kStatesKept = 256;
  constexpr std::size_t kLeastRoom = std::size_t{1} << 20;
  constexpr std::size_t kMostRoom = std::size_t{1} << 24;
  thread_local std::unordered_map<Preparation, std::shared_ptr<const Amplitudes>, PreparationHash>
      kept;
  thread_local std::size_t kept_size = 0;
  if (const auto known = kept.find(preparation); known != kept.end()) return known->second;
  auto state = std::make_shared<const Amplitudes>(prepare(preparation));
  const std::size_t size = state->size() + 2 * preparation.gates.size();
  kept_size += size;
  if (kept_size > std::clamp(kStatesKept * size, kLeastRoom, kMostRoom)) {
    kept.clear();
    kept_size = size;
  }
  return kept[std::move(preparation)] = std::move(state);
}

}  // namespace qlathe::runtime
