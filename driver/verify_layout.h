#pragma once

#include "driver/estimate_request.h"
#include "driver/job.h"
#include "driver/verify.h"

namespace qlathe::driver {

/// Lays the job out, and adds the verdict of the schedule's checker to the report. Then replays the
/// merges of each circuit that is small enough.
void verify_layout(const Job& job, const Settings& settings, const EstimateRequest& request,
                   VerifyReport& report);

}  // namespace qlathe::driver
