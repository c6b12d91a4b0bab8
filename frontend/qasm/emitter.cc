#include "frontend/qasm/emitter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "frontend/qasm/limits.h"
#include "ir/verifier.h"
#include "support/bits.h"
#include "support/interrupt.h"

namespace qlathe::frontend::qasm {
namespace {

using ir::ExprKind;
using ir::OpCode;

constexpr double kWholeTurn = 2 * std::numbers::pi;
/// Scratch is numbered from here until the number of other qubits is known.
constexpr std::uint32_t kFirstScratch = ir::kMaxQubits;
/// A larger operand is saved in a variable, which keeps each expression within the IR's limits.
constexpr unsigned kMostOperandTerms = 120;
/// Leaves room for the blocks that passes add.
constexpr unsigned kMostBlocks = ir::kMaxBlockDepth - 4;

/// Appends underscores until no register has the name.
std::string free_register_name(const ir::Function& function, std::string name) {
  while (std::ranges::count(function.registers, name, &ir::Register::name) > 0) name += '_';
  return name;
}

}  // namespace

void Budget::review() {
  constexpr std::int64_t kStepsBetweenReviews = 4096;
  allow_interrupt();
  next_review_ = std::max<std::int64_t>(left_ - kStepsBetweenReviews, 0);
  if (left_ >= 0) return;
  throw Fault(
      fmt::format("working the program out takes more than the limit of {} steps", kMaxSteps),
      "look for an endless loop; a `for` loop that does not use its counter is not unrolled");
}

std::optional<unsigned> eighth_turns(double angle) {
  const double eighths = angle / (std::numbers::pi / 4);
  const double nearest = std::rint(eighths);
  const double slack = 4 * std::numeric_limits<double>::epsilon() * std::abs(nearest);
  if (std::abs(eighths - nearest) > std::min(slack, 1e-12) || std::abs(nearest) > 4096) {
    return std::nullopt;
  }
  return static_cast<int>(nearest) & 7;
}

Emitter::Emitter(Budget& budget, bool ancillas)
    : budget_(budget), ancillas_(ancillas), builder_(draft_, draft_.add(ir::Function{"draft"})) {}

ir::Function Emitter::finish(std::string name) {
  builder_.phase(std::nullopt, global_phase_);
  if (scratch_peak_ > 0) place_scratch();
  builder_.finish();
  function().name = std::move(name);
  return std::move(function());
}

void Emitter::place_scratch() {
  const auto placed = [&](std::uint32_t qubit) {
    return qubit < kFirstScratch ? qubit : qubit - kFirstScratch + qubit_count_;
  };
  for (ir::Op& op : builder_.body().ops) {
    for (unsigned i = 0; i < info(op.code).qubits; ++i) op.fields[i] = placed(op.fields[i]);
  }
  for (ir::Qubit& qubit : builder_.body().call_qubits) qubit = ir::Qubit{placed(index(qubit))};
  function().registers.push_back(
      {free_register_name(function(), "work"), ir::Role::Scratch, scratch_peak_});
}

ir::Qubits Emitter::add_register(std::string name, std::uint32_t size) {
  ir::Qubits qubits(size);
  std::ranges::generate(qubits, [next = qubit_count_]() mutable { return ir::Qubit{next++}; });
  function().registers.push_back({std::move(name), ir::Role::Operand, 0});
  resize_last_register(size);
  return qubits;
}

void Emitter::resize_last_register(std::uint32_t size) {
  qubit_count_ += size - std::exchange(function().registers.back().size, size);
  if (qubit_count_ <= kMaxRegisterSize) return;
  throw Fault(fmt::format("this makes more than the limit of {} qubits", kMaxRegisterSize),
              "use fewer qubits");
}

void Emitter::with_scratch(std::size_t count, const std::function<void(ir::QubitSpan)>& use) {
  ir::Qubits lent(count);
  const Temporarily restore(scratch_used_, scratch_used_);
  std::ranges::generate(lent, [&] { return ir::Qubit{kFirstScratch + scratch_used_++}; });
  scratch_peak_ = std::max(scratch_peak_, scratch_used_);
  use(lent);
}

ir::ExprId Emitter::id_of(Scalar value, ir::Type type) {
  if (value.known() && type == ir::Type::Real) return builder_.real(value.constant.real);
  const ir::ExprId id = value.known() ? builder_.word(value.constant.word) : *value.expression;
  return type == ir::Type::Bit && type_of(id) != type ? builder_.bit_at(id, 0) : id;
}

ir::Type Emitter::type_of(ir::ExprId id) {
  return function().type_of(builder_.body().expression(id));
}

Scalar Emitter::noted(ir::ExprId id, Extent extent) {
  budget_.spend(1);
  extents_.resize(index(id) + 1);
  extents_.back() = extent;
  return {{}, id};
}

unsigned Emitter::bits_of(Scalar word) const {
  return word.known() ? static_cast<unsigned>(std::bit_width(word.constant.word))
                      : extents_[index(*word.expression)].bits;
}

unsigned Emitter::result_bits(ExprKind kind, Scalar left, Scalar right) const {
  if (info(kind).result == ir::Type::Bit) return 1;
  const unsigned first = bits_of(left);
  const unsigned second = bits_of(right);
  const unsigned shift = right.known() ? std::min<std::uint64_t>(right.constant.word, 64) : 64;
  switch (kind) {
    case ExprKind::And: return std::min(first, second);
    case ExprKind::Or:
    case ExprKind::Xor: return std::max(first, second);
    case ExprKind::Plus: return std::min(64U, std::max(first, second) + 1);
    case ExprKind::Times: return std::min(64U, first + second);
    case ExprKind::ShiftLeft: return std::min(64U, first + shift);
    case ExprKind::ShiftRight:
    case ExprKind::Quotient:
    case ExprKind::Remainder: return first;
    default: return 64;
  }
}

/// The result, if one constant operand settles it.
std::optional<Scalar> Emitter::simplified(ExprKind kind, Scalar left, Scalar right) const {
  const bool commutes = kind == ExprKind::And || kind == ExprKind::Or || kind == ExprKind::Xor ||
                        kind == ExprKind::Plus || kind == ExprKind::Equal;
  if (commutes && left.known()) std::swap(left, right);
  if (!right.known() || info(kind).arity < 2) return std::nullopt;
  const std::uint64_t word = right.constant.word;
  const std::uint64_t possible = low_mask(bits_of(left));
  switch (kind) {
    case ExprKind::And:
      if ((word & possible) == 0) return Scalar::word(0);
      return (word & possible) == possible ? std::optional(left) : std::nullopt;
    case ExprKind::Equal:
      if (word > possible) return Scalar::word(0);
      return word == 1 && possible == 1 ? std::optional(left) : std::nullopt;
    case ExprKind::Or:
    case ExprKind::Xor:
    case ExprKind::Plus:
    case ExprKind::ShiftLeft:
    case ExprKind::ShiftRight: return word == 0 ? std::optional(left) : std::nullopt;
    case ExprKind::Multiply:
      if (right.constant.real == 0) return Scalar::real(0);
      return right.constant.real == 1 ? std::optional(left) : std::nullopt;
    default: return std::nullopt;
  }
}

Scalar Emitter::compute(ExprKind kind, Scalar left, Scalar right) {
  if (left.known() && right.known()) {
    const ir::Value result = ir::operate(kind, left.constant, right.constant);
    if (std::isfinite(result.real)) return {result};
    throw Fault("the result is not a finite number",
                "look for a division by 0, an overflow, or a root or logarithm of a negative");
  }
  if (const std::optional<Scalar> simple = simplified(kind, left, right)) return *simple;
  unsigned terms = 1;
  for (Scalar* operand : {&left, &right}) {
    if (!operand->known() && extents_[index(*operand->expression)].terms > kMostOperandTerms) {
      *operand = keep(*operand);
    }
    terms += operand->known() ? 1 : extents_[index(*operand->expression)].terms;
  }
  const ir::Type type = info(kind).operand;
  const ir::ExprId first = id_of(left, type);
  const ir::ExprId second = info(kind).arity == 2 ? id_of(right, type) : ir::ExprId{};
  return noted(builder_.compute(kind, first, second),
               {static_cast<std::uint16_t>(terms),
                static_cast<std::uint8_t>(result_bits(kind, left, right))});
}

Scalar Emitter::bit_at(Scalar word, unsigned position) {
  if (position >= bits_of(word)) return Scalar::word(0);
  if (word.known()) return Scalar::word(bit_of(word.constant.word, position));
  if (bits_of(word) == 1) return word;
  const std::uint16_t terms = extents_[index(*word.expression)].terms + 1;
  return noted(builder_.bit_at(*word.expression, position), {terms, 1});
}

ir::Variable Emitter::variable(std::string name, ir::Type type) {
  budget_.spend(4);
  return builder_.variable(std::move(name), type);
}

Scalar Emitter::read(ir::Variable variable, unsigned bits) {
  const ir::ExprId id = builder_.read(variable);
  return noted(id, {1, static_cast<std::uint8_t>(type_of(id) == ir::Type::Bit ? 1 : bits)});
}

void Emitter::assign(ir::Variable variable, Scalar value) {
  budget_.spend(1);
  builder_.assign(variable, id_of(value, function().variables[index(variable)].type));
}

Scalar Emitter::keep(Scalar value) {
  if (value.known()) return value;
  const ir::Variable saved = variable("saved", type_of(*value.expression));
  assign(saved, value);
  return read(saved, bits_of(value));
}

bool Emitter::reads(Scalar value, const std::function<bool(ir::Variable)>& wanted) const {
  if (value.known()) return false;
  const ir::Expr& expr = builder_.body().expression(*value.expression);
  if (expr.kind == ExprKind::Variable) return wanted(expr.variable());
  return std::ranges::any_of(std::span(expr.operands).first(info(expr.kind).arity),
                             [&](ir::ExprId operand) { return reads({{}, operand}, wanted); });
}

std::optional<Emitter::Linear> Emitter::as_linear(ir::ExprId id) const {
  const ir::Body& body = builder_.body();
  const ir::Expr& expr = body.expression(id);
  if (expr.kind == ExprKind::ToReal || expr.kind == ExprKind::SignedToReal) {
    const Scalar word{{}, expr.operands[0]};
    if (bits_of(word) > ir::kRunTimeAngleBits) return std::nullopt;
    return Linear{.word = word};
  }
  if (expr.kind < ExprKind::Add || expr.kind > ExprKind::Divide) return std::nullopt;
  const bool constant_first = body.expression(expr.operands[0]).kind == ExprKind::Real;
  const ir::Expr& constant = body.expression(expr.operands[constant_first ? 0 : 1]);
  if (constant.kind != ExprKind::Real || (constant_first && expr.kind == ExprKind::Divide)) {
    return std::nullopt;
  }
  const std::optional<Linear> inner = as_linear(expr.operands[constant_first ? 1 : 0]);
  if (!inner) return std::nullopt;
  const auto [offset, step, word] = *inner;
  const double value = constant.constant.real;
  switch (expr.kind) {
    case ExprKind::Add: return Linear{offset + value, step, word};
    case ExprKind::Multiply: return Linear{offset * value, step * value, word};
    case ExprKind::Divide: return Linear{offset / value, step / value, word};
    default:
      return constant_first ? Linear{value - offset, -step, word}
                            : Linear{offset - value, step, word};
  }
}

void Emitter::phase(ir::Qubit qubit, Scalar angle) {
  if (angle.known()) return constant_phase(qubit, angle.constant.real);
  const std::optional<Linear> linear = as_linear(*angle.expression);
  if (!linear) {
    budget_.spend(6 * ir::kRunTimeAngleBits);
    return builder_.run_time_phase(qubit, *angle.expression);
  }
  constant_phase(qubit, linear->offset);
  for (unsigned bit = 0; bit < bits_of(linear->word); ++bit) {
    when(bit_at(linear->word, bit),
         [&] { constant_phase(qubit, std::ldexp(linear->step, static_cast<int>(bit))); });
  }
}

void Emitter::constant_phase(ir::Qubit qubit, double angle) {
  const std::optional<unsigned> eighths = eighth_turns(angle);
  if (!eighths) {
    budget_.spend(1);
    return builder_.phase(qubit, angle);
  }
  if (*eighths == 7) return gate(OpCode::Tdg, qubit);
  constexpr std::array kQuarterTurns{OpCode::S, OpCode::Z, OpCode::Sdg};
  if (*eighths >= 2) gate(kQuarterTurns[*eighths / 2 - 1], qubit);
  if (*eighths % 2 == 1) gate(OpCode::T, qubit);
}

void Emitter::global_phase(Scalar angle) {
  if (!angle.known()) return;
  double added = angle.constant.real;
  // A double's 2 pi is too rough to take many turns off.
  if (std::abs(added) > 4 * kWholeTurn) added = std::atan2(std::sin(added), std::cos(added));
  global_phase_ += added;
  while (std::abs(global_phase_) > kWholeTurn / 2) {
    global_phase_ -= std::copysign(kWholeTurn, global_phase_);
  }
}

void Emitter::measure(ir::Qubit qubit, ir::Variable outcome) {
  budget_.spend(1);
  builder_.measure(qubit, outcome);
}

void Emitter::call(const ir::Module& module, ir::FunctionId callee, ir::QubitSpan qubits,
                   std::span<const Scalar> arguments, std::optional<ir::Variable> result) {
  budget_.spend(1 + qubits.size() / 4);
  ir::Body& body = builder_.body();
  ir::Call call{callee,
                static_cast<std::uint32_t>(body.call_qubits.size()),
                static_cast<std::uint32_t>(qubits.size()),
                {},
                result};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    call.arguments.push_back(id_of(arguments[i], module[callee].variables[i].type));
  }
  body.call_qubits.insert(body.call_qubits.end(), qubits.begin(), qubits.end());
  builder_.append({OpCode::Call, false, {0, 0, static_cast<std::uint32_t>(body.calls.size())}});
  body.calls.push_back(std::move(call));
}

