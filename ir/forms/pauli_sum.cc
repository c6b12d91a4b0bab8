#include "ir/forms/pauli_sum.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "ir/encoding.h"
#include "support/error.h"

namespace qlathe::ir {
namespace {

void check_pauli_length(std::size_t letters) {
  if (letters >= 1 && letters <= kMaxSystemQubits) return;
  throw InputError(fmt::format("a Pauli string cannot have {} letters", letters),
                   fmt::format("give one letter a qubit, for 1 to {} qubits", kMaxSystemQubits));
}

bool is_real_matrix(const PauliTerm& term) {
  const bool odd = std::popcount(term.x & term.z) % 2 == 1;
  return (odd ? term.coefficient.real() : term.coefficient.imag()) == 0;
}

}  // namespace

bool PauliSum::hermitian() const {
  return std::ranges::all_of(terms, [](const PauliTerm& t) { return t.coefficient.imag() == 0; });
}

PauliTerm pauli_term(Complex coefficient, std::string_view letters) {
  PauliTerm term{coefficient};
  for (const char& letter : letters) {
    if (letter != 'I' && letter != 'X' && letter != 'Y' && letter != 'Z') {
      throw InputError(fmt::format("character {} of a Pauli string is not I, X, Y or Z",
                                   &letter - letters.data() + 1),
                       "write one capital a qubit, with no spaces, such as \"XZI\"");
    }
    term.x = 2 * term.x + (letter == 'X' || letter == 'Y' ? 1 : 0);
    term.z = 2 * term.z + (letter == 'Z' || letter == 'Y' ? 1 : 0);
  }
  check_pauli_length(letters.size());
  return term;
}

EncodingRef pauli_sum(const std::vector<PauliTerm>& terms, unsigned qubits) {
  check_pauli_length(qubits);
  PauliSum sum;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> positions;
  for (const PauliTerm& term : terms) {
    if ((term.x | term.z) > low_mask(qubits)) {
      throw InputError(fmt::format("a Pauli string acts on more than {} qubits", qubits),
                       "give all strings the same length");
    }
    const auto [position, fresh] = positions.try_emplace({term.x, term.z}, sum.terms.size());
    if (fresh) sum.terms.push_back({0, term.x, term.z});
    Complex& total = sum.terms[position->second].coefficient;
    total += term.coefficient;
    if (!std::isfinite(std::abs(total))) {
      throw InputError("a coefficient of this Pauli sum is NaN or infinite", "use finite numbers");
    }
  }
  std::erase_if(sum.terms, [](const PauliTerm& term) { return term.coefficient == 0.0; });
  if (sum.terms.empty()) {
    throw InputError("cannot encode a zero Pauli sum: it cannot be normalised",
                     "at least one coefficient must differ from zero");
  }
  const bool real = std::ranges::all_of(sum.terms, is_real_matrix);
  return share({std::move(sum), power_of_two(qubits), power_of_two(qubits), real});
}

}  // namespace qlathe::ir
