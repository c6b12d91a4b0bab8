#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/qasm/fault.h"
#include "ir/builder.h"

namespace qlathe::frontend::qasm {

/// A word or a real: a constant, or an expression of the function that is being written.
struct Scalar {
  ir::Value constant;
  std::optional<ir::ExprId> expression;

  static Scalar word(std::uint64_t value) { return {{.word = value}}; }
  static Scalar real(double value) { return {{.real = value}}; }
  bool known() const { return !expression; }
  bool operator==(const Scalar&) const = default;
};

/// The work that a program may still cause, so that no small file takes long.
class Budget {
 public:
  void grant(std::uint64_t steps) {
    left_ += static_cast<std::int64_t>(steps);
    review();
  }
  void spend(std::uint64_t steps) {
    left_ -= static_cast<std::int64_t>(steps);
    if (left_ < next_review_) review();
  }

 private:
  /// Throws if nothing is left, or if the job is interrupted.
  void review();

  std::int64_t left_ = 0;
  std::int64_t next_review_ = 0;
};

/// Writes one function, folding what is constant. The function belongs to no module until it is
/// finished, and may gain registers until then.
class Emitter {
 public:
  using Block = ir::Builder::Block;
  /// A point that the body can be cut back to.
  struct Mark {
    std::size_t ops = 0;
    double global_phase = 0;
  };

  Emitter(Budget& budget, bool ancillas);
  ir::Function finish(std::string name);

  ir::Qubits add_register(std::string name, std::uint32_t size);
  void resize_last_register(std::uint32_t size);
  std::uint32_t qubit_count() const { return qubit_count_; }
  ir::Function& function() { return builder_.function(); }
  bool has_ancillas() const { return ancillas_; }
  /// Lends `use` qubits that are 0, and that it must leave so.
  void with_scratch(std::size_t count, const std::function<void(ir::QubitSpan)>& use);

  Scalar compute(ir::ExprKind kind, Scalar left, Scalar right = {});
  Scalar bit_at(Scalar word, unsigned position);
  Scalar is_zero(Scalar word) { return compute(ir::ExprKind::Equal, word, Scalar::word(0)); }
  /// How many low bits of the word can be set.
  unsigned bits_of(Scalar word) const;
  ir::Variable variable(std::string name, ir::Type type);
  /// `bits` is a promise for bits_of.
  Scalar read(ir::Variable variable, unsigned bits = 64);
  void assign(ir::Variable variable, Scalar value);
  /// The present value, whatever is assigned later.
  Scalar keep(Scalar value);
  /// Whether the value reads a variable that `wanted` accepts.
  bool reads(Scalar value, const std::function<bool(ir::Variable)>& wanted) const;

  void gate(ir::OpCode code, ir::Qubit first, ir::Qubit second = {}, ir::Qubit third = {}) {
    budget_.spend(1);
    builder_.gate(code, first, second, third);
  }
  /// diag(1, e^(i angle)), as fixed gates where the angle is a multiple of pi/4.
  void phase(ir::Qubit qubit, Scalar angle);
  /// One that is known only at run time cannot be observed, and is dropped.
  void global_phase(Scalar angle);
  void measure(ir::Qubit qubit, ir::Variable outcome);
  void call(const ir::Module& module, ir::FunctionId callee, ir::QubitSpan qubits,
            std::span<const Scalar> arguments = {}, std::optional<ir::Variable> result = {});

  void when(Scalar condition, const Block& block);
  void repeat(std::uint64_t count, const Block& block);
  void loop_while(Scalar condition, const Block& block);
  bool in_loop() const { return loops_ > 0; }

  Mark mark() const { return {builder_.body().ops.size(), global_phase_}; }
  void rewind(const Mark& mark);
  bool is_empty() const { return builder_.body().ops.empty() && global_phase_ == 0; }

 private:
  struct Extent {
    std::uint16_t terms = 1;
    std::uint8_t bits = 64;
  };
  /// offset + step * word.
  struct Linear {
    double offset = 0;
    double step = 1;
    Scalar word;
  };

  ir::ExprId id_of(Scalar value, ir::Type type);
  ir::Type type_of(ir::ExprId id);
  Scalar noted(ir::ExprId id, Extent extent);
  std::optional<Scalar> simplified(ir::ExprKind kind, Scalar left, Scalar right) const;
  unsigned result_bits(ir::ExprKind kind, Scalar left, Scalar right) const;
  std::optional<Linear> as_linear(ir::ExprId id) const;
  void constant_phase(ir::Qubit qubit, double angle);
  void inside(const Block& block);
  void place_scratch();

  Budget& budget_;
  bool ancillas_;
  ir::Module draft_;
  ir::Builder builder_;
  std::vector<Extent> extents_;
  std::uint32_t qubit_count_ = 0;
  std::uint32_t scratch_used_ = 0;
  std::uint32_t scratch_peak_ = 0;
  double global_phase_ = 0;  ///< Of the open block so far.
  unsigned blocks_ = 0;
  unsigned loops_ = 0;
};

/// k, from 0 to 7, if the angle is k pi/4 but for whole turns and rounding.
std::optional<unsigned> eighth_turns(double angle);

}  // namespace qlathe::frontend::qasm
