#include "driver/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/qasm/writer.h"
#include "backends/qir/writer.h"
#include "driver/outputs.h"
#include "ir/text/print.h"
#include "support/parallel.h"

namespace qlathe::driver {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view name;
  std::string_view extension;
  void (*write)(const ir::Module&, const Settings&, std::ostream&);
};

std::uint64_t qasm_limit(const Settings& settings) {
  return settings.max_flat_operations.value_or(backends::kMaxFlatOperations);
}

template <bool Bitcode>
void write_qir(const ir::Module& module, const Settings& settings, std::ostream& stream) {
  backends::QirOptions options{Bitcode, settings.flat};
  options.max_flat_operations = settings.max_flat_operations.value_or(options.max_flat_operations);
  backends::write_qir(module, options, stream);
}

/// The first is the default. Of several with one name, the extension picks.
constexpr std::array kFormats{
    Format{"qasm3", ".qasm",
           [](const ir::Module& module, const Settings& settings, std::ostream& stream) {
             backends::write_qasm3(module, {settings.flat, qasm_limit(settings)}, stream);
           }},
    Format{"qasm2", ".qasm2",
           [](const ir::Module& module, const Settings& settings, std::ostream& stream) {
             backends::write_qasm2(module, qasm_limit(settings), stream);
           }},
    Format{"qir", ".ll", write_qir<false>},
    Format{"qir", ".bc", write_qir<true>},
    Format{"ir", ".ir",
           [](const ir::Module& module, const Settings& /*settings*/, std::ostream& stream) {
             ir::print(module, stream);
           }},
};

const Format& format_for(const Destination& destination) {
  const Format* named = nullptr;
  for (const Format& format : kFormats) {
    if (destination.format && format.name != destination.format) continue;
    if (destination.path.extension() == format.extension) return format;
    if (!named) named = &format;
  }
  if (named) return *named;
  throw InputError(fmt::format("there is no format named '{}'", *destination.format),
                   fmt::format("the formats are {}", fmt::join(format_names(), ", ")));
}

/// A circuit file may give its circuit any name, and that must not lead out of the folder.
std::string file_name(const Circuit& circuit, const Format& format) {
  std::string name = circuit.module.name;
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\0'; }, '_');
  return name + std::string(format.extension);
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : kFormats) {
    if (names.empty() || names.back() != format.name) names.emplace_back(format.name);
  }
  return names;
}

std::vector<fs::path> compile(const Job& job, const Settings& settings,
                              const Destination& destination, std::ostream& stream) {
  require_a_circuit(job);
  const Format& format = format_for(destination);
  const fs::path& path = destination.path;
  if (path.empty() || path == "-") {
    format.write(lower(only_circuit(job), settings), settings, stream);
    return {};
  }

  std::error_code fault;
  const bool folder = !path.has_filename() || fs::is_directory(path, fault);
  if (!folder) only_circuit(job);
  OutputFiles files(job.files_read);
  std::vector<fs::path> paths;
  for (const Circuit& circuit : job.circuits) {
    paths.push_back(folder ? path / file_name(circuit, format) : path);
    files.check(paths.back());
  }
  for_each_index(paths.size(), [&](std::size_t i) {
    const ir::Module module = lower(job.circuits[i], settings);
    // A folder that cannot be made is reported, with its cause, by the first file.
    if (std::error_code ignored; folder) fs::create_directories(path, ignored);
    files.write(paths[i], [&](std::ostream& file) { format.write(module, settings, file); });
  });
  files.commit();
  return paths;
}

}  // namespace qlathe::driver
