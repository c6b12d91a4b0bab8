#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "runtime/dense/precision.h"
#include "runtime/flat/gate_list.h"

namespace qlathe::runtime::flat {

using Random = std::mt19937_64;

/// A promise that a wire is 0 is broken above this probability, which is far from that of rounding.
constexpr double broken_promise(Precision precision) {
  return precision == Precision::Double ? 1e-18 : 1e-8;
}

/// From [0, 1).
inline double draw_uniform(Random& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

/// Basis states of one width, side by side: wire k is bit k % 64 of word k / 64.
struct StateList {
  std::size_t width = 1;  ///< In words.
  std::vector<std::uint64_t> words;

  StateList(std::size_t wires, std::size_t count) : width(wires / 64 + 1), words(width * count) {}
  std::size_t size() const { return words.size() / width; }
  std::span<std::uint64_t> operator[](std::size_t i) { return {&words[i * width], width}; }
  std::span<const std::uint64_t> operator[](std::size_t i) const {
    return {&words[i * width], width};
  }
};

/// The amplitudes that are not 0.
struct Terms {
  StateList states;
  std::vector<Complex> amplitudes;
  double dropped_weight = 0;
};

/// Told how many more gates of the present list are done, and a fixed model's time for that work.
using Heartbeat = std::function<void(double gates, double nanoseconds)>;

/// One way to hold a state.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual std::unique_ptr<Engine> clone() const = 0;

  /// Applies gates, which are part of `list`, and returns how many. Fewer than all means that
  /// `successor` should take over. A broken kRequireZero throws DirtyWire, now or in a later call.
  virtual std::size_t run(const GateList& list, std::span<const Gate> gates,
                          const Heartbeat& heartbeat) = 0;
  /// The same state in another engine. This one is then of no further use.
  virtual std::unique_ptr<Engine> successor() = 0;
  /// Whether windows may be collapsed and runs fused, which can make Clifford gates into others.
  virtual bool takes_fused_gates() const { return true; }
  virtual void scale(Complex factor) = 0;

  /// Throws the DirtyWire that may still be due.
  virtual void check_promises() {}

  /// Of measuring 1.
  virtual double probability(Wire wire) = 0;
  /// The outcome is 1 if `uniform` is below its probability.
  virtual bool measure(Wire wire, double uniform) = 0;
  /// Measures, with an outcome that must be possible.
  void force(Wire wire, bool outcome) { measure(wire, outcome ? 0 : 1); }
  /// Measures all wires of `count` copies of the state. Equal draws tend to lie side by side.
  virtual StateList sample(std::size_t count, Random& random) = 0;
  /// Throws TooLarge unless there is room for this many more bytes for each.
  virtual Terms terms(std::size_t extra_bytes) = 0;

  virtual std::size_t bytes() const = 0;
  /// The summed squares of all that was dropped as the residue of a cancellation.
  virtual double dropped_weight() const { return dropped_weight_; }
  void note_dropped(double weight) { dropped_weight_ += weight; }

 private:
  double dropped_weight_ = 0;
};

/// What every engine of one simulation is given.
struct EngineSetup {
  std::size_t wires = 0;
  std::size_t memory_limit = 0;
  bool may_switch = true;
  Precision precision = Precision::Double;

  /// Throws TooLarge, saying that `what` needs this much, unless it fits.
  void require_room(double bytes, const std::string& what) const;
  /// For listing this many terms, and `extra_bytes` for each, beside an engine of `held_bytes`.
  void require_room_for_terms(std::size_t held_bytes, std::size_t count,
                              std::size_t extra_bytes) const;
  /// Whether terms of about this number can be listed, and then put in another engine.
  bool has_room_to_list(std::size_t held_bytes, double count) const;
};

std::unique_ptr<Engine> make_sparse_engine(const EngineSetup& setup, Terms terms);
std::unique_ptr<Engine> make_dense_engine(const EngineSetup& setup, const Terms& terms);
/// Starts from all zeros, and takes only Clifford gates.
std::unique_ptr<Engine> make_stabilizer_engine(const EngineSetup& setup);

/// `count` draws from [0, 1), in rising order.
std::vector<double> sorted_draws(std::size_t count, Random& random);

}  // namespace qlathe::runtime::flat
