#include "passes/algebra/simplify.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/encoding.h"
#include "ir/forms/uniform.h"
#include "passes/algebra/gate_lists.h"
#include "passes/algebra/interner.h"
#include "passes/algebra/light_cone.h"
#include "passes/encoding/gates.h"
#include "passes/qsvt/gram.h"
#include "support/error.h"
#include "support/overloaded.h"

namespace qlathe::passes {
namespace {

using ir::EncodingRef;
using ir::Term;

/// A longer list of gates that has several users stays a function of its own.
constexpr std::size_t kMostGatesCopied = 64;

bool is_identity(const EncodingRef& encoding) {
  return std::holds_alternative<ir::Identity>(encoding->form);
}

/// Null unless it is one Pauli string, which has the coefficient 1 once simplified.
const ir::PauliTerm* lone_string(const EncodingRef& encoding) {
  const auto* sum = std::get_if<ir::PauliSum>(&encoding->form);
  return sum && sum->terms.size() == 1 ? &sum->terms.front() : nullptr;
}

/// One Pauli sum for a combination of Pauli sums and identities, which then needs one index. Null
/// if it has other terms, or comes to 0.
EncodingRef joined_paulis(const std::vector<Term>& terms) {
  std::vector<ir::PauliTerm> strings;
  for (const auto& [scale, operand] : terms) {
    if (is_identity(operand)) {
      strings.push_back({scale});
      continue;
    }
    const auto* sum = std::get_if<ir::PauliSum>(&operand->form);
    if (!sum) return nullptr;
    for (const auto& [coefficient, x, z] : sum->terms)
      strings.push_back({scale * coefficient, x, z});
  }
  try {
    return ir::pauli_sum(strings, terms.front().operand->system_qubits());
  } catch (const InputError&) {
    return nullptr;
  }
}

/// Whether its form shows that its matrix is unitary.
bool is_unitary(const EncodingRef& root) {
  std::unordered_set<const ir::Encoding*> unitary;
  for (const EncodingRef& encoding : ir::post_order(root)) {
    const auto is_any = [&]<class... Forms>() {
      return (std::holds_alternative<Forms>(encoding->form) || ...);
    };
    const bool by_itself = is_any.operator()<ir::Identity, ir::Gates, ir::Lookup, ir::Fourier,
                                             ir::Permutation, ir::Evolve, ir::Szegedy>();
    const bool by_operands =
        is_any.operator()<ir::Product, ir::Adjoint, ir::Kron, ir::Placed, ir::Controlled>() &&
        std::ranges::all_of(ir::operands(*encoding),
                            [&](const EncodingRef& part) { return unitary.contains(part.get()); });
    if (encoding->rows == encoding->cols && (by_itself || by_operands || lone_string(encoding))) {
      unitary.insert(encoding.get());
    }
  }
  return unitary.contains(root.get());
}

std::vector<double> sorted_free_angles(const GateList& gates) {
  std::vector<double> angles;
  for (const ir::ControlledGate& gate : gates) {
    if (has_free_angle(gate)) angles.push_back(gate.angle);
  }
  std::ranges::sort(angles);
  return angles;
}

/// Simplifies each encoding to a scalar times an encoding that is no scalar multiple.
class Simplifier {
 public:
  EncodingRef run(const EncodingRef& root) {
    const std::vector<EncodingRef> order = ir::post_order(root);
    for (const EncodingRef& encoding : order) {
      for (const EncodingRef& operand : ir::operands(*encoding)) ++users_[operand.get()];
    }
    for (const EncodingRef& encoding : order) {
      Term term =
          std::visit([&](const auto& form) { return simplify(encoding, form); }, encoding->form);
      term.operand = intern_(term.operand);
      simplified_.emplace(encoding.get(), term);
      if (users_[encoding.get()] > 1) shared_[term.operand.get()] = true;
    }
    return as_encoding(of(root));
  }

  Simplified run_with_sources(const EncodingRef& root) {
    Simplified result{run(root)};
    for (const EncodingRef& source : ir::post_order(root))
      credit(of(source).operand, source, result);
    credit(result.root, root, result);
    result.joined_angles = joined_angles_;
    return result;
  }

 private:
  static void credit(const EncodingRef& part, const EncodingRef& source, Simplified& result) {
    if (!result.sources.try_emplace(part.get(), source.get()).second) return;
    for (const EncodingRef& operand : ir::operands(*part)) credit(operand, source, result);
  }

  const Term& of(const EncodingRef& encoding) const { return simplified_.at(encoding.get()); }

