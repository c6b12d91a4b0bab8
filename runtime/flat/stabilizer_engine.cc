#include <algorithm>
#include <array>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <stdexcept>

#include "runtime/flat/engine.h"
#include "runtime/sparse/words.h"
#include "runtime/stabilizer/tableau.h"

namespace qlathe::runtime::flat {
namespace {

using stabilizer::Tableau;

class StabilizerEngine final : public Engine {
 public:
  explicit StabilizerEngine(std::size_t wires) : wires_(wires), tableau_(wires) {}

  std::unique_ptr<Engine> clone() const override {
    return std::make_unique<StabilizerEngine>(*this);
  }
  bool takes_fused_gates() const override { return false; }

  std::size_t run(const GateList& /*list*/, std::span<const Gate> gates,
                  const Heartbeat& heartbeat) override {
    using enum Gate::Kind;
    for (const Gate& gate : gates) {
      const Wire first = gate.wires[0];
      const Wire last = gate.target();
      switch (gate.kind) {
        case kToggle: gate.size == 1 ? tableau_.x(first) : tableau_.cx(first, last); break;
        case kPhase:
          gate.size == 1 ? tableau_.s(first, gate.eighths / 2) : tableau_.cz(first, last);
          break;
        case kSwap: tableau_.swap(first, last); break;
        case kHadamard: tableau_.h(first); break;
        default: throw std::logic_error("not a Clifford gate");
      }
    }
    heartbeat(gates.size(), gates.size() * (10 + sparse::words_for(wires_)));
    return gates.size();
  }

  std::unique_ptr<Engine> successor() override {
    throw std::logic_error("a tableau runs to the end");
  }
  void scale(Complex /*factor*/) override {}

  double probability(Wire wire) override {
    const std::optional<bool> outcome = tableau_.peek(wire);
    return outcome ? static_cast<double>(*outcome) : 0.5;
  }

  bool measure(Wire wire, double uniform) override {
    if (const std::optional<bool> outcome = tableau_.peek(wire)) return *outcome;
    tableau_.collapse(wire, uniform < 0.5);
    return uniform < 0.5;
  }

  StateList sample(std::size_t count, Random& random) override {
    const std::vector<bool> reference = Tableau(tableau_).least_outcomes();
    // Each bit of a batch belongs to one shot.
    using Batch = std::array<std::uint64_t, 8>;
    constexpr std::size_t kBatchShots = 8 * sizeof(Batch);
    StateList states(wires_, count);
    std::vector<Batch> coins(wires_);
    for (std::size_t first = 0; first < count; first += kBatchShots) {
      const std::size_t shots = std::min(kBatchShots, count - first);
      const std::size_t words = sparse::words_for(shots);
      for (std::size_t k = 0; k < words; ++k) {
        for (Batch& coin : coins) coin[k] = random();
      }
      for (Wire wire = 0; wire < wires_; ++wire) {
        Batch sum;
        sum.fill(reference[wire] ? ~0ULL : 0);
        const std::span<const std::uint64_t> used = tableau_.coins_of(wire);
        sparse::for_each_one(used.data(), 0, used.size(), [&](std::size_t i) {
          for (std::size_t k = 0; k < sum.size(); ++k) sum[k] ^= coins[i][k];
        });
        Batch outcomes = sum;
        outcomes[words - 1] &= sparse::mask_below(words - 1, shots);
        sparse::for_each_one(outcomes.data(), 0, words, [&](std::size_t shot) {
          sparse::flip_bit(states[first + shot].data(), wire);
        });
      }
    }
    if (states.width == 1)
      boost::sort::spreadsort::integer_sort(states.words.begin(), states.words.end());
    return states;
  }

  Terms terms(std::size_t /*extra_bytes*/) override {
    throw std::logic_error("a tableau holds no amplitudes");
  }
  std::size_t bytes() const override {
    return static_cast<std::size_t>(Tableau::bytes_for(wires_));
  }

 private:
  std::size_t wires_;
  Tableau tableau_;
};

}  // namespace

std::unique_ptr<Engine> make_stabilizer_engine(const EngineSetup& setup) {
  // Sampling works on a copy.
  setup.require_room(2 * Tableau::bytes_for(setup.wires),
                     "a tableau of " + std::to_string(setup.wires) + " qubits");
  return std::make_unique<StabilizerEngine>(setup.wires);
}

}  // namespace qlathe::runtime::flat
