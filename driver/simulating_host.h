#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/checkpoint.h"
#include "driver/host.h"
#include "driver/repeats.h"
#include "driver/run.h"
#include "driver/simulation_guard.h"
#include "runtime/bottom_up/proofs.h"
#include "runtime/bottom_up/simulation.h"

namespace qlathe::driver {

/// Answers each readout by compiling it and simulating its gates. One that is too large for that
/// gets its reference value, and is listed by skipped().
class SimulatingHost : public ReferenceHost {
 public:
  explicit SimulatingHost(const Settings& settings, const RunOptions& options = {});
  void progress(const frontend::Progress& progress) override;
  std::optional<frontend::SavedState> restore(const std::string& name) override;
  void save(const std::string& name, frontend::SavedState state) override;
  /// Writes the checkpoint's last state, even if the program fails.
  frontend::Evaluation run(const Source& program);
  frontend::Reading estimate(const ir::Estimate& readout, std::uint64_t key) override;
  bool is_done_with_readout() const override { return is_done_with_readout_; }

  std::vector<frontend::Reading> estimate_all(const ir::Estimate& readout,
                                              std::uint64_t key) override;
  std::vector<frontend::Reading> sample(const ir::Sample& draws, std::uint64_t key) override;
  std::vector<ir::Complex> draw(const ir::Module& module, std::uint64_t seed);
  ExportResult export_result(const Circuit& circuit, std::vector<std::string>& notes);
  /// Why the readout with this key was not simulated, to follow a name.
  const std::string* skipped(std::uint64_t key) const;
  std::vector<std::string> notes() const;

 private:
  bool has_promises(const ir::Estimate& readout, std::size_t shape);
  frontend::Reading draw_repeat(const ir::Estimate& readout, std::size_t shape, std::uint64_t seed);
  std::uint64_t seed_for(std::uint64_t key) const;
  /// The amplitudes on the operand, where every other qubit ends as 0.
  std::vector<ir::Complex> accepted_state(const ir::Module& module);
  void note_sampled(const runtime::BottomUp& simulation);
  CircuitCost counted(const ir::Module& module) const;
  std::string skipped_note(const ir::Module& module, const TooLarge& error) const;

  const Settings& settings_;
  PassObserver guard_ = refuse_early(settings_);
  std::function<void(const frontend::Progress&)> show_;
  std::optional<Checkpoint> checkpoint_;
  bool checkpoint_used_ = false;
  Shapes shapes_;
  runtime::bottom_up::Proofs proofs_;
  std::map<std::size_t, RepeatedReadout> repeats_;  ///< By shape.
  std::map<std::size_t, std::string> too_large_;    ///< By shape: why it is not simulated.
  std::map<std::size_t, bool> has_promises_;        ///< By shape.
  bool is_done_with_readout_ = false;
  std::uint64_t drawn_from_law_ = 0;
  std::uint64_t run_in_full_ = 0;
  std::set<std::string> notes_;
  std::map<std::uint64_t, std::string> skipped_;
  std::set<std::string> sampled_;
};

}  // namespace qlathe::driver
