#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/surface_code/formulas.h"
#include "backends/surface_code/layout.h"
#include "driver/estimate_request.h"
#include "driver/job.h"

namespace qlathe::driver {

struct EstimateReport {
  std::string model;
  backends::surface_code::Hardware hardware;
  backends::surface_code::LogicalCounts counts;
  backends::surface_code::Machine machine;
  std::vector<backends::surface_code::Machine> frontier;
  std::optional<backends::surface_code::Layout> layout;  ///< Of the routed model; it was checked.
  std::vector<ir::Module> modules;                       ///< The circuits that were priced.
  std::vector<std::string> notes;
};

/// One machine that runs all of the job's circuits in turn, within one failure budget. Writes the
/// schedule and the picture if they are asked for.
EstimateReport estimate(const Job& job, const Settings& settings, const EstimateRequest& request);

/// Throws the InputError that estimate() would for a fault in the request itself.
void check_request(const EstimateRequest& request);

/// The settings with which estimate() would compile the job.
Settings settings_for_hardware(const Job& job, const Settings& settings,
                               const EstimateRequest& request);

/// Prices EstimateRequest::counts by a formula, the QDK's unless another is named.
EstimateReport estimate_counts(const EstimateRequest& request);

}  // namespace qlathe::driver
