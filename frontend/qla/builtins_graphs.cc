#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "frontend/data/read.h"
#include "frontend/qla/graphs.h"
#include "support/files.h"

namespace qlathe::frontend::qla {
namespace {

/// It counts towards the memory of the program for as long as it lives.
Value from_graph(numerics::Graph graph) {
  struct Held {
    Claim claim;
    numerics::Graph graph;
  };
  const auto held = std::make_shared<const Held>(
      Held{{graph.words.size(), sizeof(std::uint64_t)}, std::move(graph)});
  return ir::GraphRef(held, &held->graph);
}

Value graph_from_matrix(Call& call);

Value read_graph(Call& call) {
  if (is_sequence(call.arguments[0])) return graph_from_matrix(call);
  data::GraphOptions options{.skip = call.count(1),
                             .note = [&](const std::string& text) { call.ledger.note(text); }};
  if (call.given(2)) options.header = call.flag(2);
  call.require(!call.text(0).empty(), 0, "a path", "name the file to read");
  const std::filesystem::path path = path_of(*std::get<TextRef>(call.arguments[0]));
  const Buffer<char> bytes = read_bytes(path);
  spend(bytes.size() / 8 + 1000 * kStep);
  return from_graph(data::parse_graph({bytes.data(), bytes.size()}, path.string(), options));
}

Value graph_from_matrix(Call& call) {
  Value given = call.settled(0);
  if (is<ir::GraphRef>(given)) return given;
  const Shape shape = shape_of(given, call.role(0));
  call.require(shape.size() == 2 && shape[0] == shape[1], 0, "a square matrix",
               "give a row and a column for each vertex, or read edges with read_graph");
  const std::size_t size = shape[0];
  numerics::Graph graph = numerics::Graph::without_edges(size);
  const auto take = [&](const auto& matrix, std::size_t offset) {
    const std::size_t u = offset / size;
    const std::size_t v = offset % size;
    const Complex entry = matrix.at(offset).value;
    if (entry == 0.0 || u == v) return;
    if (is_nan(entry)) {
      throw InputError(fmt::format("the entry [{}, {}] of an adjacency matrix is NaN", u, v),
                       "write 0 where there is no edge");
    }
    if (matrix.at(v * size + u).value == 0.0) {
      throw InputError(
          fmt::format(
              "an adjacency matrix must be symmetric, but [{1}, {0}] is 0 and [{0}, {1}] is not", u,
              v),
          "to ignore direction, give abs(A) + abs(A.T)");
    }
    graph.join(u, v);
  };
  if (const auto* sparse = std::get_if<SparseRef>(&given)) {
    spend((*sparse)->entries().size());
    for (const Sparse::Entry& entry : (*sparse)->entries()) take(**sparse, entry.offset);
  } else {
    const ArrayRef dense = to_array(given, call.role(0));
    spend(dense->size());
    for (std::size_t offset = 0; offset < dense->size(); ++offset) take(*dense, offset);
  }
  return from_graph(std::move(graph));
}

Value adjacency(Call& call) {
  const ir::GraphRef graph = graph_in(call, 0);
  const std::size_t size = graph->vertices;
  return from_array(generate({size, size}, [&](std::size_t at) {
    return Number{graph->joined(at / size, at % size) ? 1.0 : 0.0};
  }));
}

Value subgraph(Call& call) {
  const ir::GraphRef graph = graph_in(call, 0);
  const ArrayRef listed = to_array(call.settled(1), call.role(1));
  std::vector<std::uint32_t> kept;
  for (std::size_t i = 0; i < listed->size(); ++i) {
    const std::size_t vertex = to_count(listed->at(i), call.role(1));
    call.require(listed->rank() == 1 && vertex < graph->vertices, 1,
                 fmt::format("a list of numbers below {}", graph->vertices),
                 "count the vertices from 0");
    kept.push_back(vertex);
  }
  spend(kept.size() * kept.size() / 16);
  return from_graph(numerics::subgraph(*graph, kept));
}

Value is_subgraph(Call& call) {
  const ir::GraphRef part = graph_in(call, 0);
  const ir::GraphRef whole = graph_in(call, 1);
  spend(part->words.size());
  return boolean(std::ranges::equal(part->words, whole->words,
                                    [](auto own, auto all) { return (own & ~all) == 0; }) &&
                 part->vertices == whole->vertices);
}

Value colouring(Call& call) {
  const ir::GraphRef graph = graph_in(call, 0);
  spend(4 * graph->words.size());
  const std::vector<std::uint32_t> colours = numerics::colouring(*graph);
  return from_reals(std::vector<double>(colours.begin(), colours.end()));
}

}  // namespace

ir::GraphRef graph_in(const Call& call, std::size_t i) {
  call.require(is<ir::GraphRef>(call.arguments[i]), i, "a graph",
               "read one with read_graph(path), or give an adjacency matrix to graph(A)");
  return std::get<ir::GraphRef>(call.arguments[i]);
}

BuiltinTable graph_builtins() {
  // clang-format off
  return {
      {"read_graph", {"path", "skip", "header"}, {Number{0}, None{}},
       "The undirected graph in a list of edges or a Matrix Market file.", read_graph},
      {"graph", {"A"}, {}, "The graph with an edge wherever the symmetric matrix A is not 0.",
       graph_from_matrix},
      {"adjacency", {"g"}, {}, "The matrix that is 1 where two vertices are joined.", adjacency},
      {"subgraph", {"g", "vertices"}, {}, "The graph on the listed vertices, in that order.", subgraph},
      {"is_subgraph", {"g", "whole"}, {},
       "Whether `whole` has the same vertices as g, and all of its edges.", is_subgraph},
      {"colouring", {"g"}, {}, "A colour from 0 up for each vertex, which none of its neighbours has.",
       colouring},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
