#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "ir/encoding.h"
#include "ir/forms/calculation.h"
#include "ir/forms/uniform.h"
#include "ir/module.h"
#include "numerics/graph.h"

/// The names and fields of the IR's records, from which both the printer and the parser follow.
/// A new form of encoding, goal or definition needs its name in kNames and its kFields here, and a
/// form of encoding needs a build() too. Static assertions catch what is left out.
namespace qlathe::ir::text {

constexpr std::string_view kHeader = "qlathe-ir";
constexpr unsigned kVersion = 1;

/// Of the values of an enumeration, or the alternatives of a variant.
template <class T>
inline constexpr std::array<std::string_view, 0> kNames{};

template <class... Names>
constexpr auto names(Names... each) {
  return std::array{std::string_view(each)...};
}

template <>
inline constexpr auto kNames<Form> =
    std::apply([](auto... each) { return names(each...); }, kFormNames);
template <>
inline constexpr auto kNames<Goal> = names("none", "estimate", "export", "sample");
template <>
inline constexpr auto kNames<Definition> = kDefinitionNames;
template <>
inline constexpr auto kNames<Provenance> = names("declared", "unchecked", "computed");
template <>
inline constexpr auto kNames<GateKind> = names("x", "y", "h", "rx", "ry", "rz", "phase");
template <>
inline constexpr auto kNames<Acts> = names("on_eigenvalues", "as_odd", "as_even");
template <>
inline constexpr auto kNames<SetLayout> = names("list", "bits");
template <>
inline constexpr auto kNames<Type> = names("bit", "word", "real");
template <>
inline constexpr auto kNames<StepKind> = kStepNames;
template <>
inline constexpr auto kNames<Role> = kRoleNames;
template <>
inline constexpr auto kNames<Shortcut> = kShortcutNames;
template <>
inline constexpr auto kNames<OutputKind> = kOutputKindNames;

template <class Record, class Member>
struct Field {
  std::string_view name;
  Member Record::* member;
};

/// Every member of a record. A member may be a number, a bool, a string, an EncodingRef, a TableId,
/// a FunctionId, anything that has kNames or kFields, or a vector, optional or shared_ptr of those.
template <class Record>
inline constexpr std::tuple<> kFields{};

#define QLATHE_FIELD(member) \
  Field { #member, &Record::member }
#define QLATHE_RECORD(Type, ...)             \
  template <>                                \
  inline constexpr auto kFields<Type> = [] { \
    using Record = Type;                     \
    return std::make_tuple(__VA_ARGS__);     \
  }()
#define F QLATHE_FIELD

// Forms of encoding.
QLATHE_RECORD(numerics::Matrix, F(rows), F(cols), F(entries));
QLATHE_RECORD(Data, F(matrix), F(method));
QLATHE_RECORD(Lookup, F(words), F(bits), F(borrowed), F(method));
QLATHE_RECORD(Step, F(kind), F(operands), F(value), F(table));
QLATHE_RECORD(Calculation, F(steps), F(results));
QLATHE_RECORD(Diagonal, F(value));
QLATHE_RECORD(Permutation, F(forward), F(backward));
QLATHE_RECORD(SparseFunction, F(column), F(value), F(row));
QLATHE_RECORD(DenseFunction, F(value), F(operands));
QLATHE_RECORD(MatrixEntry, F(row), F(col), F(value));
QLATHE_RECORD(SparseData, F(entries), F(method));
QLATHE_RECORD(Term, F(coefficient), F(operand));
QLATHE_RECORD(Sum, F(terms));
QLATHE_RECORD(Product, F(factors));
QLATHE_RECORD(Adjoint, F(operand));
QLATHE_RECORD(Inverse, F(operand), F(min_singular), F(provenance), F(drops_zeros));
QLATHE_RECORD(Promise, F(claim), F(provenance));
QLATHE_RECORD(Interval, F(low), F(high));
QLATHE_RECORD(numerics::Piece, F(on), F(chebyshev), F(misfit));
QLATHE_RECORD(numerics::Sample, F(x), F(y));
QLATHE_RECORD(GramInverse, F(operand), F(shift), F(min_singular));
QLATHE_RECORD(Kernel, F(operand), F(gap), F(method), F(promises));
QLATHE_RECORD(Polynomial, F(operand), F(coefficients), F(spectrum), F(promises));
QLATHE_RECORD(Apply, F(operand), F(acts), F(pieces), F(promises), F(samples));
QLATHE_RECORD(Evolve, F(operand), F(time), F(promises));
QLATHE_RECORD(Project, F(operand), F(kept), F(gap), F(spectrum), F(promises));
QLATHE_RECORD(Amplify, F(operand), F(min_norm), F(max_norm), F(promises));
QLATHE_RECORD(BasisState, F(index));
QLATHE_RECORD(PauliTerm, F(coefficient), F(x), F(z));
QLATHE_RECORD(PauliSum, F(terms));
QLATHE_RECORD(ControlledGate, F(kind), F(controls), F(target), F(angle));
QLATHE_RECORD(Gates, F(gates));
QLATHE_RECORD(Kron, F(operands));
QLATHE_RECORD(Placed, F(operand), F(qubits));
QLATHE_RECORD(Controlled, F(operand));
QLATHE_RECORD(Blocks, F(operands), F(rows), F(cols));
QLATHE_RECORD(PartialTrace, F(operands), F(outer), F(traced), F(inner));
QLATHE_RECORD(Szegedy, F(transitions), F(lift));
QLATHE_RECORD(Coupling, F(first), F(second), F(weight));
QLATHE_RECORD(Ising, F(biases), F(couplings));
QLATHE_RECORD(Metropolis, F(energy), F(beta), F(clamped));
QLATHE_RECORD(Acceptance, F(energy), F(floor));
QLATHE_RECORD(ProductStates, F(probabilities), F(qubits));
QLATHE_RECORD(numerics::Graph, F(vertices), F(words));
QLATHE_RECORD(Coboundary, F(operands), F(graph), F(size), F(layout));
QLATHE_RECORD(CliqueTest, F(graph), F(size), F(layout));
QLATHE_RECORD(TupleToSet, F(items), F(size), F(layout));
QLATHE_RECORD(Transversals, F(groups), F(size));
QLATHE_RECORD(Norm, F(operand));
QLATHE_RECORD(Eigenvalue, F(operands));

// Goals and plans.
QLATHE_RECORD(Estimate, F(operand), F(within), F(confidence), F(scale), F(offset),
              F(real_part_only));
QLATHE_RECORD(Export, F(operand), F(error));
QLATHE_RECORD(Sample, F(operand), F(shots), F(error));
QLATHE_RECORD(Alternative, F(method), F(alpha), F(t_count));
QLATHE_RECORD(Choice, F(name), F(alpha), F(error), F(signal_qubits), F(angle_bits), F(degree),
              F(method), F(parameters), F(alternatives));
QLATHE_RECORD(ReadoutChoice, F(half_width), F(failure), F(angle_bits), F(shots));
QLATHE_RECORD(LedgerEntry, F(source), F(error));
QLATHE_RECORD(Plan, F(readout), F(catalyst_qubits), F(catalyst_error), F(choices), F(ledger));

// Definitions.
QLATHE_RECORD(Encodes, F(encoding), F(controlled));
QLATHE_RECORD(RotationTree, F(bits), F(controlled), F(levels));

// The rest of a module.
QLATHE_RECORD(Table, F(bits), F(rows), F(columns), F(words));
QLATHE_RECORD(Output, F(name), F(kind), F(size));

#undef F
#undef QLATHE_RECORD
#undef QLATHE_FIELD

/// As the text states it. The parser checks it against the encoding that was built.
struct Shape {
  std::uint64_t rows = 0;
  std::uint64_t cols = 0;
};

// An encoding is rebuilt by its constructor, which checks it.
inline EncodingRef build(const Data& form, Shape /*shape*/) {
  return encode(form.matrix ? *form.matrix : numerics::Matrix{}, form.method);
}
inline EncodingRef build(const Diagonal& form, Shape /*shape*/) { return diagonal(form); }
inline EncodingRef build(const Permutation& form, Shape /*shape*/) { return permutation(form); }
inline EncodingRef build(const SparseFunction& form, Shape /*shape*/) { return sparse(form); }
inline EncodingRef build(const DenseFunction& form, Shape /*shape*/) { return dense(form); }
inline EncodingRef build(const Lookup& form, Shape /*shape*/) { return lookup(form); }
inline EncodingRef build(const SparseData& form, Shape shape) {
  return encode_sparse(shape.rows, shape.cols,
                       form.entries ? *form.entries : std::vector<MatrixEntry>{}, form.method);
}
inline EncodingRef build(const Identity& /*form*/, Shape shape) { return identity(shape.rows); }
inline EncodingRef build(const Sum& form, Shape /*shape*/) { return sum(form.terms); }
inline EncodingRef build(const Product& form, Shape /*shape*/) { return product(form.factors); }
inline EncodingRef build(const Norm& form, Shape /*shape*/) { return norm_of(form.operand); }
inline EncodingRef build(const Eigenvalue& form, Shape /*shape*/) {
  return eigenvalue_of(form.operands);
}
inline EncodingRef build(const Adjoint& form, Shape /*shape*/) { return adjoint(form.operand); }
inline EncodingRef build(const Inverse& form, Shape /*shape*/) {
  return inverse(form.operand, form.min_singular, form.provenance, form.drops_zeros);
}
inline EncodingRef build(const Fourier& /*form*/, Shape shape) {
  return shape.cols < shape.rows ? uniform_state(shape.rows) : fourier(shape.rows);
}
template <class Transform>
auto build(const Transform& form, Shape /*shape*/) -> decltype(transform(form)) {
  return transform(form);
}
EncodingRef build(const SubsetForm auto& form, Shape /*shape*/) { return on_subsets(form); }
inline EncodingRef build(const BasisState& form, Shape shape) {
  return basis(form.index, shape.rows);
}
inline EncodingRef build(const PauliSum& form, Shape shape) {
  return pauli_sum(form.terms, index_bits(shape.rows));
}
inline EncodingRef build(const Gates& form, Shape shape) {
  return from_gates(form.gates, index_bits(shape.rows));
}
inline EncodingRef build(const Szegedy& form, Shape /*shape*/) { return szegedy(form); }
inline EncodingRef build(const Metropolis& form, Shape /*shape*/) { return metropolis(form); }
inline EncodingRef build(const Acceptance& form, Shape /*shape*/) { return acceptance(form); }
inline EncodingRef build(const ProductStates& form, Shape /*shape*/) {
  return product_states(form);
}
inline EncodingRef build(const Kron& form, Shape /*shape*/) { return kron(form); }
inline EncodingRef build(const Placed& form, Shape shape) {
  return placed(form, side_qubits(shape.rows));
}
inline EncodingRef build(const Controlled& form, Shape /*shape*/) {
  return with_control(form.operand);
}
inline EncodingRef build(const Blocks& form, Shape /*shape*/) { return block_matrix(form); }
inline EncodingRef build(const PartialTrace& form, Shape /*shape*/) { return partial_trace(form); }

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class Record, std::size_t... Position>
constexpr bool has_more_members(std::index_sequence<Position...> /*listed*/) {
  return requires { Record{AnyMember{}, (static_cast<void>(Position), AnyMember{})...}; };
}

/// Calls visit(name, member) for each field, in order.
template <class Record, class Visit>
void for_each_field(Record& record, Visit visit) {
  using Plain = std::remove_const_t<Record>;
  constexpr std::size_t kCount = std::tuple_size_v<decltype(kFields<Plain>)>;
  static_assert(
      std::is_aggregate_v<Plain> && !has_more_members<Plain>(std::make_index_sequence<kCount>()),
      "list every member of this record in ir/text/schema.h");
  std::apply([&](const auto&... field) { (visit(field.name, record.*field.member), ...); },
             kFields<Plain>);
}

template <class T>
constexpr const auto& names_of() {
  if constexpr (kIsA<T, std::variant>) {
    static_assert(kNames<T>.size() == std::variant_size_v<T>,
                  "name every alternative in ir/text/schema.h");
  }
  static_assert(!kNames<T>.empty(), "name the values of this type in ir/text/schema.h");
  return kNames<T>;
}

}  // namespace qlathe::ir::text
