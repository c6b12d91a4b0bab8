#include "driver/angle_pattern.h"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <utility>

#include "ir/encoding.h"
#include "passes/encoding/gates.h"

namespace qlathe::driver {
namespace {

/// Each function that writes an encoding returns false if it gives up.
class PatternWriter {
 public:
  explicit PatternWriter(passes::Interner& intern) : intern_(intern) {}

  bool write(const ir::EncodingRef& part) {
    const auto [known, fresh] = numbers_.try_emplace(part.get(), numbers_.size());
    words.push_back(known->second);
    if (!fresh) return true;
    words.insert(words.end(), {part->form.index(), part->rows, part->cols});
    return std::visit([&](const auto& form) { return write(part, form); }, part->form);
  }

  std::vector<std::uint64_t> words;

 private:
  bool write_all(const std::vector<ir::EncodingRef>& parts) {
    words.push_back(parts.size());
    return std::ranges::all_of(parts, [&](const ir::EncodingRef& part) { return write(part); });
  }
  void write_real(double value) { words.push_back(std::bit_cast<std::uint64_t>(value)); }

  bool write(const ir::EncodingRef& /*self*/, const ir::Gates& form) {
    words.push_back(form.gates.size());
    first_uses_.reserve(first_uses_.size() + form.gates.size());
    for (const ir::ControlledGate& gate : form.gates) {
      const bool is_free = passes::has_free_angle(gate);
      words.push_back(std::uint64_t{gate.target} << 16 | static_cast<unsigned>(gate.kind) << 1 |
                      (is_free ? 1 : 0));
      words.push_back(gate.controls);
      if (!is_free) {
        write_real(gate.angle);
        continue;
      }
      const auto size = std::bit_cast<std::uint64_t>(std::abs(gate.angle));
      const auto [position, angle] =
          first_uses_.try_emplace(size, words.size(), gate.angle).first->second;
      words.push_back(2 * position + (angle == gate.angle ? 0 : 1));
    }
    return true;
  }

  bool write(const ir::EncodingRef& /*self*/, const ir::Product& form) {
    return write_all(form.factors);
  }
  bool write(const ir::EncodingRef& /*self*/, const ir::Kron& form) {
    return write_all(form.operands);
  }
  bool write(const ir::EncodingRef& /*self*/, const ir::Adjoint& form) {
    return write(form.operand);
  }
  bool write(const ir::EncodingRef& /*self*/, const ir::Norm& form) { return write(form.operand); }

  bool write(const ir::EncodingRef& /*self*/, const ir::Placed& form) {
    words.push_back(form.qubits.size());
    words.insert(words.end(), form.qubits.begin(), form.qubits.end());
    return write(form.operand);
  }

  bool write(const ir::EncodingRef& /*self*/, const ir::Sum& form) {
    words.push_back(form.terms.size());
    return std::ranges::all_of(form.terms, [&](const ir::Term& term) {
      write_real(term.coefficient.real());
      write_real(term.coefficient.imag());
      return write(term.operand);
    });
  }

  bool write(const ir::EncodingRef& self, const auto& /*form*/) {
    if (self->depth > 0) return false;
    words.push_back(reinterpret_cast<std::uintptr_t>(intern_(self).get()));
    return true;
  }

  passes::Interner& intern_;
  boost::unordered_flat_map<const ir::Encoding*, std::size_t> numbers_;
  /// By the size of an angle: the word at which it first stood, and its value there.
  boost::unordered_flat_map<std::uint64_t, std::pair<std::size_t, double>> first_uses_;
};

}  // namespace

std::vector<std::uint64_t> angle_pattern(const ir::EncodingRef& root, passes::Interner& intern) {
  constexpr std::size_t kUsualWords = 120;
  PatternWriter writer(intern);
  writer.words.reserve(kUsualWords);
  if (!writer.write(root)) return {};
  return std::move(writer.words);
}

}  // namespace qlathe::driver
