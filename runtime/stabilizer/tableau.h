#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace qlathe::runtime::stabilizer {

using Word = std::uint64_t;

/// A stabilizer state U|0>, up to its global phase, kept as the Paulis U^-1 X U and U^-1 Z U of
/// each qubit. A gate and a certain measurement take linear time, and a random one quadratic time
/// (Gidney, arXiv:2103.02202).
class Tableau {
 public:
  explicit Tableau(std::size_t qubits);
  static double bytes_for(std::size_t qubits);

  void x(std::size_t qubit) { turns_[z_row(qubit)] += 2; }
  void h(std::size_t qubit) { std::swap(rows_[2 * qubit], rows_[2 * qubit + 1]); }
  /// S, this many times.
  void s(std::size_t qubit, unsigned times);
  void cx(std::size_t control, std::size_t target);
  void cz(std::size_t first, std::size_t second);
  void swap(std::size_t first, std::size_t second);

  /// The outcome of a measurement, if it is certain. Otherwise it is a fair coin.
  std::optional<bool> peek(std::size_t qubit) const;
  /// Gives an uncertain measurement this outcome.
  void collapse(std::size_t qubit, bool outcome);
  /// What measuring the qubits in turn gives, if each uncertain outcome is 0. Spoils the tableau.
  std::vector<bool> least_outcomes() &&;
  /// Measuring all qubits gives that string, XORed for each qubit with the parity of these of a
  /// list of fair coins.
  std::span<const Word> coins_of(std::size_t qubit) const { return {xs(z_row(qubit)), width_}; }

 private:
  std::size_t x_row(std::size_t qubit) const { return rows_[2 * qubit]; }
  std::size_t z_row(std::size_t qubit) const { return rows_[2 * qubit + 1]; }
  Word* xs(std::size_t row) { return &bits_[2 * width_ * row]; }
  const Word* xs(std::size_t row) const { return &bits_[2 * width_ * row]; }
  Word* zs(std::size_t row) { return xs(row) + width_; }
  /// Multiplies the first row, on the right, by the second, from this word on.
  void multiply(std::size_t row, std::size_t factor, std::size_t first = 0);

  std::size_t width_;  ///< Words in each half of a row.
  /// A row is the Pauli i^turns X^xs Z^zs. In that form a CX changes no sign.
  std::vector<Word> bits_;
  std::vector<std::uint8_t> turns_;
  std::vector<std::uint32_t> rows_;  ///< Where each qubit's two rows are.
};

}  // namespace qlathe::runtime::stabilizer
