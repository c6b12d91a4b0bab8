#include "frontend/data/read.h"

#include <fmt/core.h>

#include "frontend/data/gzip.h"
#include "frontend/data/matrix_market.h"
#include "frontend/data/npy.h"
#include "frontend/data/table.h"
#include "frontend/data/text.h"
#include "support/error.h"

namespace qlathe::frontend::data {
namespace {

void refuse_options(const ReadOptions& options, std::string_view format, const std::string& name) {
  if (options == ReadOptions{}) return;
  throw InputError(
      fmt::format("'{}' is {}, and the options of read are for delimited text", name, format),
      "give the path alone, and pick rows or columns by indexing the result");
}

/// The bytes of a file, unpacked. It keeps whatever copies they need.
class Contents {
 public:
  Contents(std::string_view bytes, const std::string& name) : bytes_(bytes), name_(name) {
    if (!is_gzip(bytes)) return;
    unpacked_ = gunzip(bytes, name);
    bytes_ = {unpacked_.data(), unpacked_.size()};
  }

  std::string_view bytes() const { return bytes_; }

  /// With lines that end in '\n'. Throws InputError if the file is not text.
  std::string_view text() {
    if (bytes_.starts_with("PK\x03\x04")) {
      throw InputError("this is a zip archive, such as an .xlsx or .npz file",
                       "save the sheet as CSV, or the array with numpy.save", Place{name_});
    }
    if (holds(bytes_, '\0')) {
      throw InputError("this is binary data or UTF-16 text", "save the numbers as CSV in UTF-8",
                       Place{name_});
    }
    return plain_lines(bytes_, lines_);
  }

 private:
  std::string_view bytes_;
  const std::string& name_;
  Buffer<char> unpacked_;
  Buffer<char> lines_;
};

Dataset parse_contents(Contents& contents, const std::string& name, const ReadOptions& options) {
  if (is_npy(contents.bytes())) {
    refuse_options(options, "a .npy file", name);
    return parse_npy(contents.bytes(), name);
  }
  const std::string_view text = contents.text();
  if (!is_matrix_market(text)) return parse_table(text, name, options);
  refuse_options(options, "a Matrix Market file", name);
  return parse_matrix_market(text, name);
}

}  // namespace

Dataset parse_dataset(std::string_view bytes, const std::string& name, const ReadOptions& options) {
  Contents contents(bytes, name);
  Dataset dataset = parse_contents(contents, name, options);
  dataset.bytes = contents.bytes().size();
  return dataset;
}

numerics::Graph parse_graph(std::string_view bytes, const std::string& name,
                            const GraphOptions& options) {
  Contents contents(bytes, name);
  if (is_npy(contents.bytes())) {
    throw InputError("this is a .npy file, not a list of edges",
                     "for an adjacency matrix, use graph(read(path))", Place{name});
  }
  const std::string_view text = contents.text();
  if (!is_matrix_market(text)) return parse_edge_list(text, name, options);
  numerics::Graph graph;
  const auto sizes = [&](std::size_t rows, std::size_t cols) {
    if (rows != cols) {
      throw InputError(fmt::format("a {} x {} matrix is no graph", rows, cols),
                       "give a square adjacency matrix", Place{name});
    }
    graph = numerics::Graph::without_edges(rows);
  };
  visit_matrix_market(text, name,
                      {sizes, [&](std::size_t u, std::size_t v, numerics::Complex weight) {
                         if (weight != 0.0) graph.join(u, v);
                       }});
  return graph;
}

}  // namespace qlathe::frontend::data
