#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numbers>
#include <optional>
#include <vector>

#include "frontend/qla/builtins.h"
#include "frontend/qla/training.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {
namespace {

/// Gathers steps into as few encodings as it can: a run of gates becomes one list.
class SequenceWriter {
 public:
  explicit SequenceWriter(std::size_t steps) { gates_.reserve(steps); }

  /// exp(-i angle P / 2).
  void rotate(std::string_view letters, double angle) {
    using enum ir::GateKind;
    const ir::PauliTerm string = ir::pauli_term(1, letters);
    act_on(power_of_two(letters.size()));
    const std::uint64_t support = string.x | string.z;
    if (support == 0) return gates_.push_back({.kind = Phase, .angle = -angle / 2});
    const auto last = static_cast<unsigned>(std::bit_width(support) - 1);
    if (std::has_single_bit(support)) {
      return gates_.push_back({string.x == 0 ? Rz : string.z == 0 ? Rx : Ry, 0, last, angle});
    }
    const std::size_t first = gates_.size();
    for (unsigned qubit = 0; qubit <= last; ++qubit) {
      const std::uint64_t mask = power_of_two(qubit);
      if ((string.x & string.z & mask) != 0)
        gates_.push_back({Phase, mask, 0, -std::numbers::pi / 2});
      if ((string.x & mask) != 0) gates_.push_back({H, 0, qubit});
    }
    for (unsigned qubit = 0; qubit < last; ++qubit) {
      if (bit_of(support, qubit)) gates_.push_back({X, power_of_two(qubit), last});
    }
    const std::size_t end = gates_.size();
    gates_.push_back({Rz, 0, last, angle});
    for (std::size_t i = end; i-- > first;) gates_.push_back(gates_[i].inverse());
  }

  void apply(const ir::EncodingRef& step) {
    if (step->rows != step->cols) {
      throw InputError(fmt::format("a step of sequence is {}, which is not square", describe(step)),
                       "apply the sequence to a state afterwards: sequence(...) @ basis(0, n)");
    }
    act_on(step->rows);
    const auto* placed = std::get_if<ir::Placed>(&step->form);
    const auto* list = std::get_if<ir::Gates>(&(placed ? placed->operand : step)->form);
    if (!list || step->system_qubits() > ir::kMaxSystemQubits) {
      close_list();
      return factors_.push_back(step);
    }
    spend(kStep * list->gates.size());
    for (const ir::ControlledGate& gate : list->gates) {
      gates_.push_back(placed ? moved(gate, placed->qubits) : gate);
    }
  }

  ir::EncodingRef finish() {
    close_list();
    if (factors_.size() == 1) return factors_.front();
    return ir::product({factors_.rbegin(), factors_.rend()});
  }

 private:
  static ir::ControlledGate moved(const ir::ControlledGate& gate,
                                  const std::vector<unsigned>& qubits) {
    ir::ControlledGate result{gate.kind, 0, qubits.empty() ? 0 : qubits[gate.target], gate.angle};
    for (std::uint64_t rest = gate.controls; rest != 0; rest &= rest - 1) {
      result.controls |= power_of_two(qubits[std::countr_zero(rest)]);
    }
    return result;
  }

  void act_on(std::uint64_t size) {
    if (size_.value_or(size) != size) {
      throw InputError(fmt::format("mismatched shapes: the steps of sequence have sizes {} and {}",
                                   *size_, size),
                       "pad each Pauli string with I, and place each gate with on(U, qubits, of)");
    }
    size_ = size;
  }

  void close_list() {
    if (gates_.empty() && !factors_.empty()) return;
    const bool is_qubits = std::has_single_bit(*size_);
    factors_.push_back(is_qubits ? ir::from_gates(gates_, index_bits(*size_))
                                 : ir::identity(*size_));
    gates_.clear();
  }

  std::optional<std::uint64_t> size_;
  std::vector<ir::ControlledGate> gates_;
  std::vector<ir::EncodingRef> factors_;  ///< In the order in which they act.
};

Value sequence_of(Call& call) {
  constexpr const char* kExample = R"(write sequence(["IY", cx, "ZZ"], [0.3, 1.2]), for example)";
  call.require(
      is<ListRef>(call.arguments[0]) && !std::get<ListRef>(call.arguments[0])->items.empty(), 0,
      "a list of Pauli strings and encodings", kExample);
  const Values& steps = std::get<ListRef>(call.arguments[0])->items;
  const ArrayRef angles = to_array(call.settled(1), call.role(1));
  call.require(angles->kind() != Kind::Complex, 1, "real", "give angles in radians");
  const auto strings = static_cast<std::size_t>(std::ranges::count_if(steps, is<TextRef>));
  if (strings != angles->size()) {
    throw InputError(
        fmt::format("sequence has {} Pauli strings, but {} angles", strings, angles->size()),
        "give one angle for each string");
  }
  spend(kStep * steps.size());
  SequenceWriter writer(steps.size());
  for (std::size_t next = 0; const Value& step : steps) {
    if (const auto* text = std::get_if<TextRef>(&step)) {
      writer.rotate((*text)->characters, angles->values()[next++].real());
    } else {
      writer.apply(to_encoding(step, "a step of sequence that is no string"));
    }
  }
  return writer.finish();
}

}  // namespace

BuiltinTable sequence_builtins() {
  // clang-format off
  return {
      {"sequence", {"steps", "angles"}, {},
       "The steps in turn, first to last: an encoding, or a Pauli string P for exp(-i t P / 2) with the next angle.",
       sequence_of},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
