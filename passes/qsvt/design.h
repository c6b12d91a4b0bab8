#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "passes/qsvt/sequence.h"
#include "support/error.h"

namespace qlathe::passes {

/// What a polynomial is chosen from, in the operand's units.
struct OperandBounds {
  double alpha = 1;
  double error = 0;
  double norm = 1;

  /// Bounds the norm of the exact block and of the one that is built.
  double radius() const { return std::min(1.0, (norm + error) / alpha); }

  /// A rough operand may have an alpha below the norm of its exact matrix. Its block is then taken
  /// as that of an encoding with a larger alpha and error, so that the whole spectrum is within it.
  static OperandBounds covering(double alpha, double error, double norm) {
    constexpr double kRounding = 1e-9;
    const double reach = std::min(norm, alpha + error);
    if (reach <= (1 + kRounding) * alpha) return {alpha, error, std::min(norm, alpha)};
    return {reach, error + (reach - alpha), reach};
  }
};

/// A polynomial for a transform, with bounds in the units of the result.
struct Approximation {
  SequencePolynomial polynomial;
  double norm = 0;
  double polynomial_error = 0;
  /// A compiled encoding and its mirror image are an exact encoding of a slightly different matrix,
  /// so the operand's error enters once, through the conditioning, whatever the degree.
  double operand_error = 0;
  /// The tolerance that gives this design, if not the one asked for.
  std::optional<double> tolerance;
};

/// A transform that is one Sequence. A subclass only chooses the polynomial.
template <class Form>
class Transform : public Construction {
 public:
  Transform(const ir::EncodingRef& encoding, const Options& options, bool generalized = false)
      : form_(std::get<Form>(encoding->form)),
        generalized_(generalized),
        sequence_(encoding, std::is_same_v<Form, ir::Inverse>, options) {}

  std::string method() const override { return generalized_ ? "gqsp" : "qsvt"; }
  Knobs knobs() const override { return {"phases", true, true}; }

  Forecast forecast(const Precision& precision) override {
    const Forecast& operand = *precision.operands.front();
    const auto bounds =
        OperandBounds::covering(operand.choice.alpha, operand.choice.error, operand.norm);
    const std::optional<Approximation> chosen =
        std::isfinite(bounds.error) ? approximation(bounds, precision.polynomial_error)
                                    : std::nullopt;
    if (!chosen) return {{.error = HUGE_VAL, .signal_qubits = operand.choice.signal_qubits + 1}, 1};
    Forecast result = sequence_.forecast(chosen->polynomial, operand, precision.bits);
    result.norm = chosen->norm;
    result.choice.error = chosen->operand_error + precision.angle_weight * result.choice.error +
                          precision.polynomial_weight * chosen->polynomial_error;
    result.choice.parameters = {chosen->tolerance.value_or(precision.polynomial_error),
                                bounds.norm};
    return result;
  }

  void write(ir::Builder& b, const ir::Choice& choice) override {
    const ir::Choice& operand = plan_of(b.module()).of(form_.operand);
    const auto bounds = OperandBounds::covering(
        operand.alpha, operand.error, choice.parameters.empty() ? 0 : choice.parameters.back());
    const std::optional<Approximation> chosen =
        choice.parameters.size() == 2 ? approximation(bounds, choice.parameters.front())
                                      : std::nullopt;
    if (!chosen || chosen->polynomial.degree != choice.degree) {
      throw InputError("the plan of '" + choice.name + "' does not give a polynomial of its degree",
                       "remove the plan, and run the pass 'plan' again");
    }
    sequence_.write(b, chosen->polynomial, choice.angle_bits, description(bounds));
  }

 protected:
  /// The tolerance is relative to the norm of the result. Nothing if the operand's error is too
  /// large for any polynomial.
  virtual std::optional<Approximation> design(const OperandBounds& operand, double tolerance) = 0;
  /// Names the transform, and what sets its degree.
  virtual std::string description(const OperandBounds& /*operand*/) const {
    return "this transform";
  }

  const Form& form() const { return form_; }
  bool generalized() const { return generalized_; }

 private:
  std::optional<Approximation> approximation(const OperandBounds& operand, double tolerance) {
    std::optional<Approximation> chosen = design(operand, tolerance);
    if (!chosen || !generalized_) return chosen;
    SequencePolynomial& polynomial = chosen->polynomial;
    polynomial.generalized = true;
    const auto fits = [&](const numerics::Part& part) { return part.odd == polynomial.degree % 2; };
    const bool serves =
        polynomial.degree <= kMaxGeneralizedDegree && std::ranges::all_of(polynomial.parts, fits);
    return serves ? chosen : std::nullopt;
  }

  Form form_;
  bool generalized_;
  Sequence sequence_;
};

}  // namespace qlathe::passes
