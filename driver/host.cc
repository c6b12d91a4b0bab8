#include "driver/host.h"

#include <algorithm>
#include <limits>
#include <random>

#include "driver/count.h"
#include "ir/encoding.h"
#include "numerics/linear_algebra.h"
#include "passes/plan/search.h"
#include "passes/registry.h"
#include "runtime/reference/readouts.h"
#include "runtime/reference/reference.h"

namespace qlathe::driver {

frontend::Reading ReferenceHost::estimate(const ir::Estimate& readout, std::uint64_t key) {
  last_key_ = key;
  const ir::Complex value = runtime::reference_value(readout).value_or(kUnknown);
  return {value, value};
}

std::vector<frontend::Reading> ReferenceHost::estimate_all(const ir::Estimate& readout,
                                                           std::uint64_t key) {
  last_key_ = key;
  std::vector<ir::Complex> values = runtime::reference_values(readout);
  values.resize(readout.operand->rows * readout.operand->cols, kUnknown);
  std::vector<frontend::Reading> readings;
  readings.reserve(values.size());
  for (const ir::Complex value : values) readings.push_back({value, value});
  return readings;
}

std::vector<frontend::Reading> ReferenceHost::sample(const ir::Sample& draws, std::uint64_t key) {
  last_key_ = key;
  const std::optional<numerics::Matrix> ideal = runtime::reference_matrix(draws.operand);
  if (ideal) return coupled_draws(ideal->entries, ideal->entries, draws.shots, key);
  return std::vector(draws.shots, frontend::Reading{kUnknown, kUnknown});
}

std::optional<numerics::Matrix> ReferenceHost::matrix(const ir::EncodingRef& encoding) {
  return runtime::reference_matrix(encoding);
}

double ReferenceHost::forecast(const ir::Estimate& readout) {
  ir::Module module;
  module.goal = readout;
  try {
    if (readout.operand->rows > 1 || readout.operand->cols > 1) {
      module.name = "readout";
      return count({.circuits = {{module}}}, {.options = options_}, false)
          .total()
          .cost.gates.t_worst.get_d();
    }
    passes::find_pass("algebra").run(module, options_);
    return passes::forecast_t_count(module, options_);
  } catch (const InputError&) {
    return std::numeric_limits<double>::infinity();
  }
}

void ReferenceHost::progress(const frontend::Progress& progress) {
  const auto latest = std::ranges::find(loops_.rbegin(), loops_.rend(), progress.name, &Loop::name);
  Loop& loop = progress.done == 0 || latest == loops_.rend()
                   ? loops_.emplace_back(Loop{progress.name})
                   : *latest;
  loop.ends.push_back(last_key_);
  loop.has_loss |= progress.loss.has_value();
}

std::vector<frontend::Reading> coupled_draws(std::span<const ir::Complex> actual,
                                             std::span<const ir::Complex> ideal,
                                             std::uint64_t shots, std::uint64_t seed) {
  const auto law = [](std::span<const ir::Complex> amplitudes) {
    const double norm = numerics::euclidean_norm(amplitudes);
    std::vector<double> probabilities;
    for (const ir::Complex amplitude : amplitudes)
      probabilities.push_back(std::norm(amplitude / norm));
    return probabilities;
  };
  const std::vector<double> drawn = law(actual);
  std::vector<double> wanted = law(ideal);
  wanted.resize(drawn.size());
  std::vector<double> shortfall(drawn.size());
  for (std::size_t i = 0; i < drawn.size(); ++i) shortfall[i] = std::max(0.0, wanted[i] - drawn[i]);

  std::mt19937_64 random(seed);
  std::discrete_distribution<std::size_t> draw(drawn.begin(), drawn.end());
  std::vector<frontend::Reading> readings(shots);
  for (frontend::Reading& reading : readings) {
    const std::size_t index = draw(random);
    reading.value = reading.reference = static_cast<double>(index);
    if (std::generate_canonical<double, 53>(random) * drawn[index] <= wanted[index]) continue;
    reading.reference = static_cast<double>(
        std::discrete_distribution<std::size_t>(shortfall.begin(), shortfall.end())(random));
  }
  return readings;
}

frontend::Evaluation evaluate(const Source& program, const Settings& settings,
                              frontend::Host& host) {
  return frontend::evaluate_program(
      program.text, program.path,
      {settings.parameters, settings.only_output, settings.classical, settings.data}, host);
}

}  // namespace qlathe::driver