  template <class Form>
  const Form* unshared(const EncodingRef& encoding) {
    return shared_[encoding.get()] ? nullptr : std::get_if<Form>(&encoding->form);
  }

  EncodingRef identity(std::uint64_t size) { return intern_(ir::identity(size)); }

  EncodingRef as_encoding(const Term& term) {
    return term.coefficient == 1.0 ? term.operand : intern_(ir::sum({term}));
  }

  EncodingRef from_gates(const GateList& gates, unsigned qubits) {
    const EncodingRef made = ir::from_gates(gates, qubits);
    const GateList& left = std::get<ir::Gates>(made->form).gates;
    joined_angles_ = joined_angles_ || (left.size() < gates.size() &&
                                        sorted_free_angles(left) != sorted_free_angles(gates));
    return left.empty() ? identity(made->rows) : intern_(made);
  }

  /// Its gates, if it is a list of them that may be copied.
  std::optional<GateList> gates_of(const EncodingRef& encoding) {
    if (is_identity(encoding) && std::has_single_bit(encoding->rows)) return GateList();
    if (const ir::PauliTerm* string = lone_string(encoding)) return pauli_gates(*string);
    const auto* adjoint = std::get_if<ir::Adjoint>(&encoding->form);
    const EncodingRef& listed = adjoint ? adjoint->operand : encoding;
    const auto* form = std::get_if<ir::Gates>(&listed->form);
    if (!form) return std::nullopt;
    const bool shared = shared_[encoding.get()] || shared_[listed.get()];
    if (shared && form->gates.size() > kMostGatesCopied) return std::nullopt;
    return adjoint ? form->inverse().gates : form->gates;
  }

  /// Joins neighbours that are lists of gates.
  std::vector<EncodingRef> join_gates(const std::vector<EncodingRef>& factors) {
    std::vector<EncodingRef> joined;
    for (auto factor = factors.rbegin(); factor != factors.rend();) {
      const auto first = factor;
      GateList run;
      for (; factor != factors.rend(); ++factor) {
        const std::optional<GateList> gates = gates_of(*factor);
        if (!gates) break;
        run.insert(run.end(), gates->begin(), gates->end());
      }
      if (factor == first) ++factor;
      joined.push_back(factor == first + 1 ? *first : from_gates(run, (*first)->system_qubits()));
    }
    std::erase_if(joined, is_identity);
    std::ranges::reverse(joined);
    return joined;
  }

  EncodingRef product_of(std::vector<EncodingRef> factors) {
    return factors.size() == 1 ? factors.front() : intern_(ir::product(std::move(factors)));
  }

  /// Without the last gates to act that are outside the cone.
  EncodingRef inside(LightCone cone, const EncodingRef& encoding) {
    const auto* product = std::get_if<ir::Product>(&encoding->form);
    std::vector<EncodingRef> factors = product ? product->factors : std::vector{encoding};
    for (EncodingRef& factor : factors) {
      const auto* list = std::get_if<ir::Gates>(&factor->form);
      if (!list) break;
      const GateList kept = cone.widen(list->gates);
      if (kept.size() == list->gates.size()) break;
      factor = from_gates(kept, factor->system_qubits());
    }
    std::erase_if(factors, is_identity);
    return factors.empty() ? identity(encoding->rows) : product_of(std::move(factors));
  }

  void cancel_outside_light_cones(std::vector<EncodingRef>& factors) {
    for (std::size_t i = 1; i + 1 < factors.size(); ++i) {
      const auto* undone = std::get_if<ir::Adjoint>(&factors[i - 1]->form);
      if (!undone || undone->operand != factors[i + 1]) continue;
      const std::optional<LightCone> cone = LightCone::of(*factors[i]);
      if (!cone) continue;
      factors[i + 1] = inside(*cone, factors[i + 1]);
      factors[i - 1] = intern_(adjoint_of({1, factors[i + 1]}).operand);
      shared_[factors[i + 1].get()] = true;
    }
  }

  Term simplify(const EncodingRef& encoding, const ir::Data& data) {
    const std::vector<ir::Complex>& entries = data.matrix->entries;
    if (entries.size() == 1) return {entries.front(), identity(1)};
    // Equal entries need no table, and a tree sees that only at a power of two.
    if (!data.method.empty() || std::has_single_bit(entries.size()) ||
        std::ranges::any_of(entries, [&](ir::Complex entry) { return entry != entries.front(); })) {
      return {1, encoding};
    }
    std::vector<EncodingRef> factors{
        intern_(ir::uniform_state(encoding->rows)),
        intern_(ir::adjoint(intern_(ir::uniform_state(encoding->cols))))};
    if (encoding->cols == 1) factors.pop_back();
    if (encoding->rows == 1) factors.erase(factors.begin());
    return {entries.front() * std::sqrt(static_cast<double>(entries.size())),
            product_of(std::move(factors))};
  }

