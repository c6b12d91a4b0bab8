#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "driver/settings.h"
#include "driver/source.h"
#include "frontend/qla/training_host.h"

namespace qlathe::driver {

/// Stands for a value that is too dear to work out.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// A loop that reported its progress. With a loss, it is a training.
struct Loop {
  std::string name;
  /// The key of the last readout before the first step, if any, and then of the last in each step.
  std::vector<std::optional<std::uint64_t>> ends;
  bool has_loss = false;
};

/// Answers each readout with its classical reference value, or NaN if that is too dear.
class ReferenceHost : public frontend::TrainingHost {
 public:
  explicit ReferenceHost(const passes::Options& options = {}) : options_(options) {}

  frontend::Reading estimate(const ir::Estimate& readout, std::uint64_t key) override;
  std::vector<frontend::Reading> estimate_all(const ir::Estimate& readout,
                                              std::uint64_t key) override;
  std::vector<frontend::Reading> sample(const ir::Sample& draws, std::uint64_t key) override;
  std::optional<numerics::Matrix> matrix(const ir::EncodingRef& encoding) override;
  double forecast(const ir::Estimate& readout) override;
  void progress(const frontend::Progress& progress) override;
  std::optional<frontend::SavedState> restore(const std::string& /*name*/) override { return {}; }
  void save(const std::string& /*name*/, frontend::SavedState /*state*/) override {}

  const std::vector<Loop>& loops() const { return loops_; }

 private:
  passes::Options options_;
  std::optional<std::uint64_t> last_key_;
  std::vector<Loop> loops_;
};

/// Draws indices by the amplitudes `actual`. Each has a reference that is a draw by `ideal`, and
/// differs only with the probability of their total variation distance.
std::vector<frontend::Reading> coupled_draws(std::span<const ir::Complex> actual,
                                             std::span<const ir::Complex> ideal,
                                             std::uint64_t shots, std::uint64_t seed);

frontend::Evaluation evaluate(const Source& program, const Settings& settings,
                              frontend::Host& host);

}  // namespace qlathe::driver
