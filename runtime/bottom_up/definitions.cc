#include "runtime/bottom_up/definitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "ir/encoding.h"
#include "runtime/bottom_up/analysis.h"
#include "runtime/bottom_up/subspace.h"
#include "runtime/reference/reference.h"
#include "runtime/reference/sparse_reference.h"
#include "runtime/reference/state_vector.h"

namespace qlathe::runtime::bottom_up {
namespace {

class Meaning {
 public:
  Meaning(const ir::Module& module, ir::FunctionId id, SparseState& state, ir::WireSpan wires)
      : module_(module),
        function_(original_of(module, id)),
        undoes_(&function_ != &module[id]),
        state_(state),
        wires_(wires) {}

  void apply() {
    std::visit([&](const auto& definition) { apply(definition); }, function_.definition);
  }

 private:
  ir::Wires wires(std::string_view name) const {
    ir::Wires found;
    for (const ir::Qubit qubit : function_.qubits(name)) found.push_back(wires_[index(qubit)]);
    return found;
  }

  double angle_of(std::uint64_t word, std::size_t bits) const {
    const double turns = std::ldexp(static_cast<double>(word), -static_cast<int>(bits));
    return (undoes_ ? -2 : 2) * std::numbers::pi * turns;
  }

  /// Of a matrix with one column, or of its adjoint.
  SparseVector column_of(const numerics::Matrix& vector, std::uint64_t input) const {
    if (undoes_) return {{0, std::conj(vector.entries[input])}};
    SparseVector column;
    for (std::size_t row = 0; row < vector.rows; ++row) {
      if (vector.entries[row] != 0.0) column.emplace_hint(column.end(), row, vector.entries[row]);
    }
    return column;
  }

  void apply(const ir::Encodes& encodes) {
    const ir::Wires control = wires("control");
    const ir::Wires sys = wires("sys");
    const std::optional<Wire> on = control.empty() ? std::nullopt : std::optional(control.front());

    SubspaceMap map{values_on(state_, sys, on)};
    SparseReference reference;
    const std::optional<numerics::Matrix> vector =
        encodes.encoding->cols == 1 ? state_vector(*encodes.encoding) : std::nullopt;
    std::vector<SparseVector> columns;
    std::set<std::uint64_t> outputs;
    for (const std::uint64_t input : map.inputs) {
      if (input >= (undoes_ ? encodes.encoding->rows : encodes.encoding->cols)) break;
      columns.push_back(vector ? column_of(*vector, input)
                               : reference.apply(encodes.encoding, {{input, 1}}, undoes_));
      for (const auto& [row, value] : columns.back()) outputs.insert(row);
      if (outputs.size() * map.inputs.size() > 4 * kMaxReferenceSize * kMaxReferenceSize) {
        throw TooLarge(fmt::format("the matrix of '{}' is too large", function_.name));
      }
    }
    map.outputs.assign(outputs.begin(), outputs.end());
    map.matrix = numerics::Matrix::zeros(outputs.size(), map.inputs.size());
    const double alpha = module_.plan->of(encodes.encoding).alpha;
    for (std::size_t col = 0; col < columns.size(); ++col) {
      for (const auto& [row, value] : columns[col]) {
        map.matrix(std::ranges::lower_bound(map.outputs, row) - map.outputs.begin(), col) =
            alpha > 0 ? value / alpha : 0;
      }
    }
    apply_map(state_, sys, on, map);
  }

  void apply(const ir::RotationTree& tree) {
    ir::Wires address = wires("address");
    const std::size_t first_level_bits = address.size();
    const ir::Wires target = wires("target");
    address.insert(address.end(), target.rbegin(), target.rend());
    for (std::size_t i = 0; i < tree.levels.size(); ++i) {
      const std::size_t level = undoes_ ? tree.levels.size() - 1 - i : i;
      const ir::Table& table = module_[tree.levels[level]];
      const std::size_t bits = first_level_bits + level;
      ir::Wires select(address.begin(), address.begin() + static_cast<std::ptrdiff_t>(bits));
      if (tree.controlled) select.push_back(wires("control").front());
      const std::uint64_t first = tree.controlled ? power_of_two(bits) : 0;
      const auto angle = [&](std::uint64_t value) {
        return value < first ? 0 : angle_of(table.at(value - first), tree.bits);
      };
      if (bits == address.size()) {
        state_.multiply(select, [&](std::uint64_t value) { return std::polar(1.0, angle(value)); });
        continue;
      }
      std::vector<numerics::Matrix2> turns(power_of_two(select.size()));
      for (std::size_t value = 0; value < turns.size(); ++value) {
        const Complex turn = std::polar(1.0, angle(value));
        turns[value] = {turn.real(), -turn.imag(), turn.imag(), turn.real()};
      }
      state_.multiplex(select, address[bits], turns);
    }
  }

  void apply(const ir::PhaseAdd& /*definition*/) {
    ir::Wires operands = wires("word");
    const std::size_t bits = operands.size();
    for (const Wire sign : wires("sign")) operands.push_back(sign);
    state_.multiply(operands, [&](std::uint64_t value) {
      return std::polar(1.0, angle_of(value & low_mask(bits), bits) * (value >> bits ? -1 : 1));
    });
  }

  /// Gates and classical operations are run by the machines themselves.
  void apply(const auto& /*definition*/) {
    throw InputError(fmt::format("the function '{}' cannot be simulated yet", function_.name),
                     "simulate the circuit after a later pass");
  }

  const ir::Module& module_;
  const ir::Function& function_;
  bool undoes_;
  SparseState& state_;
  ir::WireSpan wires_;
};

}  // namespace

bool acts_as_block(const ir::Module& module, ir::FunctionId id) {
  return std::holds_alternative<ir::Encodes>(original_of(module, id).definition);
}

void apply_definition(const ir::Module& module, ir::FunctionId id, SparseState& state,
                      ir::WireSpan wires) {
  Meaning(module, id, state, wires).apply();
}

}  // namespace qlathe::runtime::bottom_up
