#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/qla/builtins.h"
#include "ir/encoding.h"
#include "ir/forms/dicke.h"
#include "ir/forms/uniform.h"
#include "numerics/linear_algebra.h"

namespace qlathe::frontend::qla {
namespace {

/// Encoded data outlives the program's values, so the limit on work has to bound its memory.
constexpr std::uint64_t kWorkPerEncodedEntry = 8;
/// From here on, a double cannot tell neighbouring whole numbers apart.
constexpr double kFirstInexactWord = 0x1p53;

std::string method_in(const Call& call, std::size_t i) { return call.given(i) ? call.text(i) : ""; }

ir::EncodingRef encode_entries(const Sparse& matrix, std::string method) {
  spend(kWorkPerEncodedEntry * (2 * matrix.entries().size() + kStep));
  std::vector<ir::MatrixEntry> entries;
  entries.reserve(matrix.entries().size());
  for (const auto& [offset, value] : matrix.entries()) {
    entries.push_back({offset / matrix.cols(), offset % matrix.cols(), value});
  }
  return ir::encode_sparse(matrix.rows(), matrix.cols(), std::move(entries), std::move(method));
}

ir::EncodingRef encode_array(Call& call) {
  call.require(!is<ir::EncodingRef>(call.arguments[0]), 0, "an array", "use the encoding as it is");
  if (const auto* sparse = std::get_if<SparseRef>(call.arguments.data())) {
    return encode_entries(**sparse, method_in(call, 1));
  }
  const ArrayRef x = to_array(call.settled(0), call.role(0));
  call.require(x->rank() <= 2, 0, "a vector or a matrix", "reshape it first");
  spend(kWorkPerEncodedEntry * (x->size() + kStep));
  return ir::encode({x->rank() > 0 ? x->shape()[0] : 1,
                     x->rank() > 1 ? x->shape()[1] : 1,
                     {x->values().begin(), x->values().end()}},
                    method_in(call, 1));
}

Value gram_of_rows(Call& call) {
  const ir::EncodingRef rows = encode_array(call);
  return ir::product({rows, ir::adjoint(rows)});
}

Value states_of_rows(Call& call) {
  const ArrayRef x = to_array(call.settled(0), call.role(0));
  call.require(x->rank() == 2 && x->size() > 0, 0, "a matrix with some entries",
               "for one vector, write encode(x / norm(x))");
  spend(kWorkPerEncodedEntry * (2 * x->size() + kStep));
  const std::size_t count = x->shape()[0];
  const std::size_t length = x->shape()[1];
  std::vector<ir::MatrixEntry> entries;
  for (std::size_t i = 0; i < count; ++i) {
    const auto first = x->values().begin() + static_cast<std::ptrdiff_t>(i * length);
    const std::vector<ir::Complex> row(first, first + static_cast<std::ptrdiff_t>(length));
    const double norm = call.flag(1) ? numerics::euclidean_norm(row) : 1;
    if (!std::isnormal(norm)) {
      throw InputError(
          fmt::format("row {} (counting from 0) has length {}, so it gives no state", i, norm),
          "leave out rows that are zero, and fill any gaps");
    }
    for (std::size_t j = 0; j < length; ++j) {
      if (row[j] != 0.0) entries.push_back({i * length + j, i, row[j] / norm});
    }
  }
  return ir::encode_sparse(count * length, count, std::move(entries),
                           count > 1 && length > 1 ? "row_states" : "");
}

std::uint64_t table_word(const Number& entry, std::size_t position) {
  const double value = entry.value.real();
  const auto refuse = [&](std::string_view fault, const char* remedy) {
    return InputError(fmt::format("entry {} of the table (counting from 0) is {}, which is {}",
                                  position, to_string(entry), fault),
                      remedy);
  };
  if (entry.value.imag() != 0 || !std::isfinite(value) || value != std::floor(value)) {
    throw refuse("not a whole number", "scale the entries and round(...) them; fill any gaps");
  }
  if (value < 0) throw refuse("negative", "for two's complement, write table % 2**bits");
  if (value >= kFirstInexactWord) {
    throw refuse("too large to be held exactly", "split the words into tables below 2**53");
  }
  return static_cast<std::uint64_t>(value);
}

Value lookup_in_table(Call& call) {
  const ArrayRef table = to_array(call.settled(0), call.role(0));
  call.require(table->rank() <= 1, 0, "a vector", "pick one column, or reshape it first");
  spend(kWorkPerEncodedEntry * (table->size() + kStep));
  auto words = std::make_shared<std::vector<std::uint64_t>>(table->size());
  for (std::size_t i = 0; i < table->size(); ++i) (*words)[i] = table_word(table->at(i), i);
  const auto qubits = [&](std::size_t i) {
    call.require(call.count(i) <= ir::kMaxLookupQubits, i,
                 fmt::format("at most {}", ir::kMaxLookupQubits), "use fewer qubits");
    return static_cast<unsigned>(call.count(i));
  };
  return ir::lookup({std::move(words), qubits(1), qubits(3), method_in(call, 2)});
}

}  // namespace

BuiltinTable loading_builtins() {
  // clang-format off
  return {
      {"encode", {"x", "method"}, {None{}},
       "The encoding of a matrix, or of a vector as one column.", encode_array},
      {"gram", {"rows", "method"}, {None{}},
       "The encoding of rows @ adjoint(rows), from the rows alone.", gram_of_rows},
      {"row_states", {"rows", "normalize"}, {boolean(true)},
       "The matrix that takes basis vector i to its kron with row i, by default made a unit vector.",
       states_of_rows},
      {"lookup", {"table", "bits", "method", "borrow"}, {None{}, Number{0.0}},
       "The unitary that adds table[i], by exclusive or, into the qubits above the address i.",
       lookup_in_table},
      {"uniform", {"size"}, {}, "The unit vector with this many equal entries, from no array.",
       [](Call& call) { return ir::uniform_state(call.count(0)); }},
      {"dicke", {"qubits", "ones"}, {},
       "The unit vector that is uniform over the bit strings with this many ones.",
       [](Call& call) { return ir::dicke_state(call.count(0), call.count(1)); }},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
