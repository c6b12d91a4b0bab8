#include "frontend/qla/hermitian.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <vector>

#include "ir/encoding.h"
#include "support/overloaded.h"

namespace qlathe::frontend::qla {
namespace {

constexpr std::size_t kMaxVisits = 10000;

/// An encoding or its adjoint.
struct Factor {
  const ir::Encoding* encoding;
  bool adjoint = false;
};

using Row = boost::container::small_vector<Factor, 8>;

/// Proves two expressions equal from their forms.
class Prover {
 public:
  bool equal(Factor a, Factor b) {
    Row left;
    Row right;
    return expand(a, left) && expand(b, right) &&
           std::ranges::equal(left, right, [&](Factor x, Factor y) { return equal_factor(x, y); });
  }

 private:
  /// Writes products and adjoints out as one row of factors.
  bool expand(Factor factor, Row& row) {
    if (++visits_ > kMaxVisits) return false;
    if (const auto* adjoint = std::get_if<ir::Adjoint>(&factor.encoding->form)) {
      return expand({adjoint->operand.get(), !factor.adjoint}, row);
    }
    if (const auto* product = std::get_if<ir::Product>(&factor.encoding->form)) {
      const auto expands = [&](const ir::EncodingRef& part) {
        return expand({part.get(), factor.adjoint}, row);
      };
      const std::vector<ir::EncodingRef>& parts = product->factors;
      return factor.adjoint ? std::all_of(parts.rbegin(), parts.rend(), expands)
                            : std::ranges::all_of(parts, expands);
    }
    row.push_back(factor);
    return true;
  }

  bool equal_factor(Factor a, Factor b) {
    if (a.encoding == b.encoding && a.adjoint == b.adjoint) return true;
    return std::visit(
        Overloaded{
            [&](const ir::Data& x, const ir::Data& y) {
              return equal_data(*x.matrix, *y.matrix, a.adjoint != b.adjoint);
            },
            [&](const ir::SparseData& x, const ir::SparseData&) {
              return a.encoding == b.encoding && is_hermitian(x, *a.encoding);
            },
            [&](const ir::Lookup&, const ir::Lookup&) { return a.encoding == b.encoding; },
            [&](const ir::CliqueTest&, const ir::CliqueTest&) { return a.encoding == b.encoding; },
            [&](const ir::Diagonal&, const ir::Diagonal&) {
              return a.encoding == b.encoding && a.encoding->real;
            },
            [&](const ir::SparseFunction& x, const ir::SparseFunction&) {
              return a.encoding == b.encoding && !x.row;
            },
            [&](const ir::PauliSum& x, const ir::PauliSum& y) {
              return a.encoding->rows == b.encoding->rows && x.terms == y.terms &&
                     (a.adjoint == b.adjoint || x.hermitian());
            },
            [&](const ir::BasisState& x, const ir::BasisState& y) {
              return a.adjoint == b.adjoint && x.index == y.index &&
                     a.encoding->rows == b.encoding->rows;
            },
            [&](const ir::Fourier&, const ir::Fourier&) {
              return a.adjoint == b.adjoint && a.encoding->rows == b.encoding->rows &&
                     a.encoding->cols == b.encoding->cols;
            },
            [&](const ir::Gates& x, const ir::Gates& y) {
              return a.encoding->rows == b.encoding->rows &&
                     (a.adjoint == b.adjoint ? x : x.inverse()).gates == y.gates;
            },
            [&](const ir::Kron&, const ir::Kron&) { return equal_operands(a, b); },
            [&](const ir::Controlled&, const ir::Controlled&) { return equal_operands(a, b); },
            [&](const ir::Placed& x, const ir::Placed& y) {
              return x.qubits == y.qubits && a.encoding->rows == b.encoding->rows &&
                     equal_operands(a, b);
            },
            [&](const ir::PartialTrace& x, const ir::PartialTrace& y) {
              return x.traced == y.traced && x.inner == y.inner &&
                     equal({ir::product(x.operands).get(), a.adjoint},
                           {ir::product(y.operands).get(), b.adjoint});
            },
            [&](const ir::Blocks& x, const ir::Blocks& y) {
              return equal_blocks(x, a.adjoint, y, b.adjoint);
            },
            [&](const ir::Identity&, const ir::Identity&) {
              return a.encoding->rows == b.encoding->rows;
            },
            [&](const ir::Inverse& x, const ir::Inverse& y) {
              return x.drops_zeros == y.drops_zeros &&
                     equal({x.operand.get(), a.adjoint}, {y.operand.get(), b.adjoint});
            },
            [&]<ir::HermitianFunction Form>(const Form& x, const Form& y) {
              return &x == &y && ir::keeps_hermitian(x);
            },
            [&](const ir::Sum& x, const ir::Sum& y) {
              return equal_sum(x, a.adjoint, y, b.adjoint);
            },
            [](const auto&, const auto&) { return false; }},
        a.encoding->form, b.encoding->form);
  }