  Term simplify(const EncodingRef& encoding, const ir::Identity& /*form*/) {
    return {1, identity(encoding->rows)};
  }

  Term simplify(const EncodingRef& /*encoding*/, const ir::Sum& sum) {
    std::vector<Term> terms;
    std::unordered_map<const ir::Encoding*, std::size_t> positions;
    const auto add = [&](ir::Complex coefficient, const EncodingRef& operand) {
      const auto [position, fresh] = positions.try_emplace(operand.get(), terms.size());
      if (fresh) terms.push_back({0, operand});
      terms[position->second].coefficient += coefficient;
    };
    for (const Term& term : sum.terms) {
      const auto& [scale, operand] = of(term.operand);
      const ir::Complex coefficient = term.coefficient * scale;
      if (const auto* inner = sum.terms.size() > 1 ? unshared<ir::Sum>(operand) : nullptr) {
        for (const Term& part : inner->terms) add(coefficient * part.coefficient, part.operand);
      } else {
        add(coefficient, operand);
      }
    }
    const EncodingRef any = terms.front().operand;
    std::erase_if(terms, [](const Term& term) { return term.coefficient == 0.0; });
    if (terms.empty()) return {0, any};
    if (terms.size() == 1) return terms.front();
    if (const EncodingRef joined = joined_paulis(terms)) {
      return simplify(joined, std::get<ir::PauliSum>(joined->form));
    }
    return {1, ir::sum(std::move(terms))};
  }

  Term simplify(const EncodingRef& encoding, const ir::Product& product) {
    ir::Complex coefficient = 1;
    std::vector<EncodingRef> factors;
    for (const EncodingRef& factor : product.factors) {
      const auto& [scale, operand] = of(factor);
      coefficient *= scale;
      if (const auto* inner = unshared<ir::Product>(operand)) {
        factors.insert(factors.end(), inner->factors.begin(), inner->factors.end());
      } else if (!is_identity(operand)) {
        factors.push_back(operand);
      }
    }
    cancel_outside_light_cones(factors);
    factors = join_gates(factors);
    if (factors.empty()) return {coefficient, identity(encoding->rows)};
    return {coefficient, product_of(std::move(factors))};
  }

  Term simplify(const EncodingRef& /*encoding*/, const ir::Adjoint& adjoint) {
    return adjoint_of(of(adjoint.operand));
  }

  static Term adjoint_of(const Term& term) {
    const auto& [scale, operand] = term;
    if (is_identity(operand)) return {std::conj(scale), operand};
    const auto* twice = std::get_if<ir::Adjoint>(&operand->form);
    return {std::conj(scale), twice ? twice->operand : ir::adjoint(operand)};
  }

  Term simplify(const EncodingRef& /*encoding*/, const ir::Inverse& inverse) {
    const Term& operand = of(inverse.operand);
    if (is_identity(operand.operand) && operand.coefficient != 0.0)
      return {1.0 / operand.coefficient, operand.operand};
    if (operand.coefficient != 0.0 && is_unitary(operand.operand)) {
      return {1.0 / operand.coefficient, adjoint_of(operand).operand};
    }
    return {1, ir::inverse(as_encoding(operand), inverse.min_singular, inverse.provenance,
                           inverse.drops_zeros)};
  }

  Term simplify(const EncodingRef& encoding, const ir::Gates& form) {
    return {1, form.gates.empty() ? identity(encoding->rows) : encoding};
  }

  Term simplify(const EncodingRef& encoding, const ir::PauliSum& sum) {
    if (sum.terms.size() > 1) return {1, encoding};
    const ir::PauliTerm& term = sum.terms.front();
    return {term.coefficient, ir::pauli_sum({{1, term.x, term.z}}, encoding->system_qubits())};
  }