void Emitter::inside(const Block& block) {
  const Temporarily deeper(blocks_, blocks_ + 1);
  if (blocks_ > kMostBlocks) {
    throw Fault(fmt::format("conditions and loops nest more than {} deep", kMostBlocks),
                "use `switch` for a long chain of `else if`, or move the inner part into a `def`");
  }
  budget_.spend(2);
  const Temporarily own_phase(global_phase_, 0.0);
  block();
  builder_.phase(std::nullopt, global_phase_);
}

void Emitter::when(Scalar condition, const Block& block) {
  if (!condition.known()) return builder_.when(*condition.expression, [&] { inside(block); });
  if (condition.constant.word != 0) block();
}

void Emitter::repeat(std::uint64_t count, const Block& block) {
  if (count == 1) return block();
  const Temporarily looping(loops_, loops_ + 1);
  builder_.repeat(count, [&] { inside(block); });
}

void Emitter::loop_while(Scalar condition, const Block& block) {
  const Temporarily looping(loops_, loops_ + 1);
  builder_.loop_while(id_of(condition, ir::Type::Word), [&] { inside(block); });
}

void Emitter::rewind(const Mark& mark) {
  builder_.body().ops.resize(mark.ops);
  global_phase_ = mark.global_phase;
}

}  // namespace qlathe::frontend::qasm
