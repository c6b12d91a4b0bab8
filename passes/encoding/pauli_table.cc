#include "passes/encoding/pauli_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <iterator>
#include <limits>
#include <numbers>
#include <utility>

#include "passes/arithmetic/adders.h"
#include "passes/memory/rotation_tree.h"

namespace qlathe::passes {
namespace {

/// Eighths of a turn are written as gates. Only so can the runtime see, before the adders are
/// lowered, that the signs of a Hermitian table cancel when it runs twice.
void write_word_phase(ir::Builder& b, ir::QubitSpan word) {
  if (word.size() > ir::kCoarsePhaseBits) {
    return b.call(phase_adder(b.module(), word.size(), false), {word});
  }
  b.gate(ir::OpCode::T, word[0]);
  b.gate(ir::OpCode::S, word[1]);
  b.gate(ir::OpCode::Z, word[2]);
}

}  // namespace

PauliTable::PauliTable(std::span<const ir::PauliTerm> terms, unsigned qubits, unsigned bits,
                       bool controlled) {
  std::array<Words, 3> fields;
  for (const auto& [coefficient, x, z] : terms) {
    // Y = i X Z.
    const std::uint64_t quarters = std::popcount(x & z);
    const std::uint64_t phase = round_turns(std::arg(coefficient) / (2 * std::numbers::pi), bits);
    fields[0].push_back((phase + (quarters << (bits - 2))) & low_mask(bits));
    fields[1].push_back(z);
    fields[2].push_back(x);
  }
  phase_bits_ = needed_angle_bits(used_bits(fields[0]), bits);
  for (std::uint64_t& phase : fields[0]) phase >>= bits - phase_bits_;

  const Parity control = controlled ? logic_.input(1).front() : Parity::constant(true);
  const Parities address = logic_.input(index_bits(terms.size()));
  const std::array widths{phase_bits_, qubits, qubits};
  for (std::size_t field = 0; field < fields.size();) {
    Words words(terms.size());
    unsigned width = 0;
    for (; field < fields.size() && width + widths[field] <= 64; width += widths[field++]) {
      for (std::size_t i = 0; i < words.size(); ++i) words[i] |= fields[field][i] << width;
    }
    std::ranges::copy(logic_.read(std::move(words), address, width, control),
                      std::back_inserter(word_));
  }
  std::ranges::copy(logic_.separate(std::span(word_).first(phase_bits_)), word_.begin());
}

double PauliTable::t_count(const Options& options) const {
  if (word_.size() > options.lookup_scratch) return std::numeric_limits<double>::infinity();
  return logic_.t_count(word_, options) + phase_adder_t_count(phase_bits_);
}

void PauliTable::write(ir::Builder& b, std::optional<ir::Qubit> control, ir::QubitSpan index,
                       ir::QubitSpan sys, const Options& options) const {
  ir::Qubits inputs(index.begin(), index.end());
  if (control) inputs.insert(inputs.begin(), *control);
  logic_.emit(b, inputs, word_, options, [&](const Logic::Computed& wires) {
    write_word_phase(b, wires.qubits(std::span(word_).first(phase_bits_)));
    const std::size_t qubits = (word_.size() - phase_bits_) / 2;
    for (std::size_t k = 0; k < qubits; ++k) {
      const Parity& z = word_[phase_bits_ + k];
      if (z.is(true)) b.gate(ir::OpCode::Z, sys[k]);
      if (!z.is_constant())
        wires.expose(z, [&](ir::Qubit on) { b.gate(ir::OpCode::CZ, on, sys[k]); });
      wires.add_to(sys[k], word_[phase_bits_ + qubits + k]);
    }
  });
}

}  // namespace qlathe::passes
