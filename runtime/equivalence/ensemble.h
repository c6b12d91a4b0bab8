#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/equivalence/sides.h"
#include "runtime/flat/engine.h"
#include "runtime/flat/outline.h"
#include "runtime/flat/walker.h"

namespace qlathe::runtime::equivalence {

using numerics::Complex;

/// One amplitude of what a circuit leaves. Its three long bit strings are kept as hashes.
struct Entry {
  std::uint64_t results = 0;
  /// All that is discarded: the outcomes on the way, and the ancillas.
  std::uint64_t environment = 0;
  std::uint64_t data = 0;
  /// The number of the input's term, if terms were tagged to keep them from interfering.
  std::uint32_t tag = 0;
  Complex amplitude;
};

/// A mixed state for each value of the results, as a sum of pure ones.
struct Ensemble {
  std::vector<Entry> entries;  ///< Sorted by their fields, in order.
  /// False if some outcomes were drawn, in which case it is right on average.
  bool is_exact = true;
};

/// Calls `visit` with the entries of each pure state.
template <class Visit>
void for_each_pure_state(std::span<const Entry> entries, const Visit& visit) {
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && entries[end].results == entries[first].results &&
           entries[end].environment == entries[first].environment) {
      ++end;
    }
    visit(entries.subspan(first, end - first));
  }
}

/// The modelled time that is left for simulation. Throws TooLarge when it runs out.
class Allowance {
 public:
  explicit Allowance(double seconds) : left_(1e9 * seconds) {}
  void spend(double nanoseconds);
  double left() const { return left_; }

 private:
  double left_;
};

struct ProductState {
  Superposition data;
  std::vector<std::uint64_t> ancillas;  ///< A basis state of all wires. Empty for 0.
};

/// Simulates one side on any number of inputs.
class SideRunner {
 public:
  SideRunner(const Side& side, const EquivalenceOptions& options, flat::Random& random);

  /// Follows both outcomes of every measurement if they are few, and otherwise of those that are
  /// results outside While loops. `input` is over the data qubits.
  Ensemble run(const Superposition& input, bool tags_terms, Allowance& allowance);
  /// What one run with drawn outcomes leaves on the data qubits, beside the likeliest state of the
  /// ancillas. The ending is left out, and the data is not normalised.
  ProductState image(const ProductState& input, Allowance& allowance);

 private:
  void prepare();
  flat::Terms start_terms(const Superposition& input, std::size_t wires, bool tags_terms) const;
  flat::Walker walker_from(const flat::Terms& start, const flat::EngineSetup& setup,
                           Allowance& allowance);
  /// Repeats the job until it rests on no false hope.
  template <class Job>
  auto retrying(const Job& job);
  Ensemble explore(const flat::Terms& start, std::size_t wires, Allowance& allowance);
  void add_leaf(std::span<const ir::Value> variables, double chance, const flat::Terms& terms,
                std::uint64_t leaf, Ensemble& ensemble) const;

  const Side& side_;
  FlatOptions options_;
  flat::Random& random_;
  ir::Module module_;
  std::vector<flat::Outline> outlines_;
  std::vector<bool> is_result_;  ///< By variable of the entry.
  std::vector<bool> is_looped_;  ///< Likewise: measured in a While, whose forks have no end.
  bool trusts_promises_ = true;
  bool follows_all_ = true;
};

}  // namespace qlathe::runtime::equivalence
