#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "driver/count.h"
#include "driver/run.h"
#include "driver/verify.h"

namespace qlathe::driver {

using Json = nlohmann::ordered_json;

/// An integer of any size. Only dump() writes it as one.
Json to_json(const ir::BigCount& count);
/// dump() writes an infinity as 1e999, which readers round to one. Null stands for "not known".
Json real_json(double value);
Json to_json(const CircuitCost& circuit);
Json to_json(const CountReport& report);
Json to_json(const RunReport& report);
Json to_json(const VerifyReport& report);

/// Indented text, ending in a newline.
std::string dump(const Json& json);

}  // namespace qlathe::driver
