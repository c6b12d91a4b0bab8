#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/dense/dense_state.h"
#include "runtime/flat/stretch.h"
#include "runtime/sparse/amplitude.h"
#include "runtime/sparse/basis_batch.h"

namespace qlathe::runtime::flat {
namespace {

using dense::DenseState;
using dense::Mask;

/// Gives a qubit to each wire that is not the same in all of the states.
Layout layout_of(const StateList& states, std::size_t wires) {
  std::vector<std::uint64_t> varying(states.width);
  for (std::size_t i = 0; i < states.words.size(); ++i) {
    varying[i % states.width] |= states.words[i] ^ states.words[i % states.width];
  }
  Layout layout{std::vector<Layout::Place>(wires)};
  for (Wire wire = 0; wire < wires; ++wire) {
    if (sparse::bit_at(varying.data(), wire)) {
      layout.places[wire].qubit = layout.qubits++;
    } else {
      layout.places[wire].is_flipped = sparse::bit_at(states[0].data(), wire);
    }
  }
  return layout;
}

void require_dense_room(const EngineSetup& setup, int qubits) {
  setup.require_room(dense_bytes(qubits, setup.precision),
                     fmt::format("a state vector of {} qubits", qubits));
}

/// The shares of weight below which there is only what rounding left.
struct Residues {
  double of_amplitude;  ///< Beside the largest one.
  double of_outcome;
};

constexpr Residues residues_in(Precision precision) {
  if (precision == Precision::Double) return {sparse::kResidue, sparse::kResidue};
  return {1e-14, broken_promise(precision)};
}

class DenseEngine final : public Engine {
 public:
  DenseEngine(const EngineSetup& setup, Layout layout, const Terms& terms)
      : setup_(setup), layout_(std::move(layout)), state_(layout_.qubits, setup.precision) {
    note_dropped(terms.dropped_weight);
    const std::vector<Wire> wires = wires_by_qubit();
    for (std::size_t i = 0; i < terms.amplitudes.size(); ++i) {
      Mask index = 0;
      for (std::size_t qubit = 0; qubit < wires.size(); ++qubit) {
        index |= Mask{sparse::bit_at(terms.states[i].data(), wires[qubit])} << qubit;
      }
      state_.set(index, terms.amplitudes[i]);
      weight_ += sparse::squared(terms.amplitudes[i]);
    }
  }

  std::unique_ptr<Engine> clone() const override { return std::make_unique<DenseEngine>(*this); }

  std::size_t run(const GateList& list, std::span<const Gate> gates,
                  const Heartbeat& heartbeat) override {
    std::size_t done = 0;
    while (done < gates.size()) {
      Layout after = layout_;
      Stretch stretch = plan_stretch(list, gates.subspan(done), after, true);
      if (setup_.may_switch && prefers_sparse(stretch, after.qubits)) break;
      require_dense_room(setup_, after.qubits);
      layout_ = std::move(after);
      weighed_qubit_ = -1;
      scale_ *= stretch.scale;
      state_.apply(std::move(stretch.operators), layout_.qubits, [&](double share) {
        heartbeat(share * static_cast<double>(stretch.gates), share * stretch.dense_nanoseconds);
      });
      done += stretch.gates;
      if (!stretch.ends_at_promise) continue;
      const Wire wire = gates[done++].target();
      const double broken = probability(wire);
      if (broken > broken_promise(setup_.precision)) throw DirtyWire(0);
      note_dropped(broken * weight_);
      force(wire, false);
    }
    return done;
  }

  std::unique_ptr<Engine> successor() override { return make_sparse_engine(setup_, terms(24)); }
  void scale(Complex factor) override { scale_ *= factor; }

  double probability(Wire wire) override {
    const Layout::Place place = layout_.places[wire];
    if (place.is_constant()) return place.is_flipped ? 1 : 0;
    const auto [zero, one] = wire_weights(place);
    // Where a sparse state would hold nothing, this one holds what rounding left.
    if (std::min(zero, one) < residues_.of_outcome * (zero + one)) return one > zero ? 1 : 0;
    return one / (zero + one);
  }

  bool measure(Wire wire, double uniform) override {
    const bool outcome = uniform < probability(wire);
    const Layout::Place place = layout_.places[wire];
    if (place.is_constant()) return outcome;
    const std::array weights = wire_weights(place);
    const double other = weights[outcome ? 0 : 1];
    if (other < residues_.of_outcome * weight_) note_dropped(other);
    state_.remove(place.qubit, outcome != place.is_flipped,
                  std::sqrt(weight_ / weights[outcome ? 1 : 0]));
    weighed_qubit_ = -1;
    layout_.places[wires_by_qubit().back()].qubit = place.qubit;
    layout_.places[wire] = {.is_flipped = outcome};
    --layout_.qubits;
    return outcome;
  }

