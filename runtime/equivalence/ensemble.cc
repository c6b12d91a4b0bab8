#include "runtime/equivalence/ensemble.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "runtime/flat/rewrite.h"
#include "runtime/flat/variables.h"
#include "runtime/progress.h"
#include "runtime/sparse/basis_batch.h"
#include "support/error.h"

namespace qlathe::runtime::equivalence {
namespace {

constexpr std::uint64_t kMaxExactLeaves = 256;
/// Modelled times in nanoseconds, comparing included.
constexpr double kTimePerEntry = 250;
constexpr double kTimePerLeaf = 5000;
constexpr double kTimePerListedTerm = 1000;
/// For each term of the few Superpositions that are held at once.
constexpr std::size_t kBytesPerImageTerm = 400;

struct TooManyLeaves {};

/// Sorting and hashing slow down as the entries leave the caches.
double time_for_entries(std::size_t count) {
  constexpr double kCachedBits = 15;
  const auto entries = static_cast<double>(count);
  return kTimePerEntry * entries * (1 + std::max(0.0, std::log2(entries) - kCachedBits) / 2);
}

std::vector<bool> measured_in_loops(const ir::Function& function) {
  const ir::Body& body = *function.body();
  std::vector<bool> looped(function.variables.size());
  for (std::size_t i = 0, loop_end = 0; i < body.ops.size(); ++i) {
    const ir::Op& op = body.ops[i];
    if (op.code == ir::OpCode::While && i >= loop_end) loop_end = body.block_end(i);
    if (op.code == ir::OpCode::Measure && i < loop_end) looped[ir::index(op.variable())] = true;
  }
  return looped;
}

/// Folds a word into a hash, with the finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = hash * 0xd1342543de82ef95 + word + 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

}  // namespace

void Allowance::spend(double nanoseconds) {
  left_ -= nanoseconds;
  Step::advance(1e-9 * nanoseconds);
  if (left_ < 0) throw TooLarge("simulating the circuits takes too long", "allow more time");
}

SideRunner::SideRunner(const Side& side, const EquivalenceOptions& options, flat::Random& random)
    : side_(side),
      options_{.memory_limit = options.memory_limit},
      random_(random),
      is_result_(side.entry().variables.size()),
      is_looped_(measured_in_loops(side.entry())) {
  for (const ir::Variable result : side.entry().results) is_result_[ir::index(result)] = true;
  for (const ir::Op& op : side.ending) {
    flat::for_each_read(*side.entry().body(), op,
                        [&](ir::Variable variable) { is_result_[ir::index(variable)] = true; });
  }
  prepare();
}

void SideRunner::prepare() {
  module_ = side_.module;
  std::vector<ir::Variable>& results = module_[*module_.entry].results;
  results.clear();
  for (std::uint32_t i = 0; i < is_result_.size(); ++i) {
    if (is_result_[i]) results.push_back(ir::Variable{i});
  }
  if (trusts_promises_) flat::collapse_erasures(module_, false);
  outlines_ = flat::outline_functions(module_);
}

flat::Terms SideRunner::start_terms(const Superposition& input, std::size_t wires,
                                    bool tags_terms) const {
  flat::Terms start{{wires, input.size()}};
  for (const auto& [state, amplitude] : input) {
    const std::size_t tag = start.amplitudes.size();
    std::uint64_t* words = start.states[tag].data();
    for (std::size_t bit = mpz_scan1(state.get_mpz_t(), 0); bit < side_.data.size();
         bit = mpz_scan1(state.get_mpz_t(), bit + 1)) {
      sparse::flip_bit(words, side_.data[bit]);
    }
    for (std::size_t bit = 0; tags_terms && tag >> bit != 0; ++bit) {
      if (bit_of(tag, bit)) sparse::flip_bit(words, side_.wires + bit);
    }
    start.amplitudes.push_back(amplitude);
  }
  return start;
}

flat::Walker SideRunner::walker_from(const flat::Terms& start, const flat::EngineSetup& setup,
                                     Allowance& allowance) {
  return {module_,
          outlines_,
          {options_, setup.wires, [&] { return flat::make_sparse_engine(setup, start); },
           !trusts_promises_, [&](double time) { allowance.spend(time); }},
          random_};
}

template <class Job>
auto SideRunner::retrying(const Job& job) {
  while (true) {
    try {
      return job();
    } catch (const DirtyWire&) {
      trusts_promises_ = false;
      prepare();
    } catch (const TooManyLeaves&) {
      follows_all_ = false;
    }
  }
}

Ensemble SideRunner::run(const Superposition& input, bool tags_terms, Allowance& allowance) {
  // Tags are wires past the circuit's own.
  const std::size_t wires = side_.wires + 1 + (tags_terms ? index_bits(input.size()) : 0);
  const flat::Terms start = start_terms(input, wires, tags_terms);
  return retrying([&] { return explore(start, wires, allowance); });
}

ProductState SideRunner::image(const ProductState& input, Allowance& allowance) {
  const flat::EngineSetup setup{side_.wires + 1, options_.memory_limit};
  flat::Terms start = start_terms(input.data, setup.wires, false);
  for (std::size_t i = 0; i < start.amplitudes.size(); ++i) {
    std::ranges::transform(input.ancillas, start.states[i], start.states[i].begin(), std::bit_or());
  }
  flat::Terms terms = retrying([&] {
    const auto ignore = [](std::span<const ir::Value>, std::uint64_t) {};
    return walker_from(start, setup, allowance).run_once(ignore)->terms(kBytesPerImageTerm);
  });
  allowance.spend(kTimePerLeaf + kTimePerListedTerm * static_cast<double>(terms.amplitudes.size()));
  std::vector<BasisState> data(terms.amplitudes.size());
  for (std::size_t i = 0; i < data.size(); ++i) {
    for (std::size_t k = 0; k < side_.data.size(); ++k) {
      if (!sparse::bit_at(terms.states[i].data(), side_.data[k])) continue;
      sparse::flip_bit(terms.states[i].data(), side_.data[k]);
      mpz_setbit(data[i].get_mpz_t(), k);
    }
  }
  const std::size_t likeliest =
      std::ranges::max_element(terms.amplitudes, {}, [](Complex z) { return std::norm(z); }) -
      terms.amplitudes.begin();
  ProductState image{{}, {terms.states[likeliest].begin(), terms.states[likeliest].end()}};
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (std::ranges::equal(terms.states[i], image.ancillas)) {
      image.data.emplace(std::move(data[i]), terms.amplitudes[i]);
    }
  }
  return image;
}

