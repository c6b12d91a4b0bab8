#include "runtime/reference/state_vector.h"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/reference/algebra.h"
#include "runtime/reference/prepared_states.h"

namespace qlathe::runtime {
namespace {

constexpr std::uint64_t kMostAmplitudes = std::uint64_t{1} << 22;
/// In amplitudes touched. A graph that squares itself reaches this, and is better multiplied out.
constexpr std::uint64_t kMostVectorWork = std::uint64_t{1} << 29;
constexpr std::uint64_t kWorkPerVisit = 1024;
/// On fewer, an inner product is quicker than looking for the factors of its states.
constexpr unsigned kLeastSplitQubits = 11;

/// Without the library's care for infinities, which stops loops from being vectorised.
ir::Complex finite_product(ir::Complex a, ir::Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Each function returns false if it gives up.
class VectorEvaluator {
 public:
  const Amplitudes* column(const ir::Encoding& encoding) {
    std::shared_ptr<const Amplitudes>& known = columns_[&encoding];
    if (known) return known.get();
    if (auto preparation = Preparation::of(encoding); preparation && !preparation->gates.empty()) {
      if (afford(*preparation)) known = prepare_and_keep(*std::move(preparation));
    } else if (Amplitudes vector{1}; apply_form(encoding, false, vector)) {
      known = std::make_shared<const Amplitudes>(std::move(vector));
    }
    return known.get();
  }

  /// adjoint(u) @ v, or adjoint(v) @ P @ v for a Pauli sum, where gates prepare the states. It
  /// holds only the qubits that matter together. Absent for any other form.
  std::optional<ir::Complex> bracket(const ir::Encoding& scalar) {
    Factors factors;
    if (!list_factors(scalar, factors) || factors.size() < 2) return std::nullopt;
    const auto* bra = std::get_if<ir::Adjoint>(&factors.front()->form);
    std::optional<Preparation> ket = bra ? Preparation::of(*factors.back()) : std::nullopt;
    if (!ket) return std::nullopt;
    const auto* sum = std::get_if<ir::PauliSum>(&factors[1]->form);
    if (sum && factors.size() == 3 && bra->operand.get() == factors.back()) {
      return expectation(*std::move(ket), *sum);
    }
    for (std::size_t i = factors.size() - 1; --i > 0;) {
      if (!ket->extend(*factors[i])) return std::nullopt;
    }
    std::optional<Preparation> left = Preparation::of(*bra->operand);
    return left ? overlap(*std::move(left), *std::move(ket)) : std::nullopt;
  }

 private:
  using Factors = boost::container::static_vector<const ir::Encoding*, 32>;

  std::optional<ir::Complex> expectation(Preparation preparation, ir::PauliSum observable) {
    preparation.narrow_to(observable);
    if (!afford(preparation)) return std::nullopt;
    const Amplitudes state = prepare(preparation);
    Amplitudes image = state;
    if (!add_up(observable, false, image)) return std::nullopt;
    return inner_product(state, image);
  }

  std::optional<ir::Complex> overlap(Preparation left, Preparation right) {
    const auto joined = [&](Preparation a, Preparation b) -> std::optional<ir::Complex> {
      if (!afford(a) || !afford(b)) return std::nullopt;
      return inner_product(*prepare_and_keep(std::move(a)), *prepare_and_keep(std::move(b)));
    };
    std::vector<std::uint64_t> groups;
    if (left.qubits >= kLeastSplitQubits) groups = separate_groups(left, right);
    if (groups.size() <= 1) return joined(std::move(left), std::move(right));
    ir::Complex total = 1;
    for (const std::uint64_t group : groups) {
      const std::optional<ir::Complex> part = joined(left.on_only(group), right.on_only(group));
      if (!part) return std::nullopt;
      total *= *part;
    }
    return total;
  }

  /// Opens products, but not those that are states.
  static bool list_factors(const ir::Encoding& encoding, Factors& factors) {
    const auto* product = std::get_if<ir::Product>(&encoding.form);
    if (product && (encoding.cols > 1 || encoding.rows == 1)) {
      return std::ranges::all_of(product->factors, [&](const ir::EncodingRef& factor) {
        return list_factors(*factor, factors);
      });
    }
    if (factors.size() == factors.capacity()) return false;
    factors.push_back(&encoding);
    return true;
  }

  bool afford(std::uint64_t amplitudes) {
    return (work_ += kWorkPerVisit + amplitudes) <= kMostVectorWork;
  }
  bool afford(const Preparation& preparation) {
    return power_of_two(preparation.qubits) <= kMostAmplitudes &&
           afford(static_cast<std::uint64_t>(preparation.work()));
  }

  bool apply(const ir::Encoding& encoding, bool adjoint, Amplitudes& vector) {
    if (encoding.cols != 1) return apply_form(encoding, adjoint, vector);
    const Amplitudes* entries = column(encoding);
    if (!entries || !afford(entries->size())) return false;
    if (adjoint) {
      vector.assign(1, inner_product(*entries, vector));
    } else {
      const ir::Complex scale = vector.front();
      vector = *entries;
      for (ir::Complex& entry : vector) entry = finite_product(entry, scale);
    }
    return true;
  }

  bool apply_form(const ir::Encoding& encoding, bool adjoint, Amplitudes& vector) {
    const std::uint64_t size = adjoint ? encoding.cols : encoding.rows;
    if (size > kMostAmplitudes || !afford(size)) return false;
    const ir::Form& form = encoding.form;
    if (std::holds_alternative<ir::Identity>(form)) return true;
    if (const auto* inverse = std::get_if<ir::Adjoint>(&form)) {
      return apply(*inverse->operand, !adjoint, vector);
    }
    if (const auto* product = std::get_if<ir::Product>(&form)) {
      const std::vector<ir::EncodingRef>& factors = product->factors;
      for (std::size_t i = 0; i < factors.size(); ++i) {
        if (!apply(*factors[adjoint ? i : factors.size() - 1 - i], adjoint, vector)) return false;
      }
      return true;
    }
    if (const auto* basis = std::get_if<ir::BasisState>(&form)) {
      vector.assign(size, 0);
      vector[basis->index] = 1;
      return true;
    }
    if (const auto* sum = std::get_if<ir::Sum>(&form)) return add_up(*sum, adjoint, size, vector);
    if (const auto* sum = std::get_if<ir::PauliSum>(&form)) return add_up(*sum, adjoint, vector);
    if (const auto* data = std::get_if<ir::Data>(&form)) {
      return multiply(*data->matrix, adjoint, vector);
    }
    if (const auto* kron = std::get_if<ir::Kron>(&form); kron && encoding.cols == 1) {
      return join_columns(*kron, vector);
    }
    if (encoding.rows != encoding.cols || !std::has_single_bit(size)) return false;
    std::vector<unsigned> qubits(encoding.system_qubits());
    std::iota(qubits.begin(), qubits.end(), 0);
    return run_gates(encoding, adjoint, qubits, 0, vector);
  }

  bool add_up(const ir::Sum& sum, bool adjoint, std::size_t size, Amplitudes& vector) {
    Amplitudes total(size);
    for (const auto& [coefficient, operand] : sum.terms) {
      Amplitudes part = vector;
      if (!apply(*operand, adjoint, part)) return false;
      const ir::Complex weight = adjoint ? std::conj(coefficient) : coefficient;
      for (std::size_t i = 0; i < size; ++i) total[i] += finite_product(weight, part[i]);
    }
    vector = std::move(total);
    return true;
  }

  bool add_up(const ir::PauliSum& sum, bool adjoint, Amplitudes& vector) {
    if (!afford(sum.terms.size() * vector.size())) return false;
    Amplitudes total(vector.size());
    for (ir::PauliTerm term : sum.terms) {
      if (adjoint) term.coefficient = std::conj(term.coefficient);
      const ir::Complex weight = pauli_entry(term, 0);
      for (std::size_t i = 0; i < vector.size(); ++i) {
        total[i ^ term.x] +=
            finite_product(std::popcount(i & term.z) % 2 == 0 ? weight : -weight, vector[i]);
      }
    }
    vector = std::move(total);
    return true;
  }

  bool multiply(const numerics::Matrix& matrix, bool adjoint, Amplitudes& vector) {
    if (!afford(matrix.entries.size())) return false;
    Amplitudes total(adjoint ? matrix.cols : matrix.rows);
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      for (std::size_t col = 0; col < matrix.cols; ++col) {
        total[adjoint ? col : row] += adjoint
                                          ? finite_product(std::conj(matrix(row, col)), vector[row])
                                          : finite_product(matrix(row, col), vector[col]);
      }
    }
    vector = std::move(total);
    return true;
  }

  bool join_columns(const ir::Kron& kron, Amplitudes& vector) {
    const Amplitudes* high = column(*kron.operands[0]);
    const Amplitudes* low = column(*kron.operands[1]);
    if (!high || !low) return false;
    vector.clear();
    for (const ir::Complex a : *high) {
      for (const ir::Complex b : *low) vector.push_back(finite_product(a, b));
    }
    return true;
  }

  /// A unitary made of gates, on these qubits of the vector, where all of `controls` are 1.
  bool run_gates(const ir::Encoding& encoding, bool adjoint, std::span<const unsigned> qubits,
                 std::uint64_t controls, Amplitudes& vector) {
    if (encoding.rows != power_of_two(qubits.size()) || encoding.cols != encoding.rows)
      return false;
    if (!afford(0)) return false;
    const auto run = [&](const ir::EncodingRef& part, std::span<const unsigned> its_qubits) {
      return run_gates(*part, adjoint, its_qubits, controls, vector);
    };
    const ir::Form& form = encoding.form;
    if (const auto* list = std::get_if<ir::Gates>(&form)) {
      return run_list(list->gates, adjoint, qubits, controls, vector);
    }
    if (const auto* placed = std::get_if<ir::Placed>(&form)) {
      std::vector<unsigned> inner;
      inner.reserve(placed->qubits.size());
      for (const unsigned qubit : placed->qubits) inner.push_back(qubits[qubit]);
      return run(placed->operand, inner);
    }
    if (const auto* kron = std::get_if<ir::Kron>(&form)) {
      const std::size_t low =
          std::min<std::size_t>(kron->operands[1]->system_qubits(), qubits.size());
      return run(kron->operands[1], qubits.first(low)) &&
             run(kron->operands[0], qubits.subspan(low));
    }
    if (const auto* controlled = std::get_if<ir::Controlled>(&form)) {
      controls |= power_of_two(qubits.front());
      return run(controlled->operand, qubits.subspan(1));
    }
    if (const auto* inverse = std::get_if<ir::Adjoint>(&form)) {
      adjoint = !adjoint;
      return run(inverse->operand, qubits);
    }
    if (const auto* product = std::get_if<ir::Product>(&form)) {
      const std::vector<ir::EncodingRef>& factors = product->factors;
      for (std::size_t i = 0; i < factors.size(); ++i) {
        if (!run(factors[adjoint ? i : factors.size() - 1 - i], qubits)) return false;
      }
      return true;
    }
    return std::holds_alternative<ir::Identity>(form);
  }

  bool run_list(std::span<const ir::ControlledGate> gates, bool adjoint,
                std::span<const unsigned> qubits, std::uint64_t controls, Amplitudes& vector) {
    if (!afford(gates.size() * vector.size())) return false;
    for (std::size_t i = 0; i < gates.size(); ++i) {
      const ir::ControlledGate gate = adjoint ? gates[gates.size() - 1 - i].inverse() : gates[i];
      ir::ControlledGate moved{gate.kind, controls, 0, gate.angle};
      if (gate.kind != ir::GateKind::Phase) moved.target = qubits[gate.target];
      for (std::uint64_t rest = gate.controls; rest != 0; rest &= rest - 1) {
        moved.controls |= power_of_two(qubits[std::countr_zero(rest)]);
      }
      apply_to_vector(moved, vector);
    }
    return true;
  }

  std::unordered_map<const ir::Encoding*, std::shared_ptr<const Amplitudes>> columns_;
  std::uint64_t work_ = 0;
};

}  // namespace

std::optional<numerics::Matrix> state_vector(const ir::Encoding& column) {
  VectorEvaluator evaluator;
  if (const std::optional<ir::Complex> value =
          column.rows == 1 ? evaluator.bracket(column) : std::nullopt) {
    return numerics::Matrix{1, 1, {*value}};
  }
  const Amplitudes* entries = evaluator.column(column);
  if (!entries) return std::nullopt;
  return numerics::Matrix{entries->size(), 1, *entries};
}

}  // namespace qlathe::runtime
