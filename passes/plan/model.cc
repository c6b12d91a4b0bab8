#include "passes/plan/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "ir/forms/uniform.h"
#include "passes/encoding/gates.h"
#include "support/error.h"

namespace qlathe::passes {
namespace {

constexpr int kFinestLevel = 52 * kLevelsPerBit;
/// In a larger graph all encodings of a kind share their knobs, so that the search stays short.
constexpr std::size_t kMaxNodesWithOwnKnobs = 24;

unsigned whole_bits(int level) { return (level + kLevelsPerBit - 1) / kLevelsPerBit; }

std::optional<std::size_t> named_method(const ir::Encoding& encoding,
                                        const Constructions& offered) {
  const std::string wanted = std::visit(
      [](const auto& form) -> std::string {
        if constexpr (requires { form.method; }) return form.method;
        return {};
      },
      encoding.form);
  if (wanted.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const std::unique_ptr<Construction>& construction : offered) {
    if (construction->method() == wanted) return names.size();
    names.push_back(construction->method());
  }
  throw InputError(fmt::format("the method '{}' cannot build this {} x {} encoding", wanted,
                               encoding.rows, encoding.cols),
                   fmt::format("leave the method out, or name one of {}", fmt::join(names, ", ")));
}

}  // namespace

Model::Model(const ir::EncodingRef& root, bool controlled, const Options& options, bool tabled) {
  const std::unordered_set<const ir::Encoding*> plain = never_controlled(root);
  const std::vector<ir::EncodingRef> order = ir::post_order(root);
  forecasts_.resize(order.size());
  std::unordered_map<const ir::Encoding*, std::size_t> positions;
  std::unordered_map<std::string_view, unsigned> seen;
  for (const ir::EncodingRef& encoding : order) {
    positions[encoding.get()] = nodes_.size();
    const std::string_view kind =
        ir::is_uniform_state(*encoding) ? "uniform" : ir::kFormNames[encoding->form.index()];
    Node& node = nodes_.emplace_back(Node{fmt::format("{}_{}", kind, seen[kind]++)});
    for (const ir::EncodingRef& operand : ir::operands(*encoding)) {
      node.operands.push_back(positions.at(operand.get()));
    }
    node.constructions = constructions_for(encoding, options);
    if (controlled || !plain.contains(encoding.get())) {
      std::erase_if(node.constructions,
                    [](const auto& c) { return c->method() == kUncontrolledMethod; });
    }
    const auto is_tabled = [](const auto& c) { return c->method() == kTabledMethod; };
    if (std::ranges::any_of(node.constructions, is_tabled)) {
      std::erase_if(node.constructions, [&](const auto& c) { return is_tabled(c) != tabled; });
    }
    node.forced = named_method(*encoding, node.constructions);
    add_knobs(node, shares_knobs() ? fmt::format("every {}", kind) : node.name);
  }
}

bool Model::shares_knobs() const { return forecasts_.size() > kMaxNodesWithOwnKnobs; }

void Model::add_knobs(Node& node, const std::string& owner) {
  for (const std::unique_ptr<Construction>& construction : node.constructions) {
    const Knobs knobs = construction->knobs();
    if (knobs.rounded && !node.angle_knob) {
      node.angle_knob = knob_for({fmt::format("{}: rounded {}", owner, knobs.rounded),
                                  ir::kCoarsePhaseBits * kLevelsPerBit, kFinestLevel});
    }
    if (knobs.polynomial) node.degree_knob = knob_for({owner + ": polynomial", 1, kFinestLevel});
  }
}

std::size_t Model::knob_for(const Knob& knob) {
  const auto known = std::ranges::find(knobs_, knob.source, &Knob::source);
  if (known != knobs_.end()) return known - knobs_.begin();
  knobs_.push_back(knob);
  return knobs_.size() - 1;
}

int Model::step(const Design& design, std::size_t knob) const {
  int step = 0;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    const Knobs knobs = node.constructions[design.methods[i]]->knobs();
    if (node.degree_knob == knob && knobs.polynomial) return 1;
    if (node.angle_knob != knob || !knobs.rounded) continue;
    if (knobs.graded) return 1;
    step = kLevelsPerBit;
  }
  return step;
}

Forecast Model::forecast_node(const Design& design, std::size_t position, std::size_t method,
                              std::optional<std::size_t> muted) {
  const Node& node = nodes_[position];
  Construction& construction = *node.constructions[method];
  Precision inputs;
  for (const std::size_t operand : node.operands) inputs.operands.push_back(&forecasts_[operand]);
  if (construction.knobs().rounded) {
    const int level = design.levels[*node.angle_knob];
    inputs.bits = whole_bits(level);
    inputs.graded_bits = construction.knobs().graded ? 1.0 * level / kLevelsPerBit : inputs.bits;
    inputs.angle_weight = node.angle_knob == muted ? 0 : 1;
  }
  if (construction.knobs().polynomial) {
    inputs.polynomial_error = std::exp2(-1.0 * design.levels[*node.degree_knob] / kLevelsPerBit);
    inputs.polynomial_weight = node.degree_knob == muted ? 0 : 1;
  }
  Forecast result = construction.forecast(inputs);
  if (!std::isfinite(result.choice.alpha)) {
    throw InputError("the size of this encoding overflows a double", "rescale the data");
  }
  if (std::isnan(result.choice.error)) {
    result.choice.error = std::numeric_limits<double>::infinity();
  }
  result.choice.method = construction.method();
  result.choice.angle_bits = inputs.bits;
  return result;
}

const std::vector<Forecast>& Model::forecast(const Design& design,
                                             std::optional<std::size_t> muted) {
  std::vector<std::size_t> inputs;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    inputs.assign(1, design.methods[i]);
    for (const std::optional<std::size_t> knob : {node.angle_knob, node.degree_knob}) {
      if (knob) inputs.push_back(2 * design.levels[*knob] + (knob == muted ? 1 : 0));
    }
    for (const std::size_t operand : node.operands) inputs.push_back(nodes_[operand].version);
    if (inputs == node.inputs) continue;
    forecasts_[i] = forecast_node(design, i, design.methods[i], muted);
    node.inputs = inputs;
    ++node.version;
  }
  return forecasts_;
}

unsigned Model::gradient_bits(const Design& design) const {
  unsigned bits = ir::kCoarsePhaseBits;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!nodes_[i].constructions[design.methods[i]]->knobs().uses_gradient) continue;
    bits = std::max(bits, whole_bits(design.levels[*nodes_[i].angle_knob]));
  }
  return bits;
}

}  // namespace qlathe::passes