  static bool equal_data(const numerics::Matrix& x, const numerics::Matrix& y, bool adjoint) {
    if (!adjoint) return x == y;
    if (x.rows != y.cols || x.cols != y.rows) return false;
    for (std::size_t i = 0; i < x.rows; ++i) {
      for (std::size_t j = 0; j < x.cols; ++j) {
        if (x(i, j) != std::conj(y(j, i))) return false;
      }
    }
    return true;
  }

  static bool is_hermitian(const ir::SparseData& data, const ir::Encoding& encoding) {
    const auto place = [](const ir::MatrixEntry& entry) { return std::pair(entry.row, entry.col); };
    return encoding.rows == encoding.cols &&
           std::ranges::all_of(*data.entries, [&](const ir::MatrixEntry& entry) {
             const auto image = std::ranges::equal_range(
                 *data.entries, std::pair(entry.col, entry.row), {}, place);
             return !image.empty() && image.front().value == std::conj(entry.value);
           });
  }

  bool equal_operands(Factor a, Factor b) {
    return std::ranges::equal(ir::operands(*a.encoding), ir::operands(*b.encoding),
                              [&](const ir::EncodingRef& x, const ir::EncodingRef& y) {
                                return equal({x.get(), a.adjoint}, {y.get(), b.adjoint});
                              });
  }

  bool equal_blocks(const ir::Blocks& x, bool x_adjoint, const ir::Blocks& y, bool y_adjoint) {
    const std::vector<unsigned>& rows = x_adjoint == y_adjoint ? y.rows : y.cols;
    const std::vector<unsigned>& cols = x_adjoint == y_adjoint ? y.cols : y.rows;
    for (std::size_t i = 0; i < x.operands.size(); ++i) {
      std::size_t k = 0;
      while (k < rows.size() && (rows[k] != x.rows[i] || cols[k] != x.cols[i])) ++k;
      if (k == rows.size() ||
          !equal({x.operands[i].get(), x_adjoint}, {y.operands[k].get(), y_adjoint})) {
        return false;
      }
    }
    return x.operands.size() == y.operands.size();
  }

  /// Pairs the terms up in any order.
  bool equal_sum(const ir::Sum& x, bool x_adjoint, const ir::Sum& y, bool y_adjoint) {
    std::vector<ir::Term> unpaired = y.terms;
    for (const ir::Term& term : x.terms) {
      const ir::Complex wanted =
          x_adjoint == y_adjoint ? term.coefficient : std::conj(term.coefficient);
      const auto partner = std::ranges::find_if(unpaired, [&](const ir::Term& other) {
        return other.coefficient == wanted &&
               equal({term.operand.get(), x_adjoint}, {other.operand.get(), y_adjoint});
      });
      if (partner == unpaired.end()) return false;
      unpaired.erase(partner);
    }
    return unpaired.empty();
  }

  std::size_t visits_ = 0;
};

}  // namespace

bool known_hermitian(const ir::Encoding& encoding) {
  return Prover().equal({&encoding, false}, {&encoding, true});
}

}  // namespace qlathe::frontend::qla
