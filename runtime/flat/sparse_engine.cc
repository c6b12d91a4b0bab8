#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/flat/stretch.h"
#include "runtime/sparse/sparse_state.h"

namespace qlathe::runtime::flat {
namespace {

class SparseEngine final : public Engine {
 public:
  SparseEngine(const EngineSetup& setup, Terms terms)
      : setup_(setup), state_(setup.wires, std::move(terms.amplitudes), setup.memory_limit) {
    note_dropped(terms.dropped_weight);
    std::vector<std::uint64_t> values(state_.size());
    for_each_word([&](std::size_t word, std::span<const Wire> wires) {
      for (std::size_t lane = 0; lane < values.size(); ++lane) {
        values[lane] = terms.states[lane][word];
      }
      state_.basis().write(wires, values);
    });
  }

  std::unique_ptr<Engine> clone() const override { return std::make_unique<SparseEngine>(*this); }

  std::size_t run(const GateList& list, std::span<const Gate> gates,
                  const Heartbeat& heartbeat) override {
    using enum Gate::Kind;
    BasisBatch& basis = state_.basis();
    std::size_t reported = 0;
    double time_per_state = 0;
    const auto report = [&](std::size_t done) {
      const auto count = static_cast<double>(done - std::exchange(reported, done));
      heartbeat(count, kSparseOverhead * count +
                           (count * kSparseToggle + std::exchange(time_per_state, 0)) *
                               static_cast<double>(state_.size()));
    };
    std::size_t next_review = std::exchange(is_new_, false) ? 1 : 0;
    for (std::size_t done = 0; done < gates.size(); ++done) {
      const Gate& gate = gates[done];
      const auto& [first, second, third] = gate.wires;
      switch (gate.kind) {
        case kToggle:
          if (gate.size == 1) basis.x(first);
          if (gate.size == 2) basis.cx(first, second);
          if (gate.size == 3) basis.ccx(first, second, third);
          break;
        case kSwap: basis.swap(first, second); break;
        case kPhase: basis.phase(gate.eighths, gate.used()); break;
        case kRequireZero: basis.require_zero(first, 0); break;
        default:
          if (state_.size() >= kSmallLanes && done >= next_review && review_is_due()) {
            Layout layout = present_layout();
            const int qubits = layout.qubits;
            const Stretch stretch = plan_stretch(list, gates.subspan(done), layout, false);
            if (prefers_dense(stretch, qubits, layout.qubits)) {
              report(done);
              return done;
            }
            next_review = done + stretch.gates;
          }
          state_.apply(first, list.matrix(gate));
          time_per_state += list.branches(gate) ? kSparsePairing : kSparseDiagonal;
          if (state_.size() >= kSmallLanes) report(done);
      }
    }
    report(gates.size());
    return gates.size();
  }

  std::unique_ptr<Engine> successor() override { return make_dense_engine(setup_, terms(0)); }
  void scale(Complex factor) override { state_.scale(factor); }

  void check_promises() override { state_.basis().flush(); }

  double probability(Wire wire) override { return state_.probability(wire); }
  bool measure(Wire wire, double uniform) override { return state_.measure(wire, uniform); }

  StateList sample(std::size_t count, Random& random) override {
    const std::vector<std::size_t> lanes = state_.locate(sorted_draws(count, random));
    StateList states(setup_.wires, count);
    for (Wire wire = 0; wire < setup_.wires; ++wire) {
      const sparse::Word* plane = state_.basis().find_plane(wire);
      for (std::size_t i = 0; plane != nullptr && i < count; ++i) {
        states[i][wire / 64] |= sparse::Word{sparse::bit_at(plane, lanes[i])} << (wire % 64);
      }
    }
    return states;
  }

  Terms terms(std::size_t extra_bytes) override {
    const std::span<const Complex> amplitudes = state_.amplitudes();
    setup_.require_room_for_terms(bytes(), amplitudes.size(), extra_bytes);
    Terms terms{{setup_.wires, amplitudes.size()},
                {amplitudes.begin(), amplitudes.end()},
                dropped_weight()};
    for_each_word([&](std::size_t word, std::span<const Wire> wires) {
      for (std::size_t lane = 0; const std::uint64_t value : state_.basis().read(wires)) {
        terms.states[lane++][word] = value;
      }
    });
    return terms;
  }

  std::size_t bytes() const override {
    return state_.size() * (sizeof(Complex) + setup_.wires / 8) + 80 * setup_.wires;
  }
  double dropped_weight() const override {
    return Engine::dropped_weight() + state_.dropped_weight();
  }

 private:
  /// Below this size, no gate takes long enough to report or to look for a faster way.
  static constexpr std::size_t kSmallLanes = 256;
  static constexpr double kSparseOverhead = 20;  ///< Nanoseconds for a gate, at any size.

  /// Looking ahead reads every wire, so it waits for the state to grow or for enough gates.
  bool review_is_due() {
    constexpr int kGatesBetweenReviews = 8;
    if (state_.size() < 2 * reviewed_size_ && ++unreviewed_ < kGatesBetweenReviews) return false;
    reviewed_size_ = state_.size();
    unreviewed_ = 0;
    return true;
  }

  Layout present_layout() {
    Layout layout{std::vector<Layout::Place>(setup_.wires)};
    for (Wire wire = 0; wire < setup_.wires; ++wire) {
      if (const std::optional<bool> value = state_.basis().constant_value(wire)) {
        layout.places[wire].is_flipped = *value;
      } else {
        layout.places[wire].qubit = layout.qubits++;
      }
    }
    return layout;
  }

  /// Whether the time that the dense engine would have saved, with this stretch, pays for moving.
  /// Throws TooLarge if neither engine can hold what is coming.
  bool prefers_dense(const Stretch& stretch, int qubits, int qubits_after) {
    const auto held = static_cast<double>(state_.size());
    setup_.require_room(
        held * dense_bytes(stretch.sure_doublings, setup_.precision),
        fmt::format("a state of 2^{:.4g} amplitudes", std::log2(held) + stretch.sure_doublings));
    if (!setup_.may_switch ||
        dense_bytes(qubits_after, setup_.precision) > static_cast<double>(setup_.memory_limit) ||
        !setup_.has_room_to_list(static_cast<std::size_t>(dense_bytes(qubits, setup_.precision)),
                                 held)) {
      return false;
    }
    regret_ =
        std::max(0.0, regret_ + held * stretch.sparse_nanoseconds - stretch.dense_nanoseconds);
    return regret_ > switch_nanoseconds(held, qubits);
  }

  template <class Visit>
  void for_each_word(const Visit& visit) const {
    std::array<Wire, 64> wires;
    for (std::size_t first = 0; first < setup_.wires; first += 64) {
      std::iota(wires.begin(), wires.end(), first);
      visit(first / 64, std::span(wires).first(std::min<std::size_t>(64, setup_.wires - first)));
    }
  }

  EngineSetup setup_;
  SparseState state_;
  bool is_new_ = true;  ///< It applies a gate before it hands back, so that a run always ends.
  double regret_ = 0;
  std::size_t reviewed_size_ = 0;
  int unreviewed_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_sparse_engine(const EngineSetup& setup, Terms terms) {
  return std::make_unique<SparseEngine>(setup, std::move(terms));
}

}  // namespace qlathe::runtime::flat
