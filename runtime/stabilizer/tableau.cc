#include "runtime/stabilizer/tableau.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/sparse/chunks.h"
#include "runtime/sparse/words.h"
#include "runtime/stabilizer/kernels.h"

namespace qlathe::runtime::stabilizer {

using sparse::bit_at;
using sparse::flip_bit;

namespace {

std::size_t row_width(std::size_t qubits) {
  const std::size_t words = sparse::words_for(qubits);
  return words < kVectorWords / 2 ? words
                                  : (words + kVectorWords - 1) / kVectorWords * kVectorWords;
}

}  // namespace

Tableau::Tableau(std::size_t qubits)
    : width_(row_width(qubits)), bits_(4 * qubits * width_), turns_(2 * qubits), rows_(2 * qubits) {
  std::iota(rows_.begin(), rows_.end(), 0);
  for (std::size_t qubit = 0; qubit < qubits; ++qubit) {
    flip_bit(xs(x_row(qubit)), qubit);
    flip_bit(zs(z_row(qubit)), qubit);
  }
}

double Tableau::bytes_for(std::size_t qubits) {
  return static_cast<double>(qubits) * static_cast<double>(32 * row_width(qubits) + 10);
}

void Tableau::multiply(std::size_t row, std::size_t factor, std::size_t first) {
  turns_[row] += turns_[factor] + (multiply_paulis(xs(row), xs(factor), width_, first) ? 2 : 0);
}

void Tableau::s(std::size_t qubit, unsigned times) {
  // S^-1 X S = -i X Z.
  if (times % 2 != 0) multiply(x_row(qubit), z_row(qubit));
  turns_[x_row(qubit)] += 3 * times;
}

void Tableau::cx(std::size_t control, std::size_t target) {
  multiply(x_row(control), x_row(target));
  multiply(z_row(target), z_row(control));
}

void Tableau::cz(std::size_t first, std::size_t second) {
  multiply(x_row(first), z_row(second));
  multiply(x_row(second), z_row(first));
}

void Tableau::swap(std::size_t first, std::size_t second) {
  std::swap_ranges(&rows_[2 * first], &rows_[2 * first] + 2, &rows_[2 * second]);
}

std::optional<bool> Tableau::peek(std::size_t qubit) const {
  if (!sparse::all_zero(xs(z_row(qubit)), width_)) return std::nullopt;
  return turns_[z_row(qubit)] % 4 != 0;
}

void Tableau::collapse(std::size_t qubit, bool outcome) {
  // Gates put before U that leave |0> alone turn the measured Pauli into X on one pivot: CX gates
  // from the pivot, and perhaps S. Then H, and perhaps X, put the pivot in the outcome's
  // eigenstate.
  const std::size_t measured = z_row(qubit);
  std::vector<Word> targets(xs(measured), xs(measured) + width_);
  const std::size_t first = std::ranges::find_if(targets, std::identity()) - targets.begin();
  const std::size_t pivot = 64 * first + std::countr_zero(targets[first]);
  flip_bit(targets.data(), pivot);
  while (targets.size() > first && targets.back() == 0) targets.pop_back();

  const auto spread = [&](std::size_t row) {
    const Word flips = -Word{bit_at(xs(row), pivot)};
    Word shared = 0;
    for (std::size_t i = first; i < targets.size(); ++i) shared ^= zs(row)[i] & targets[i];
    for (std::size_t i = first; flips != 0 && i < targets.size(); ++i) xs(row)[i] ^= targets[i];
    if (__builtin_parityll(shared) != 0) flip_bit(zs(row), pivot);
  };
  const auto turn = [&](std::size_t row, bool with_s, bool with_x) {
    const bool x = bit_at(xs(row), pivot);
    const bool old_z = bit_at(zs(row), pivot);
    if (!x && !old_z) return;
    const bool z = old_z != (x && with_s);
    if (x) turns_[row] += (with_s ? 3 : 0) + (z ? 2 : 0) + (with_x ? 2 : 0);
    if (z != x) flip_bit(xs(row), pivot);
    if (old_z != x) flip_bit(zs(row), pivot);
  };
  spread(measured);
  const bool with_s = bit_at(zs(measured), pivot);
  turn(measured, with_s, false);
  const bool with_x = peek(qubit) != outcome;
  if (with_x) turns_[measured] += 2;
  constexpr std::size_t kRowsPerTask = 4096;
  sparse::for_chunks(turns_.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      if (row == measured) continue;
      spread(row);
      turn(row, with_s, with_x);
    }
  });
}

std::vector<bool> Tableau::least_outcomes() && {
  // Gaussian elimination on the measured Paulis alone. Those kept as pivots are products of ones
  // that gave 0, so a Pauli that they reduce to Zs has the outcome of what is left.
  constexpr std::size_t kNoRow = -1;
  const std::size_t qubits = rows_.size() / 2;
  std::vector<std::size_t> pivots(qubits, kNoRow);
  std::vector<bool> outcomes(qubits);
  for (std::size_t qubit = 0; qubit < qubits; ++qubit) {
    const std::size_t row = z_row(qubit);
    std::size_t word = 0;
    while (true) {
      while (word < width_ && xs(row)[word] == 0) ++word;
      if (word == width_) break;
      std::size_t& pivot = pivots[64 * word + std::countr_zero(xs(row)[word])];
      if (pivot == kNoRow) {
        pivot = row;
        break;
      }
      // No X is left in earlier words, so their Zs change no sign.
      multiply(row, pivot, word - word % kVectorWords);
    }
    outcomes[qubit] = word == width_ && turns_[row] % 4 != 0;
  }
  return outcomes;
}

}  // namespace qlathe::runtime::stabilizer