Ensemble SideRunner::explore(const flat::Terms& start, std::size_t wires, Allowance& allowance) {
  const flat::EngineSetup setup{wires, options_.memory_limit};
  flat::Walker walker = walker_from(start, setup, allowance);
  Ensemble ensemble;
  const auto forks = [&](ir::FunctionId function, const ir::Op& op) {
    if (follows_all_ || op.code == ir::OpCode::Reset) return true;
    const bool is_result =
        function == module_.entry
            ? is_result_[ir::index(op.variable())] && !is_looped_[ir::index(op.variable())]
            : module_[function].results == std::vector{op.variable()};
    ensemble.is_exact = ensemble.is_exact && is_result;
    return is_result;
  };
  std::uint64_t leaves = 0;
  walker.explore(forks,
                 [&](std::span<const ir::Value> variables, double chance, flat::Engine& engine) {
                   if (follows_all_ && leaves + walker.forks_waiting() >= kMaxExactLeaves)
                     throw TooManyLeaves();
                   const flat::Terms terms = engine.terms(2 * sizeof(Entry));
                   allowance.spend(kTimePerLeaf + time_for_entries(terms.amplitudes.size()));
                   setup.require_room_for_terms(
                       0, ensemble.entries.size() + terms.amplitudes.size(), 2 * sizeof(Entry));
                   add_leaf(variables, chance, terms, leaves++, ensemble);
                 });
  std::ranges::sort(ensemble.entries, {}, [](const Entry& entry) {
    return std::tie(entry.results, entry.environment, entry.data, entry.tag);
  });
  return ensemble;
}

void SideRunner::add_leaf(std::span<const ir::Value> variables, double chance,
                          const flat::Terms& terms, std::uint64_t leaf, Ensemble& ensemble) const {
  const ir::Function& function = side_.entry();
  std::vector<ir::Value> values;
  std::vector<std::uint64_t> bits;
  const auto take_bit = [&](std::size_t wire) -> std::uint64_t {
    if (!sparse::bit_at(bits.data(), wire)) return 0;
    sparse::flip_bit(bits.data(), wire);
    return 1;
  };
  for (std::size_t i = 0; i < terms.amplitudes.size(); ++i) {
    if (i == 0 || !side_.ending.empty()) values.assign(variables.begin(), variables.end());
    bits.assign(terms.states[i].begin(), terms.states[i].end());
    Entry entry{.environment = mixed(0, leaf),
                .amplitude = std::sqrt(chance) * terms.amplitudes[i]};
    for (const ir::Op& op : side_.ending) {
      if (op.code == ir::OpCode::Assign) {
        values[ir::index(op.variable())] =
            ir::evaluate(function.body()->expressions, op.expression(), values);
        continue;
      }
      const bool outcome = sparse::bit_at(bits.data(), op.fields[0]);
      entry.environment = mixed(entry.environment, outcome ? 1 : 0);
      if (op.code == ir::OpCode::Measure) values[ir::index(op.variable())].word = outcome ? 1 : 0;
      if (op.code == ir::OpCode::Reset) take_bit(op.fields[0]);
    }
    for (const ir::Variable result : function.results) {
      const ir::Value& value = values[ir::index(result)];
      entry.results =
          mixed(entry.results, value.word ^ std::bit_cast<std::uint64_t>(value.real + 0.0));
    }
    std::uint64_t word = 0;
    for (std::size_t k = 0; k < side_.data.size(); ++k) {
      word |= take_bit(side_.data[k]) << (k % 64);
      if (k % 64 == 63) entry.data = mixed(entry.data, std::exchange(word, 0));
    }
    entry.data = mixed(entry.data, word);
    for (std::size_t bit = 0; bit < 32 && side_.wires + bit < 64 * bits.size(); ++bit) {
      entry.tag |= take_bit(side_.wires + bit) << bit;
    }
    for (const std::uint64_t ancillas : bits)
      entry.environment = mixed(entry.environment, ancillas);
    ensemble.entries.push_back(entry);
  }
}

}  // namespace qlathe::runtime::equivalence
