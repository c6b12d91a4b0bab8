#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "driver/estimate_request.h"
#include "driver/source.h"
#include "frontend/qla/training_host.h"

namespace qlathe::driver {

constexpr double kReportSeconds = 120;

struct ReportRequest {
  std::filesystem::path page;
  bool simulate = true;
  bool lay_out = true;
  EstimateRequest estimate;
  std::function<void(const frontend::Progress&)> progress;
  double run_seconds = kReportSeconds;  ///< After these the simulation is given up.
};

/// Counts, runs and lays out the source, and writes one page of HTML about it. A part that is out
/// of reach is left out, and both the page and the returned notes say why.
std::vector<std::string> write_report(const Source& source, const Settings& settings,
                                      const ReportRequest& request);

}  // namespace qlathe::driver