  StateList sample(std::size_t count, Random& random) override {
    return states_at(state_.locate(sorted_draws(count, random)));
  }

  Terms terms(std::size_t extra_bytes) override {
    double largest = 0;
    for (Mask i = 0; i < state_.size(); ++i)
      largest = std::max(largest, sparse::squared(state_.at(i)));
    const auto is_kept = [&](Mask i) {
      return sparse::squared(state_.at(i)) > residues_.of_amplitude * largest;
    };
    std::size_t count = 0;
    double dropped = dropped_weight();
    for (Mask i = 0; i < state_.size(); ++i) {
      count += is_kept(i) ? 1 : 0;
      dropped += is_kept(i) ? 0 : sparse::squared(state_.at(i));
    }
    setup_.require_room_for_terms(bytes(), count, extra_bytes);
    std::vector<Mask> indices;
    std::vector<Complex> amplitudes;
    indices.reserve(count);
    amplitudes.reserve(count);
    for (Mask i = 0; i < state_.size(); ++i) {
      if (!is_kept(i)) continue;
      indices.push_back(i);
      amplitudes.push_back(scale_ * state_.at(i));
    }
    return {states_at(indices), std::move(amplitudes), dropped};
  }

  std::size_t bytes() const override {
    return state_.bytes() + sizeof(Layout::Place) * setup_.wires;
  }

 private:
  std::vector<Wire> wires_by_qubit() const {
    std::vector<Wire> wires(layout_.qubits);
    for (Wire wire = 0; wire < setup_.wires; ++wire) {
      if (!layout_.places[wire].is_constant()) wires[layout_.places[wire].qubit] = wire;
    }
    return wires;
  }

  StateList states_at(std::span<const Mask> indices) const {
    std::vector<std::uint64_t> flips(setup_.wires / 64 + 1);
    for (Wire wire = 0; wire < setup_.wires; ++wire) {
      if (layout_.places[wire].is_flipped) sparse::flip_bit(flips.data(), wire);
    }
    const std::vector<Wire> wires = wires_by_qubit();
    StateList states(setup_.wires, indices.size());
    // Neighbours in the list differ in few qubits.
    Mask previous = 0;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const Mask changed = indices[i] ^ std::exchange(previous, indices[i]);
      sparse::for_each_one(
          &changed, 0, 1, [&](std::size_t qubit) { sparse::flip_bit(flips.data(), wires[qubit]); });
      std::ranges::copy(flips, states[i].begin());
    }
    return states;
  }

  /// The weights of a wire's two values. A measurement asks more than once.
  std::array<double, 2> wire_weights(Layout::Place place) {
    if (std::exchange(weighed_qubit_, place.qubit) != place.qubit) {
      weights_ = state_.weights(place.qubit);
    }
    return place.is_flipped ? std::array{weights_[1], weights_[0]} : weights_;
  }

  /// An estimate, from a fixed scatter of indices.
  double basis_states_held() const {
    constexpr int kProbes = 256;
    Random scatter(0);
    int held = 0;
    const auto size = static_cast<double>(state_.size());
    for (int i = 0; i < kProbes; ++i) {
      held +=
          sparse::squared(state_.at(scatter() % state_.size())) > 1e-26 * weight_ / size ? 1 : 0;
    }
    return std::max(1.0, size * held / kProbes);
  }

  /// Whether the time that the sparse engine would have saved, with this stretch, pays for moving.
  bool prefers_sparse(const Stretch& stretch, int qubits_after) {
    const double held = basis_states_held();
    if (dense_bytes(qubits_after, setup_.precision) > static_cast<double>(setup_.memory_limit)) {
      return std::ldexp(4 * held, stretch.sure_doublings) < std::ldexp(1, qubits_after) &&
             setup_.has_room_to_list(bytes(), held);
    }
    regret_ =
        std::max(0.0, regret_ + stretch.dense_nanoseconds - held * stretch.sparse_nanoseconds);
    return regret_ > 2 * switch_nanoseconds(held, layout_.qubits) &&
           setup_.has_room_to_list(bytes(), held);
  }

  EngineSetup setup_;
  Residues residues_ = residues_in(setup_.precision);
  Layout layout_;
  DenseState state_;
  Complex scale_ = 1;  ///< A phase.
  double weight_ = 0;  ///< The squared norm, which gates and measurements keep.
  double regret_ = 0;
  int weighed_qubit_ = -1;
  std::array<double, 2> weights_{};
};

}  // namespace

std::unique_ptr<Engine> make_dense_engine(const EngineSetup& setup, const Terms& terms) {
  Layout layout = layout_of(terms.states, setup.wires);
  require_dense_room(setup, layout.qubits);
  return std::make_unique<DenseEngine>(setup, std::move(layout), terms);
}

}  // namespace qlathe::runtime::flat
