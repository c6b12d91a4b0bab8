#include "runtime/equivalence/path_sum.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <queue>
#include <set>
#include <utility>

#include "runtime/progress.h"

namespace qlathe::runtime::equivalence {
namespace {

/// A step is about one change to a short term.
constexpr double kStepsPerSecond = 1e6;
constexpr std::size_t kShortMonomial = 7;
constexpr double kStepsPerSymbol = 0.125;
constexpr double kStepsBetweenReports = 1e4;
constexpr std::size_t kBytesPerTerm = 150;
constexpr std::size_t kBytesPerSymbol = 12;
/// Looking at a term is much cheaper than changing it.
constexpr double kStepsPerLook = 0.05;
/// Raising the degree hides a mirror image, so it waits for all modest linear rules.
constexpr double kNonlinearCost = 1000;
constexpr double kEighthAngle = std::numbers::pi / 4;
/// Angles that add up to this near a multiple of pi/4 are taken as one. It counts as error.
constexpr double kAngleRounding = 1e-13;

/// The terms that an XOR of `size` monomials becomes, at this many eighths.
double lifted_size(unsigned eighths, std::size_t size) {
  const auto n = static_cast<double>(size);
  const double pairs = n * (n - 1) / 2;
  return n + (eighths % 4 != 0 ? pairs : 0) + (eighths % 2 != 0 ? pairs * (n - 2) / 3 : 0);
}

bool has_symbol(const Monomial& monomial, Symbol symbol) {
  return monomial.find(symbol) != Monomial::npos;
}

}  // namespace

void PathSum::spend(double steps) {
  steps_ += steps;
  if (steps_ > kStepsPerSecond * seconds_) throw NoPathSum();
  if (steps_ < reported_ + kStepsBetweenReports) return;
  Step::advance((steps_ - reported_) / kStepsPerSecond);
  reported_ = steps_;
}

double PathSum::seconds_spent() const { return steps_ / kStepsPerSecond; }

Symbol PathSum::add_symbol(Kind kind) {
  if (symbols_.size() > std::numeric_limits<Symbol>::max()) throw NoPathSum();
  symbols_.push_back({kind});
  const auto symbol = static_cast<Symbol>(symbols_.size() - 1);
  touch(Monomial(1, symbol));
  return symbol;
}

void PathSum::touch(const Monomial& monomial) {
  for (const Symbol symbol : monomial) {
    SymbolInfo& info = symbols_[symbol];
    if (info.kind == Kind::Path && !std::exchange(info.is_stale, true)) stale_.push_back(symbol);
  }
}

void PathSum::add_term(const Monomial& monomial, unsigned eighths) {
  if (eighths % 8 == 0 || monomial.empty()) return;
  if (monomial.size() > kShortMonomial)
    spend(kStepsPerSymbol * static_cast<double>(monomial.size()));
  touch(monomial);
  const auto [entry, is_new] = term_ids_.try_emplace(monomial, terms_.size());
  if (is_new) {
    bytes_ += kBytesPerTerm + kBytesPerSymbol * monomial.size();
    if (bytes_ > most_bytes_) throw NoPathSum();
    terms_.push_back({monomial});
    for (const Symbol symbol : monomial) symbols_[symbol].terms.push_back(entry->second);
  }
  Term& term = terms_[entry->second];
  term.eighths = (term.eighths + eighths) % 8;
  if (term.eighths == 0) term_ids_.erase(entry);
}

// As integers, a XOR b XOR c = a + b + c - 2(ab + ac + bc) + 4abc, and so on in multiples of 8.
void PathSum::add_eighths(unsigned eighths, const Polynomial& where, const Monomial& and_where) {
  spend(lifted_size(eighths, where.size()));
  for (std::size_t i = 0; i < where.size(); ++i) {
    const Monomial one = times(where[i], and_where);
    add_term(one, eighths);
    for (std::size_t j = 0; eighths % 4 != 0 && j < i; ++j) {
      const Monomial two = times(one, where[j]);
      add_term(two, 6 * eighths);
      for (std::size_t k = 0; eighths % 2 != 0 && k < j; ++k) add_term(times(two, where[k]), 4);
    }
  }
}

void PathSum::add_angle(double angle, Polynomial where) {
  spend(static_cast<double>(where.size()));
  if (!where.empty() && where.front().empty()) {
    where.erase(where.begin());
    angle = -angle;
  }
  if (where.empty()) return;
  if (const auto same = turn_ids_.find(where); same != turn_ids_.end()) {
    angle += take_turn(same->second).angle;
  }
  angle = std::abs(angle) > 4 ? std::arg(std::polar(1.0, angle)) : angle;
  const double eighths = std::round(angle / kEighthAngle);
  if (const double rest = angle - eighths * kEighthAngle; std::abs(rest) <= kAngleRounding) {
    error_ += std::abs(rest) / 2;
    return add_eighths(static_cast<unsigned>(eighths + 8) % 8, where);
  }
  const auto id = static_cast<std::uint32_t>(turns_.size());
  for (const Monomial& monomial : where) {
    touch(monomial);
    for (const Symbol symbol : monomial) {
      std::vector<std::uint32_t>& listed = symbols_[symbol].turns;
      if (listed.empty() || listed.back() != id) listed.push_back(id);
    }
  }
  turn_ids_.emplace(where, id);
  turns_.push_back({std::move(where), angle});
}

void PathSum::require_zero(const Polynomial& polynomial) {
  add_eighths(4, polynomial, Monomial(1, add_symbol(Kind::Path)));
  root_twos_ -= 2;
}

PathSum::SymbolInfo& PathSum::tidied(Symbol symbol) {
  SymbolInfo& info = symbols_[symbol];
  spend(kStepsPerLook * static_cast<double>(info.terms.size() + info.turns.size()));
  std::erase_if(info.terms, [&](std::uint32_t id) { return terms_[id].eighths == 0; });
  std::erase_if(info.turns, [&](std::uint32_t id) { return turns_[id].angle == 0; });
  return info;
}

PathSum::Term PathSum::take_term(std::uint32_t id) {
  Term term = std::exchange(terms_[id], {});
  term_ids_.erase(term.monomial);
  touch(term.monomial);
  return term;
}

PathSum::Turn PathSum::take_turn(std::uint32_t id) {
  Turn turn = std::exchange(turns_[id], {});
  turn_ids_.erase(turn.where);
  for (const Monomial& monomial : turn.where) touch(monomial);
  return turn;
}

std::optional<PathSum::Rule> PathSum::rule_for(Symbol path) {
  const SymbolInfo& info = tidied(path);
  const auto is_unfit = [&](std::uint32_t id) {
    return terms_[id].eighths % (terms_[id].monomial.size() == 1 ? 2 : 4) != 0;
  };
  if (info.is_gone || !info.turns.empty() || std::ranges::any_of(info.terms, is_unfit)) return {};
  Rule rule;
  Monomial in_products;
  bool is_harmless = true;  // The factor has no bit on which a discarded one must not depend.
  spend(4 * kStepsPerLook * static_cast<double>(info.terms.size()));
  for (const std::uint32_t id : info.terms) {
    rule.is_quarter |= terms_[id].eighths % 4 != 0;
    if (terms_[id].eighths < 4) continue;
    const Monomial& rest = rule.factor.emplace_back(without(terms_[id].monomial, path));
    if (rest.size() > 1) in_products += rest;
    for (const Symbol symbol : rest) {
      is_harmless &=
          symbols_[symbol].kind == Kind::Discarded || symbols_[symbol].kind == Kind::MeasuredInput;
    }
  }
  if (rule.is_quarter || rule.factor.empty()) {
    rule.cost = lifted_size(2, rule.factor.size());
    return rule;
  }
  for (const Monomial& monomial : rule.factor) {
    if (monomial.size() != 1 || has_symbol(in_products, monomial[0])) continue;
    if (symbols_[monomial[0]].kind != (is_harmless ? Kind::Discarded : Kind::Path)) continue;
    const SymbolInfo& candidate = tidied(monomial[0]);
    // The growth in terms. Renaming one bit to another, which undoes a mirror image, is free.
    const std::size_t size = rule.factor.size() - 1;
    double cost = static_cast<double>(candidate.turns.size()) * (static_cast<double>(size) - 1);
    for (const std::uint32_t id : candidate.terms) {
      if (!has_symbol(terms_[id].monomial, path)) cost += lifted_size(terms_[id].eighths, size) - 1;
    }
    cost = std::max(cost, 0.0);
    if (!in_products.empty())
      cost = kNonlinearCost + cost + static_cast<double>(in_products.size());
    if (!rule.solved || cost < rule.cost)
      std::tie(rule.solved, rule.cost) = std::pair(monomial[0], cost);
  }
  return rule.solved ? std::optional(std::move(rule)) : std::nullopt;
}

void PathSum::apply(Symbol path, const Rule& rule) {
  for (const std::uint32_t id : std::exchange(tidied(path).terms, {})) take_term(id);
  symbols_[path].is_gone = true;
  root_twos_ += rule.is_quarter ? 1 : 2;
  // 1 + i (-1)^f is sqrt 2 times (-i)^f, times a constant phase.
  if (rule.is_quarter) add_eighths(6, rule.factor);
  if (rule.solved) substitute(*rule.solved, plus(xor_of(rule.factor), polynomial_of(*rule.solved)));
}

void PathSum::substitute(Symbol symbol, const Polynomial& value) {
  SymbolInfo& info = tidied(symbol);
  info.is_gone = true;
  for (const std::uint32_t id : std::exchange(info.terms, {})) {
    const Term term = take_term(id);
    add_eighths(term.eighths, value, without(term.monomial, symbol));
  }
  for (const std::uint32_t id : std::exchange(info.turns, {})) {
    const Turn turn = take_turn(id);
    std::vector<Monomial> parts;
    for (const Monomial& monomial : turn.where) {
      if (!has_symbol(monomial, symbol)) {
        parts.push_back(monomial);
        continue;
      }
      spend(static_cast<double>(value.size()));
      for (const Monomial& part : value) parts.push_back(times(part, without(monomial, symbol)));
    }
    add_angle(turn.angle, xor_of(std::move(parts)));
  }
}

void PathSum::apply_rules() {
  using Priced = std::pair<double, Symbol>;
  std::priority_queue<Priced, std::vector<Priced>, std::greater<>> queue;
  std::vector<double> prices(symbols_.size());
  while (true) {
    for (const Symbol path : std::exchange(stale_, {})) {
      symbols_[path].is_stale = false;
      if (const std::optional<Rule> rule = rule_for(path))
        queue.emplace(prices[path] = rule->cost, path);
    }
    if (queue.empty()) return;
    const auto [price, path] = queue.top();
    queue.pop();
    if (price != prices[path]) continue;
    // A price also depends on the terms of other bits, which may have grown.
    const std::optional<Rule> rule = rule_for(path);
    if (rule && rule->cost > price) {
      queue.emplace(prices[path] = rule->cost, path);
    } else if (rule) {
      apply(path, *rule);
    }
  }
}

bool PathSum::drop_small_turns(double error) {
  std::vector<std::pair<double, std::uint32_t>> rests;
  rests.reserve(turn_ids_.size());
  for (const auto& [where, id] : turn_ids_) {
    rests.emplace_back(std::abs(std::remainder(turns_[id].angle, kEighthAngle)), id);
  }
  spend(static_cast<double>(rests.size()));
  std::ranges::sort(rests);
  // Only the smallest, since the others may yet cancel.
  constexpr double kSameOrder = 4;
  bool dropped = false;
  for (const auto& [rest, id] : rests) {
    if (rest > kSameOrder * rests.front().first || error_ + rest / 2 > error) break;
    error_ += rest / 2;
    const Turn turn = take_turn(id);
    add_eighths(static_cast<unsigned>(std::round(turn.angle / kEighthAngle) + 8) % 8, turn.where);
    dropped = true;
  }
  return dropped;
}

// As integers, an XOR is the sum over its parts' non-empty subsets of (-2)^(size - 1) times their
// product.
bool PathSum::expand_short_turns() {
  constexpr std::size_t kMostParts = 4;
  std::vector<std::uint32_t> ids;
  for (const auto& [where, id] : turn_ids_) {
    if (where.size() > 1 && where.size() <= kMostParts) ids.push_back(id);
  }
  spend(kStepsPerLook * static_cast<double>(turn_ids_.size()));
  for (const std::uint32_t id : ids) {
    const Turn turn = take_turn(id);
    for (unsigned subset = 1; subset < 1U << turn.where.size(); ++subset) {
      Monomial product;
      double angle = -turn.angle / 2;
      for (unsigned i = 0; i < turn.where.size(); ++i) {
        if ((subset >> i & 1) == 0) continue;
        product = times(product, turn.where[i]);
        angle *= -2;
      }
      add_angle(angle, {product});
    }
  }
  return !ids.empty();
}

bool PathSum::isolate_turns() {
  const std::size_t symbols_before = symbols_.size();
  // NOLINTNEXTLINE(modernize-loop-convert): turns that change move to the end of the list.
  for (std::size_t id = 0; id < turns_.size(); ++id) {
    const Polynomial where = turns_[id].where;
    spend(kStepsPerLook * static_cast<double>(1 + where.size()));
    if (where.size() < 2 || std::ranges::any_of(where, [](auto& m) { return m.size() > 1; }))
      continue;
    const auto loose = std::find_if(where.rbegin(), where.rend(), [&](const Monomial& bit) {
      return symbols_[bit[0]].kind == Kind::Path && !turn_ids_.contains({bit});
    });
    if (loose == where.rend()) continue;
    substitute(loose->front(), plus(plus(where, {*loose}), polynomial_of(add_symbol(Kind::Path))));
  }
  return symbols_.size() > symbols_before;
}

void PathSum::reduce(double error, Dropping dropping) {
  const auto rewrite = [&] {
    return dropping == Dropping::First
               ? drop_small_turns(error) || expand_short_turns()
               : isolate_turns() || expand_short_turns() || drop_small_turns(error);
  };
  do apply_rules();
  while (!is_unit_for_all_inputs() && rewrite());
}

bool PathSum::is_unit_for_all_inputs() const {
  long discarded = 0;
  for (const SymbolInfo& info : symbols_) {
    if (info.is_gone) continue;
    if (info.kind == Kind::Path) return false;
    if (info.kind == Kind::Discarded) ++discarded;
    if (info.kind == Kind::Input &&
        (std::ranges::any_of(info.terms,
                             [&](std::uint32_t id) { return terms_[id].eighths != 0; }) ||
         std::ranges::any_of(info.turns,
                             [&](std::uint32_t id) { return turns_[id].angle != 0; }))) {
      return false;
    }
  }
  return root_twos_ + discarded == 0;
}

std::vector<Monomial> PathSum::suspects() const {
  std::set<std::pair<std::size_t, Monomial>> found;
  const auto note = [&](Monomial monomial) {
    std::erase_if(monomial,
                  [&](Symbol symbol) { return symbols_[symbol].kind > Kind::MeasuredInput; });
    found.emplace(monomial.size(), monomial);
  };
  for (const Term& term : terms_) {
    if (term.eighths != 0) note(term.monomial);
  }
  for (const Turn& turn : turns_) std::ranges::for_each(turn.where, note);
  std::vector<Monomial> result;
  result.reserve(found.size());
  for (const auto& [size, monomial] : found) result.push_back(monomial);
  return result;
}

}  // namespace qlathe::runtime::equivalence
