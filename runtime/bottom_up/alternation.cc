#include "runtime/bottom_up/alternation.h"

#include <algorithm>
#include <bit>
#include <set>

#include "runtime/bottom_up/block.h"

namespace qlathe::runtime::bottom_up {
namespace {

using ir::Role;

class ShapeReader {
 public:
  ShapeReader(const Analysis& analysis, ir::FunctionId id)
      : module_(analysis.module()), function_(module_[id]), body_(*function_.body()) {}

  std::optional<Alternation> read() {
    std::set<ir::Qubit> reflected;
    for_each_call([&](const ir::Call& site) {
      for (const ir::Qubit qubit : passed(site, module_[site.callee].qubits("projected"))) {
        reflected.insert(qubit);
      }
    });
    for_each_call([&](const ir::Call& site) {
      const ir::Function& callee = module_[site.callee];
      const ir::Qubits signal = passed(site, callee.qubits(Role::Signal));
      if (is_reflection(callee)) {
        reflections_.emplace_back(&site, queries_ % 2);
      } else if (!signal.empty() && reflected.contains(signal.front())) {
        read_query(site);
      }
    });
    if (queries_ == 0) return std::nullopt;
    if (queries_ == 1 && module_[shape_.query].adjoint == shape_.query)
      shape_.adjoint = shape_.query;
    shape_.last_side = shape_.self_inverse() ? 0 : queries_ % 2;
    std::array<bool, 2> known{};
    for (const auto& [site, parity] : reflections_) {
      const unsigned side = shape_.self_inverse() ? 0 : parity;
      const std::uint64_t covered = covered_by(*site);
      require(!known[side] || shape_.covered[side] == covered, "reflects about differing states");
      known[side] = true;
      shape_.covered[side] = covered;
    }
    if (shape_.self_inverse()) shape_.covered[1] = shape_.covered[0];
    require(!shape_.may_skip || shape_.covered[0] == shape_.covered[1],
            "skips a query between differing states");
    return shape_;
  }

 private:
  void require(bool holds, const char* fault) const {
    if (!holds) throw fault_in(function_, fault);
  }

  template <class Visit>
  void for_each_call(Visit visit) const {
    for (const ir::Op& op : body_.ops) {
      if (op.code == ir::OpCode::Call) visit(body_.call(op));
    }
  }

  ir::Qubits passed(const ir::Call& site, ir::Qubits parameters) const {
    for (ir::Qubit& qubit : parameters) qubit = body_.qubits(site)[index(qubit)];
    return parameters;
  }

  void read_query(const ir::Call& site) {
    const ir::Function& callee = module_[site.callee];
    const ir::Qubits signal = passed(site, callee.qubits(Role::Signal));
    const ir::Qubits system = passed(site, callee.qubits(Role::Operand));
    if (queries_ == 0) shape_ = {site.callee, std::nullopt, signal, system};
    if (queries_ == 1) shape_.adjoint = site.callee;
    if (system.size() > 64) throw TooLarge("a transform acts on more than 64 qubits");
    const std::size_t controls = callee.qubits(Role::Control).size();
    require(signal == shape_.signal && system == shape_.system && controls <= 1 &&
                site.arguments.empty() &&
                callee.argument_qubits() ==
                    controls + signal.size() + system.size() + callee.qubits(Role::Catalyst).size(),
            "does not give all of its queries the same qubits");
    shape_.may_skip |= controls > 0 && passed(site, callee.qubits(Role::Control)) !=
                                           function_.qubits(Role::Control);
    ++queries_;
  }

  std::uint64_t covered_by(const ir::Call& site) const {
    const ir::Qubits projected = passed(site, module_[site.callee].qubits("projected"));
    const auto is_projected = [&](ir::Qubit q) { return std::ranges::count(projected, q) > 0; };
    std::uint64_t covered = 0;
    for (unsigned bit = 0; bit < shape_.system.size(); ++bit) {
      if (is_projected(shape_.system[bit])) covered |= power_of_two(bit);
    }
    require(std::ranges::all_of(shape_.signal, is_projected) &&
                projected.size() == shape_.signal.size() + std::popcount(covered),
            "has a reflection that does not cover just the signal qubits of its query");
    return covered;
  }