  Term simplify(const EncodingRef& encoding, const ir::Kron& kron) {
    const auto& [high_scale, high] = of(kron.operands[0]);
    const auto& [low_scale, low] = of(kron.operands[1]);
    const ir::Complex scale = high_scale * low_scale;
    if (is_identity(high) && is_identity(low)) return {scale, identity(encoding->rows)};
    if (is_identity(high) && high->rows == 1) return {scale, low};
    if (is_identity(low) && low->rows == 1) return {scale, high};
    std::optional<GateList> gates = gates_of(low);
    const std::optional<GateList> upper = gates_of(high);
    if (!gates || !upper || ir::is_wide(encoding->rows)) return {scale, ir::kron({{high, low}})};
    std::ranges::copy(shifted_up(*upper, low->system_qubits()), std::back_inserter(*gates));
    return {scale, from_gates(*gates, encoding->system_qubits())};
  }

  Term simplify(const EncodingRef& encoding, const ir::Placed& form) {
    const auto& [scale, operand] = of(form.operand);
    const std::optional<GateList> gates = gates_of(operand);
    if (!gates || ir::is_wide(encoding->rows))
      return {scale, ir::with_operands(*encoding, {operand})};
    GateList placed;
    append_placed(placed, *gates, form.qubits);
    return {scale, from_gates(placed, encoding->system_qubits())};
  }

  Term simplify(const EncodingRef& encoding, const ir::Controlled& form) {
    const Term& term = of(form.operand);
    std::optional<GateList> gates = gates_of(term.operand);
    if (!gates || std::abs(std::abs(term.coefficient) - 1) > 4e-16) {
      return {1, ir::with_control(as_encoding(term))};
    }
    gates->push_back({.kind = ir::GateKind::Phase, .angle = std::arg(term.coefficient)});
    return {1, from_gates(under_control(*gates), encoding->system_qubits())};
  }

  Term simplify(const EncodingRef& /*encoding*/, const ir::PartialTrace& form) {
    const Term& first = of(form.operands.front());
    if (form.operands.size() == 2) {
      const Term& row = of(form.operands.back());
      return {first.coefficient * row.coefficient, traced(form, {first.operand, row.operand})};
    }
    if (form.traced == 1) return first;
    const auto* sum = std::get_if<ir::Sum>(&first.operand->form);
    std::vector<Term> terms;
    for (const Term& term : sum ? sum->terms : std::vector<Term>{{1, first.operand}}) {
      const std::optional<Term> part = cheap_trace(form, term.operand);
      if (!part) return {first.coefficient, traced(form, {first.operand})};
      terms.push_back({term.coefficient * part->coefficient, part->operand});
    }
    if (sum) return {first.coefficient, ir::sum(std::move(terms))};
    return {first.coefficient * terms.front().coefficient, terms.front().operand};
  }

  EncodingRef traced(ir::PartialTrace form, std::vector<EncodingRef> operands) {
    form.operands = std::move(operands);
    return intern_(ir::partial_trace(std::move(form)));
  }

  /// The trace of an identity, or of a column times a row.
  std::optional<Term> cheap_trace(const ir::PartialTrace& form, const EncodingRef& operand) {
    if (is_identity(operand)) {
      return Term{static_cast<double>(form.traced), identity(form.outer * form.inner)};
    }
    const auto* product = std::get_if<ir::Product>(&operand->form);
    if (!product) return std::nullopt;
    const std::vector<EncodingRef>& factors = product->factors;
    const auto row = std::ranges::find(factors.begin() + 1, factors.end(), 1U, &ir::Encoding::rows);
    if (row == factors.end()) return std::nullopt;
    return Term{
        1, traced(form, {product_of({factors.begin(), row}), product_of({row, factors.end()})})};
  }

  Term simplify(const EncodingRef& encoding, const auto& /*form*/) {
    std::vector<EncodingRef> operands = ir::operands(*encoding);
    for (EncodingRef& operand : operands) operand = as_encoding(of(operand));
    return {1, operands.empty() ? encoding : ir::with_operands(*encoding, operands)};
  }

  std::unordered_map<const ir::Encoding*, unsigned> users_;
  std::unordered_map<const ir::Encoding*, bool> shared_;
  std::unordered_map<const ir::Encoding*, Term> simplified_;
  Interner intern_;
  bool joined_angles_ = false;
};

}  // namespace

Simplified simplified(const EncodingRef& operand) { return Simplifier().run_with_sources(operand); }

void simplify_algebra(ir::Module& module, const Options& /*options*/) {
  if (module.plan) return;  // The plan refers to the graph as it stands.
  std::visit(Overloaded{[](std::monostate) {},
                        [](auto& goal) {
                          goal.operand = with_gram_inverses(Simplifier().run(goal.operand));
                        }},
             module.goal);
}

}  // namespace qlathe::passes
