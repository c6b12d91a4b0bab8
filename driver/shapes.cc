#include "driver/shapes.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "driver/angle_pattern.h"
#include "passes/algebra/simplify.h"
#include "passes/encoding/gates.h"
#include "passes/plan/search.h"

namespace qlathe::driver {
namespace {

/// A table costs about two bits of each angle, which a short program should not pay.
constexpr std::size_t kReadoutsCompiledAlone = 8;
/// Each entry of a table is a variable of the circuit.
constexpr std::size_t kMostTabledGates = std::size_t{1} << 14;
constexpr std::size_t kMostPatternWords = std::size_t{1} << 22;

bool has_table(const ir::EncodingRef& encoding) {
  const auto* list = std::get_if<ir::Gates>(&encoding->form);
  return list &&
         (std::ranges::any_of(list->gates, passes::has_free_angle) || passes::is_z_string(*list));
}

/// `label` keeps lists apart that have tables of their own.
ir::EncodingRef without_table(ir::Encoding encoding, double label) {
  auto& list = std::get<ir::Gates>(encoding.form);
  const bool is_z_string = passes::is_z_string(list);
  for (ir::ControlledGate& gate : list.gates) {
    if (passes::has_free_angle(gate)) gate.angle = label;
    if (is_z_string) gate = {.kind = ir::GateKind::Phase, .angle = -label};
  }
  return ir::share(std::move(encoding));
}

}  // namespace

std::size_t Shapes::PatternHash::operator()(const std::vector<std::uint64_t>& pattern) const {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : pattern) hash = std::rotl(hash, 5) + word;
  return hash;
}

std::optional<std::size_t> Shapes::see(const ir::Estimate& readout) {
  // Under these limits the plan is searched for by compiling, so it belongs to one circuit.
  if (settings_.max_qubits || settings_.options.max_depth) return std::nullopt;
  if (++readouts_ <= kReadoutsCompiledAlone) return std::nullopt;
  const ir::Encoding* skeleton = remembered_skeleton_of(readout);
  if (!skeleton) return std::nullopt;
  const auto [known, fresh] = shapes_.try_emplace(
      {skeleton, readout.within, readout.confidence, readout.real_part_only}, shapes_.size());
  return fresh ? std::nullopt : std::optional(known->second);
}

const ir::Encoding* Shapes::remembered_skeleton_of(const ir::Estimate& readout) {
  std::vector<std::uint64_t> pattern = angle_pattern(readout.operand, intern_);
  if (pattern.empty()) return skeleton_of(readout);
  if (const auto known = skeletons_.find(pattern); known != skeletons_.end()) {
    return known->second ? known->second : skeleton_of(readout);
  }
  pattern_words_ += pattern.size();
  if (pattern_words_ > kMostPatternWords) {
    skeletons_.clear();
    pattern_words_ = pattern.size();
  }
  const ir::Encoding* skeleton = skeleton_of(readout);
  skeletons_[std::move(pattern)] =
      passes::simplified(readout.operand).joined_angles ? nullptr : skeleton;
  return skeleton;
}

const ir::Encoding* Shapes::skeleton_of(const ir::Estimate& readout) {
  const ir::EncodingRef operand = simplified_operand(readout);
  std::unordered_map<const ir::Encoding*, ir::EncodingRef> shape_of;
  double label = 0;
  for (const ir::EncodingRef& part : ir::post_order(operand)) {
    const auto* list = std::get_if<ir::Gates>(&part->form);
    if (list && list->gates.size() > kMostTabledGates) return nullptr;
    std::vector<ir::EncodingRef> below = ir::operands(*part);
    for (ir::EncodingRef& each : below) each = shape_of.at(each.get());
    shape_of[part.get()] = intern_(has_table(part) ? without_table(*part, ++label)
                                   : below.empty() ? part
                                                   : ir::with_operands(*part, below));
  }
  return shape_of.at(operand.get()).get();
}

ir::EncodingRef simplified_operand(const ir::Estimate& readout) {
  ir::Module module;
  module.goal = readout;
  passes::simplify_algebra(module, {});
  return ir::goal_operand(module.goal);
}

std::vector<ir::EncodingRef> tabled_parts(const ir::EncodingRef& operand) {
  std::vector<ir::EncodingRef> parts = ir::post_order(operand);
  std::erase_if(parts, [](const ir::EncodingRef& part) { return !has_table(part); });
  return parts;
}

ir::Module lower_repeat(ir::Module module, const Settings& settings, const PassObserver& observe) {
  passes::simplify_algebra(module, settings.options);
  passes::make_tabled_plan(module, settings.options);
  return lower(std::move(module), settings, observe);
}

}  // namespace qlathe::driver