  const ir::Module& module_;
  const ir::Function& function_;
  const ir::Body& body_;
  Alternation shape_;
  std::size_t queries_ = 0;
  std::vector<std::pair<const ir::Call*, unsigned>> reflections_;
};

/// A scalar keeps its sign exactly.
numerics::Svd eigendecomposition_of(const numerics::Matrix& block) {
  if (block.rows == 1) return {{1, 1, {1}}, {block(0, 0).real()}, {1, 1, {1}}};
  return numerics::eigendecomposition(block);
}

/// Columns that are orthogonal to all others are their own singular vectors.
const Spectrum& add_lone_column(Spectrum& lone, std::uint64_t input,
                                std::span<const Complex> column) {
  constexpr std::size_t kMostColumnsKept = 64;
  if (!lone.outputs.empty() || lone.inputs.size() >= kMostColumnsKept) lone = {};
  const std::ptrdiff_t place = std::ranges::lower_bound(lone.inputs, input) - lone.inputs.begin();
  lone.inputs.insert(lone.inputs.begin() + place, input);
  lone.factors.values.insert(lone.factors.values.begin() + place, numerics::euclidean_norm(column));
  lone.factors.right = numerics::Matrix::identity(lone.inputs.size());
  return lone;
}

}  // namespace

bool is_reflection(const ir::Function& function) {
  return std::ranges::any_of(function.registers, [](const ir::Register& reg) {
    return reg.name == "projected" && reg.size > 0;
  });
}

std::optional<Alternation> find_alternation(const Analysis& analysis, ir::FunctionId id) {
  return ShapeReader(analysis, id).read();
}

const Spectrum& spectrum_of(Context& context, ir::FunctionId id, const Alternation& shape,
                            Basis start) {
  // A walk never returns to the system's own basis, so of a lone column it needs only the norm.
  const bool needs_norm =
      start.size() == 1 && !shape.self_inverse() && context.analysis[id].samples;
  const auto known = context.spectra.find(id);
  if (known != context.spectra.end() && std::ranges::includes(known->second.inputs, start)) {
    return known->second;
  }
  if (known != context.spectra.end() && !(needs_norm && known->second.outputs.empty())) {
    Basis both;
    std::ranges::set_union(known->second.inputs, start, std::back_inserter(both));
    // A readout of many entries starts from each in turn, and needs none of them again.
    constexpr std::size_t kMostStartsKept = 16;
    if (!context.analysis[id].samples || both.size() <= kMostStartsKept) start = std::move(both);
  }
  if (shape.adjoint) {
    context.promises.check_undoing(shape.query, *shape.adjoint);
  } else {
    context.promises.check_registers(shape.query);
  }
  // For one basis on both sides, each input counts as reached.
  const auto columns_of = [&](ir::FunctionId query, std::span<const std::uint64_t> inputs,
                              unsigned side) {
    std::vector<BlockColumn> columns = block_columns(context, query, inputs, shape.covered[side]);
    for (std::size_t i = 0; shape.needs_one_basis() && i < inputs.size(); ++i) {
      if (std::ranges::count(columns[i], inputs[i], &BlockEntry::row) == 0) {
        columns[i].push_back({inputs[i], 0});
      }
    }
    return columns;
  };
  const ColumnSource forward = [&](std::span<const std::uint64_t> inputs) {
    return columns_of(shape.query, inputs, 1);
  };
  const ColumnSource backward = [&](std::span<const std::uint64_t> outputs) {
    if (shape.adjoint && !shape.self_inverse()) return columns_of(*shape.adjoint, outputs, 0);
    std::vector<BlockColumn> themselves;
    for (const std::uint64_t row : outputs) themselves.push_back({{row, 0}});
    return themselves;
  };
  // Once every input is known, the adjoint can reach nothing new.
  const unsigned free_bits = shape.system.size() - std::popcount(shape.covered[0]);
  const bool closed = (!shape.adjoint && !shape.may_skip) ||
                      (free_bits < 64 && start.size() == power_of_two(free_bits));
  if (closed && needs_norm && start.size() == 1) {
    const std::vector<BlockColumn> columns = forward(start);
    std::vector<Complex> column;
    for (const BlockEntry& entry : columns.front()) column.push_back(entry.value);
    return add_lone_column(context.spectra[id], start.front(), column);
  }
  SubspaceMap block = reachable_block(start, forward, closed ? ColumnSource() : backward);
  if (needs_norm && block.inputs.size() == 1) {
    return add_lone_column(context.spectra[id], start.front(), block.matrix.entries);
  }

  // Padding gives a singular vector to every state on a side. A sequence that ends on the far side
  // needs none for the kernel, which it takes out of its block.
  const std::size_t most = std::max(block.inputs.size(), block.outputs.size());
  const bool is_sequence = context.analysis.module()[id].shortcut == ir::Shortcut::Sequence;
  const bool thin = is_sequence && !shape.needs_one_basis();
  const bool crosses = thin && shape.last_side == 1 && !block.outputs.empty();
  const numerics::Matrix whole = padded(block.matrix, crosses ? block.outputs.size() : most,
                                        thin ? block.inputs.size() : most);
  return context.spectra[id] = {
             std::move(block.inputs), std::move(block.outputs),
             shape.self_inverse() ? eigendecomposition_of(whole) : numerics::svd(whole)};
}

}  // namespace qlathe::runtime::bottom_up
