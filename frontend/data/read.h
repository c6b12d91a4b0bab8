#pragma once

#include <string>
#include <string_view>

#include "frontend/data/dataset.h"
#include "frontend/data/edge_list.h"

namespace qlathe::frontend::data {

/// Reads the contents of the file `name`: delimited text, Matrix Market or .npy, gzipped or not.
/// The bytes decide the format, not the name. What is malformed or ambiguous gets an InputError.
Dataset parse_dataset(std::string_view bytes, const std::string& name, const ReadOptions& options);

/// The same for a list of edges, or an adjacency matrix in Matrix Market form. Direction is
/// ignored.
numerics::Graph parse_graph(std::string_view bytes, const std::string& name,
                            const GraphOptions& options);

}  // namespace qlathe::frontend::data
