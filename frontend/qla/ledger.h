#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "frontend/qla/ast.h"
#include "frontend/qla/program.h"
#include "frontend/qla/value.h"

namespace qlathe::frontend::qla {

/// A call in the program, with the calls that led to it. One that the library makes has the
/// location of the user's call into the library.
struct CallSite {
  Location location;
  std::uint64_t path_hash = 0;
};

std::uint64_t mix(std::uint64_t hash, std::uint64_t word);

/// Records what a program asks of the compiler, and what each of its outputs depends on.
class Ledger {
 public:
  Ledger(Host& host, bool run_rivals) : host_(host), run_rivals_(run_rivals) {}

  Host& host() const { return host_; }
  Number estimate(const ir::Estimate& readout, const CallSite& site);
  Array estimate_all(const ir::Estimate& readout, const CallSite& site);
  Array sample(const ir::Sample& draws, const CallSite& site);
  void note(const std::string& text);
  Circuit circuit(const ir::Export& goal, const CallSite& site);
  /// The value with its error bars dropped. The readouts in it steer the rest of the program.
  Value settle(const Value& value);
  void output(const std::string& name, const Value& value);
  /// If rivals are wanted, times `method` and keeps its answer for the next output.
  void rival(std::string name, const std::function<Value()>& method);
  /// Adds to the data that the running rival has read.
  void count_queries(double queries) { queries_ = queries_.value_or(0) + queries; }
  void discard_rivals() { rivals_.clear(); }
  Evaluation finish();

 private:
  std::size_t add_request(ir::Goal goal, const CallSite& site);
  Number settle(const Number& number);
  Quantity quantity(const Array& array, RequestSet& sources) const;

  Host& host_;
  bool run_rivals_;
  std::vector<Rival> rivals_;
  std::optional<double> queries_;
  Evaluation evaluation_;
  RequestSet steering_;
  std::unordered_map<std::uint64_t, std::uint64_t> visits_;
  std::unordered_set<std::string> noted_;
  std::unordered_map<std::string, std::size_t> values_noted_;  ///< By the note without its value.
};

}  // namespace qlathe::frontend::qla
