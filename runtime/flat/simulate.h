#pragma once

#include <gmpxx.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ir/module.h"
#include "runtime/dense/precision.h"

/// Simulates a module by applying each of its gates in turn. The module must be valid, and every
/// function that runs must have gates. The same seed gives the same bytes at any thread count.
/// Throws TooLarge before it would pass the memory limit, and CheckFailure if an And finds its
/// target not 0, or an Unand does not leave it so.
namespace qlathe::runtime {

/// Three quarters of the memory that this process may use.
std::size_t default_memory_limit();

enum class Simulator : std::uint8_t { Automatic, Sparse, Dense, Stabilizer };
inline constexpr std::array kSimulatorNames{"automatic", "sparse", "dense", "stabilizer"};

struct FlatOptions {
  Simulator simulator = Simulator::Automatic;
  std::size_t memory_limit = default_memory_limit();
  Precision precision = Precision::Double;
  /// Called now and then with an estimate of the share that is done. It may throw to stop the run.
  std::function<void(double)> progress;
  /// Whether each outcome keeps its results beside its text. They take 16 times the memory.
  bool keeps_results = true;
  /// Wires past the circuit's own, which no gate touches. They take the bits of an input that lie
  /// past its operands, so that several inputs run at once and stay apart.
  std::size_t label_wires = 0;
};

struct ShotCounts {
  struct Outcome {
    std::vector<ir::Value> results;  ///< The entry's, in order, if they are kept.
    std::uint64_t count = 0;
  };

  std::map<std::string, Outcome> outcomes;  ///< By ir::format_shot.
  /// The most that any shot lost, in squared amplitude, as the residue of cancellations.
  double dropped_weight = 0;
};

/// Runs the entry from all zeros. Shots share a simulation for as long as their measurements agree,
/// and measurements after the last gate on their qubits are all drawn from one state.
ShotCounts sample_shots(const ir::Module& module, std::uint64_t shots, std::uint64_t seed,
                        const FlatOptions& options = {});

/// Qubit k is bit k.
using BasisState = mpz_class;
using Superposition = std::map<BasisState, numerics::Complex>;

struct FinalState {
  /// Those that are not 0, over the entry's qubits in order and then its callees' scratch.
  Superposition amplitudes;
  std::vector<ir::Value> results;
  double dropped_weight = 0;

  numerics::Complex amplitude(const BasisState& state) const {
    const auto found = amplitudes.find(state);
    return found == amplitudes.end() ? 0 : found->second;
  }
};

/// Runs the entry once, global phase included. Bit k of a state in `input` is the k-th of the
/// entry's Operand qubits, and the other qubits start as 0. Measurements keep the input's norm.
FinalState final_state(const ir::Module& module, const Superposition& input = {{0, 1}},
                       std::uint64_t seed = 0, const FlatOptions& options = {});

}  // namespace qlathe::runtime
