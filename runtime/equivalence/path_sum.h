#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/equivalence/polynomial.h"

namespace qlathe::runtime::equivalence {

/// Thrown where a circuit cannot be written as a path sum, or the sum grows past its budget.
struct NoPathSum {};

/// An amplitude, as a function of some bits and up to one constant phase: a power of sqrt 2, times
/// the sum over the path bits of a phase. The phase is a polynomial in eighths of a turn, plus
/// other angles on Boolean polynomials. Source of the rules: Amy, arXiv:1805.06908.
class PathSum {
 public:
  enum class Kind : std::uint8_t {
    Input,
    MeasuredInput,  ///< One whose value is read in the end, so that a phase on it does no harm.
    Discarded,      ///< The value of an outcome or an ancilla that nothing keeps.
    Path,
  };

  /// Its budget. Time is by a fixed model.
  PathSum(double seconds, std::size_t most_bytes) : seconds_(seconds), most_bytes_(most_bytes) {}

  Symbol add_symbol(Kind kind);
  void mark_measured(Symbol input) { symbols_[input].kind = Kind::MeasuredInput; }
  void multiply_by_root_two(int times) { root_twos_ += times; }
  void add_eighths(unsigned eighths, const Polynomial& where, const Monomial& and_where = {});
  void add_angle(double angle, Polynomial where);
  /// Makes the amplitude 0 unless the polynomial is.
  void require_zero(const Polynomial& polynomial);
  /// Counts work, and throws NoPathSum past the budget.
  void spend(double steps);
  double seconds_spent() const;

  /// Dropping small angles first keeps them from being multiplied. Dropping them last keeps those
  /// that are still to cancel.
  enum class Dropping : std::uint8_t { First, Last };
  /// Sums out as many path bits as it can, cheapest first. Where that is stuck, it rewrites angles,
  /// and drops those that move the operator by at most `error` in all.
  void reduce(double error, Dropping dropping);
  /// Whether, for each input, the squares add up to 1 over the discarded bits, and no amplitude
  /// depends on an Input.
  bool is_unit_for_all_inputs() const;
  double error() const { return error_; }
  /// The products of input bits in what is left, shortest first. A difference may show there.
  std::vector<Monomial> suspects() const;

 private:
  struct Term {
    Monomial monomial;
    unsigned eighths = 0;  ///< Stays 0 once it is, as does the next.
  };
  struct Turn {
    Polynomial where;
    double angle = 0;
  };
  struct SymbolInfo {
    Kind kind;
    bool is_gone = false;
    bool is_stale = false;
    std::vector<std::uint32_t> terms;
    std::vector<std::uint32_t> turns;
  };
  /// How to sum out a path bit y whose terms are (-1)^(y factor), perhaps times i^y.
  struct Rule {
    Polynomial factor;
    bool is_quarter = false;
    std::optional<Symbol> solved;  ///< The bit that factor = 0 is solved for.
    double cost = 0;
  };

  void add_term(const Monomial& monomial, unsigned eighths);
  void touch(const Monomial& monomial);
  /// Drops the terms and turns that are gone from the symbol's lists.
  SymbolInfo& tidied(Symbol symbol);
  Term take_term(std::uint32_t id);
  Turn take_turn(std::uint32_t id);
  std::optional<Rule> rule_for(Symbol path);
  void apply(Symbol path, const Rule& rule);
  void substitute(Symbol symbol, const Polynomial& value);
  void apply_rules();
  bool drop_small_turns(double error);
  /// Rewrites each angle on a short XOR as angles on products, which is a canonical form.
  bool expand_short_turns();
  /// Changes variables so that angles on XORs come to lie on single path bits, which frees the
  /// rest.
  bool isolate_turns();

  double seconds_;
  std::size_t most_bytes_;
  std::vector<SymbolInfo> symbols_;
  std::vector<Term> terms_;
  std::unordered_map<Monomial, std::uint32_t> term_ids_;
  std::vector<Turn> turns_;
  std::map<Polynomial, std::uint32_t> turn_ids_;
  std::vector<Symbol> stale_;  ///< Path bits whose terms changed since their rule was priced.
  long root_twos_ = 0;
  double error_ = 0;
  double steps_ = 0;
  double reported_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace qlathe::runtime::equivalence
