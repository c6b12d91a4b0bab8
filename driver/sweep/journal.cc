#include "driver/sweep/journal.h"

#include <fmt/core.h>

#include <sstream>
#include <utility>

#include "support/error.h"
#include "support/files.h"

namespace qlathe::driver::sweep {
namespace {

constexpr std::string_view kJournalHeading = "qlathe sweep journal 1";

}  // namespace

Journal::Journal(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code absent;
  const std::string text = std::filesystem::exists(path_, absent) ? read_file(path_) : "";
  if (!text.empty() && !text.starts_with(kJournalHeading)) {
    throw InputError(fmt::format("'{}' is in the way, and is no sweep's journal", path_.string()),
                     "move it, or give -o another name");
  }
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t gap = line.find(' ');
    if (auto measurement = from_line(std::string_view(line).substr(gap + 1))) {
      earlier_[line.substr(0, gap)] = *std::move(measurement);
    }
  }
  stream_.open(path_, std::ios::app);
  append(text.empty() ? std::string(kJournalHeading) : "");  // Ends a line that a kill cut short.
}

std::optional<Measurement> Journal::find(const std::string& key) {
  const auto found = earlier_.find(key);
  if (found == earlier_.end()) return std::nullopt;
  for (const auto& [file, then] : found->second.files) {
    if (then.empty()) continue;
    const auto [now, fresh] = digests_.try_emplace(file);
    if (fresh) now->second = file_digest(file);
    if (now->second != then) return std::nullopt;
  }
  return found->second;
}

void Journal::record(const std::string& key, const Measurement& measurement) {
  append(key + ' ' + to_line(measurement));
}

void Journal::append(const std::string& line) {
  if (stream_ << line << '\n' << std::flush) return;
  throw InputError(fmt::format("cannot write '{}'", path_.string()),
                   "check that its folder exists and can be written, and for a full disk");
}

void Journal::remove() {
  stream_.close();
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace qlathe::driver::sweep
