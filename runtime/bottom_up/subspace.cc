#include "runtime/bottom_up/subspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "support/error.h"

namespace qlathe::runtime::bottom_up {
namespace {

/// A map is thin if its sides differ by this many bits.
constexpr unsigned kThinBits = 5;
constexpr std::size_t kMostRowsUnprobed = 256;

std::size_t place_in(const Basis& basis, std::uint64_t value) {
  return std::ranges::lower_bound(basis, value) - basis.begin();
}

/// Adds the rows of the columns to `known`, and returns those that are new.
Basis extend(std::set<std::uint64_t>& known, const std::vector<BlockColumn>& columns) {
  Basis fresh;
  for (const BlockColumn& column : columns) {
    for (const BlockEntry& entry : column) {
      if (known.insert(entry.row).second) fresh.push_back(entry.row);
    }
  }
  return fresh;
}

std::vector<bool> active_lanes(SparseState& state, std::optional<Wire> control) {
  if (!control) return std::vector<bool>(state.size(), true);
  const std::vector<std::uint64_t> bits = state.basis().read({&*control, 1});
  return {bits.begin(), bits.end()};
}

template <class Rename>
void relabel(SparseState& state, ir::WireSpan wires, std::optional<Wire> control, Rename rename) {
  const std::vector<bool> active = active_lanes(state, control);
  std::vector<std::uint64_t> values = state.basis().read(wires);
  for (std::size_t lane = 0; lane < values.size(); ++lane) {
    if (active[lane]) values[lane] = rename(values[lane]);
  }
  state.basis().write(wires, values);
}

/// Applies a map with few inputs or few outputs, in time and memory that grow as its entries do.
/// Each lane is copied beside every output, multiplied by its entry, and summed over the inputs.
void apply_thin_map(SparseState& state, ir::WireSpan wires, std::optional<Wire> control,
                    const SubspaceMap& map) {
  const unsigned in_bits = index_bits(map.inputs.size());
  const ir::WireSpan both = wires.first(in_bits + index_bits(map.outputs.size()));
  const auto entry = [&](std::uint64_t place) -> Complex {
    const std::uint64_t row = place >> in_bits;
    const std::uint64_t col = place & low_mask(in_bits);
    return row < map.outputs.size() && col < map.inputs.size() ? map.matrix(row, col) : 0;
  };
  // With the control flipped and selecting last, the idle lanes are beyond every list of matrices.
  const auto on_active = [&](ir::WireSpan select, Wire target,
                             std::span<const numerics::Matrix2> matrices) {
    ir::Wires all(select.begin(), select.end());
    if (control) all.push_back(*control);
    all.empty() ? state.apply(target, matrices.front()) : state.multiplex(all, target, matrices);
  };
  relabel(state, wires, control, [&](std::uint64_t value) { return place_in(map.inputs, value); });
  if (control) state.basis().x(*control);
  const ir::WireSpan rest = both.first(both.size() - 1);
  for (std::size_t bit = in_bits; bit < rest.size(); ++bit) {
    on_active({}, rest[bit], std::array<numerics::Matrix2, 1>{{{1, 0, 1, 0}}});
  }
  std::vector<numerics::Matrix2> entries(power_of_two(rest.size()));
  for (std::size_t low = 0; low < entries.size(); ++low) {
    entries[low][0] = entry(low);
    entries[low][both.size() > in_bits ? 2 : 1] = entry(low + entries.size());
  }
  on_active(rest, both.back(), entries);
  for (std::size_t bit = 0; bit < std::min<std::size_t>(in_bits, rest.size()); ++bit) {
    on_active({}, rest[bit], std::array<numerics::Matrix2, 1>{{{1, 1, 0, 0}}});
  }
  if (control) state.basis().x(*control);
  relabel(state, wires, control, [&](std::uint64_t row) { return map.outputs.at(row >> in_bits); });
}

}  // namespace

void require_small(std::size_t inputs, std::size_t outputs) {
  if (inputs * outputs <= kMaxSubspace * kMaxSubspace) return;
  throw TooLarge(fmt::format("a transform reaches more than {0} x {0} basis states", kMaxSubspace));
}

SubspaceMap reachable_block(const Basis& start, const ColumnSource& block,
                            const ColumnSource& adjoint) {
  std::set<std::uint64_t> inputs(start.begin(), start.end());
  std::set<std::uint64_t> outputs;
  std::map<std::uint64_t, BlockColumn> columns;
  for (Basis fresh = start; !fresh.empty();) {
    Basis reached;
    // In parts, so that a block that is too large is refused before all of it is worked out.
    // With this many inputs, a single column may show it.
    std::size_t batch = inputs.size() > kMaxSubspace ? 1 : kMaxSubspace;
    for (std::size_t first = 0; first < fresh.size(); batch = std::min(8 * batch, kMaxSubspace)) {
      require_small(inputs.size(), outputs.size());
      const auto part = std::span(fresh).subspan(first, std::min(batch, fresh.size() - first));
      first += part.size();
      std::vector<BlockColumn> found = block(part);
      std::ranges::copy(extend(outputs, found), std::back_inserter(reached));
      for (std::size_t i = 0; i < part.size(); ++i) columns[part[i]] = std::move(found[i]);
    }
    require_small(inputs.size(), outputs.size());
    fresh.clear();
    // Likewise a single row may show it.
    batch = reached.size() > kMostRowsUnprobed ? 1 : reached.size();
    for (std::span rest(reached); adjoint && !rest.empty(); batch = rest.size()) {
      std::ranges::copy(extend(inputs, adjoint(rest.first(batch))), std::back_inserter(fresh));
      rest = rest.subspan(batch);
      require_small(inputs.size(), outputs.size());
    }
  }
  SubspaceMap map{{inputs.begin(), inputs.end()},
                  {outputs.begin(), outputs.end()},
                  numerics::Matrix::zeros(outputs.size(), inputs.size())};
  for (std::size_t col = 0; col < map.inputs.size(); ++col) {
    for (const BlockEntry& entry : columns[map.inputs[col]]) {
      map.matrix(place_in(map.outputs, entry.row), col) = entry.value;
    }
  }
  return map;
}

Basis values_on(SparseState& state, ir::WireSpan wires, std::optional<Wire> control) {
  if (wires.size() > 64) throw TooLarge("a transform acts on more than 64 qubits");
  const std::vector<bool> active = active_lanes(state, control);
  std::set<std::uint64_t> seen;
  for (std::size_t lane = 0; const std::uint64_t value : state.basis().read(wires)) {
    if (active[lane++]) seen.insert(value);
  }
  return {seen.begin(), seen.end()};
}

void apply_map(SparseState& state, ir::WireSpan wires, std::optional<Wire> control,
               const SubspaceMap& map) {
  const unsigned bits = index_bits(std::max(map.inputs.size(), map.outputs.size()));
  const unsigned fewer = index_bits(std::min(map.inputs.size(), map.outputs.size()));
  if (bits >= fewer + kThinBits && bits + fewer <= wires.size() && !map.matrix.entries.empty()) {
    return apply_thin_map(state, wires, control, map);
  }
  require_small(power_of_two(bits), power_of_two(bits));
  numerics::Matrix square = numerics::Matrix::zeros(power_of_two(bits), power_of_two(bits));
  for (std::size_t row = 0; row < map.outputs.size(); ++row) {
    for (std::size_t col = 0; col < map.inputs.size(); ++col) {
      square(row, col) = map.matrix(row, col);
    }
  }
  relabel(state, wires, control, [&](std::uint64_t value) { return place_in(map.inputs, value); });
  state.apply(wires.first(bits), square, control);
  relabel(state, wires, control, [&](std::uint64_t row) { return map.outputs.at(row); });
}

numerics::Matrix padded(const numerics::Matrix& matrix, std::size_t rows, std::size_t cols) {
  require_small(rows, cols);
  numerics::Matrix larger = numerics::Matrix::zeros(rows, cols);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    std::copy_n(&matrix.entries[row * matrix.cols], matrix.cols, &larger(row, 0));
  }
  return larger;
}

}  // namespace qlathe::runtime::bottom_up
