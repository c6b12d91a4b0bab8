// Classical homology, which lists simplices: for promises and rivals.

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "frontend/qla/graphs.h"
#include "numerics/classical/homology.h"

namespace qlathe::frontend::qla {
namespace {

constexpr std::size_t kMostListedCliques = std::size_t{1} << 22;
constexpr double kMostPowerWork = 2e10;
constexpr double kMostReductionWork = 2e10;

/// What `Listing::of` finds for the graph and the size in the first two arguments. Past the limit
/// in the last argument that is nothing; and if none is given, past kMostListedCliques an error.
template <class Listing>
std::optional<Listing> listed(const Call& call, std::size_t size) {
  const std::size_t last = call.arguments.size() - 1;
  const ir::GraphRef graph = graph_in(call, 0);
  const std::size_t limit =
      call.given(last) ? std::min(call.count(last), kMostListedCliques) : kMostListedCliques;
  spend(graph->words.size() + kStep);
  std::optional<Listing> found = Listing::of(*graph, size, limit);
  if (found || call.given(last)) return found;
  throw TooLarge("this graph has too many cliques to list", "give a limit, to get none instead");
}

std::size_t clique_size_in(const Call& call) {
  call.require(call.count(1) > 0, 1, "at least 1", "give the number of vertices of each clique");
  return call.count(1);
}

Value list_cliques(Call& call) {
  const auto cliques = listed<numerics::Cliques>(call, clique_size_in(call));
  if (!cliques) return None{};
  const std::size_t size = cliques->size();
  return from_array(generate({cliques->count(), size}, [&](std::size_t at) {
    return Number{static_cast<double>((*cliques)[at / size][at % size])};
  }));
}

Value boundary_matrix(Call& call) {
  const std::size_t size = clique_size_in(call);
  const auto cliques = listed<numerics::Cliques>(call, size);
  const auto smaller = cliques ? listed<numerics::Cliques>(call, size - 1) : std::nullopt;
  if (!smaller) return None{};
  Sparse::Entries entries;
  for (const std::size_t face : cliques->faces(*smaller)) {
    const std::size_t at = entries.size();
    entries.push_back({face * cliques->count() + at / size, at % size % 2 == 0 ? 1.0 : -1.0});
  }
  return from_sparse({smaller->count(), cliques->count(), Kind::Real, std::move(entries)});
}

Value persistence_pairs(Call& call) {
  const std::size_t vertices = graph_in(call, 0)->vertices;
  const ArrayRef arrival = call.given(2) ? to_array(call.settled(2), call.role(2)) : nullptr;
  call.require(!arrival || arrival->shape() == Shape{vertices, vertices}, 2,
               "a matrix with a row and a column for each vertex", "give the length of each edge");
  if (arrival) require_finite(*arrival, call.role(2));
  const auto chains = listed<numerics::ChainsAround>(call, call.count(1));
  if (!chains) return None{};
  const auto arrival_of = [&](std::size_t u, std::size_t v) {
    return arrival ? arrival->values()[u * vertices + v].real() : 0;
  };
  const auto found = numerics::persistence_pairs(*chains, arrival_of, kMostReductionWork);
  if (!found && call.given(3)) return None{};
  if (!found) {
    throw TooLarge("the matrix reduction would take too long", "give a limit, to get none instead");
  }
  const std::vector<numerics::PersistencePair>& pairs = *found;
  return from_array(generate({pairs.size(), 2}, [&](std::size_t at) {
    return Number{at % 2 == 0 ? pairs[at / 2].birth : pairs[at / 2].death};
  }));
}

Value betti_by_power(Call& call) {
  call.require(call.real(2) > 0, 2, "positive", "give a lower bound on the singular values");
  const auto chains = listed<numerics::ChainsAround>(call, call.count(1));
  if (!chains) return None{};
  const std::optional<std::size_t> betti =
      numerics::betti_by_power_method(*chains, call.real(2), kMostPowerWork);
  if (!betti) throw TooLarge("the power method would take too long", "use persistence_pairs");
  return Number{static_cast<double>(*betti)};
}

}  // namespace

BuiltinTable homology_builtins() {
  // clang-format off
  return {
      {"list_cliques", {"g", "size", "limit"}, {None{}},
       "A row of vertices for each clique of this size; none if there are more than `limit`.",
       list_cliques},
      {"boundary_matrix", {"g", "size", "limit"}, {None{}},
       "The sparse matrix that takes each of those cliques to the signed sum of its faces.",
       boundary_matrix},
      {"persistence_pairs", {"g", "k", "arrival", "limit"}, {None{}, None{}},
       "[birth, death] of each hole of dimension k as the edges arrive, by matrix reduction.",
       persistence_pairs},
      {"betti_by_power", {"g", "k", "gap", "limit"}, {None{}},
       "The number of holes of dimension k, by the power method.", betti_by_power},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
