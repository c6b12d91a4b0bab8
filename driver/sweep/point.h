#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "driver/estimate_request.h"
#include "driver/source.h"
#include "driver/sweep/grid.h"

namespace qlathe::driver::sweep {

/// What a sweep measures at each point. The last three need a layout.
inline constexpr std::array<std::string_view, 9> kFigures{
    "qubits",          "t",       "t_worst",      "t_depth", "clifford", "measurements",
    "physical_qubits", "seconds", "code_distance"};
constexpr std::size_t kCountedFigures = 6;

/// All that the points of a sweep share.
struct Study {
  Source source;
  Settings settings;
  std::optional<EstimateRequest> layout;  ///< Absent if gates are only counted.
  Grid grid;
};

struct Measurement {
  /// As numbers in JSON, since a count may have any size. Empty if the point failed.
  std::map<std::string, std::string, std::less<>> figures;
  std::string failure;
  /// The digest of each file, as it was read. Empty for one that the point only named.
  std::map<std::string, std::string> files;
};

/// Whether an axis of this name sets a flag of `estimate`.
bool needs_layout(std::string_view axis);

/// An error at the point is its failure, and is not thrown.
Measurement measure(const Study& study, std::size_t point);

/// One line, without its end, and back. Nothing comes back from a line that was cut short.
std::string to_line(const Measurement& measurement);
std::optional<Measurement> from_line(std::string_view line);

/// Tells apart texts that were not made to collide.
std::string digest(std::string_view bytes);
/// That of the file's contents; empty if it is no regular file, or cannot be read.
std::string file_digest(const std::filesystem::path& path);

}  // namespace qlathe::driver::sweep
