#include <fmt/core.h>

#include <cmath>
#include <span>

#include "frontend/data/read.h"
#include "frontend/qla/builtins.h"
#include "frontend/qla/datasets.h"
#include "frontend/qla/elementary.h"
#include "frontend/qla/indexing.h"
#include "frontend/qla/near_kernel.h"
#include "frontend/qla/statistics.h"
#include "support/files.h"

namespace qlathe::frontend::qla {
namespace {

static_assert(data::kMaxCells <= kMaxEntries);

/// A deviation this small beside the mean is rounding alone.
constexpr double kConstantSpread = 1e-15;

ArrayRef rows_argument(const Call& call, std::size_t i) {
  ArrayRef x = call.array(i);
  call.require(x->rank() == 1 || x->rank() == 2, i, "a vector or a matrix",
               "give one row for each sample");
  return x;
}

std::vector<data::Column> columns_argument(const Call& call, std::size_t i) {
  Value given = call.settled(i);
  if (!is_sequence(given)) given = make_list({given});
  call.require(length_of(given) > 0, i, "at least one column", "leave it out to read them all");
  std::vector<data::Column> columns;
  for (std::size_t k = 0; k < length_of(given); ++k) {
    const Value item = indexed(given, {static_cast<std::int64_t>(k)});
    columns.push_back(is<TextRef>(item) ? data::Column(to_text(item, call.role(i)))
                                        : data::Column(to_integer(item, call.role(i))));
  }
  return columns;
}

Value read(Call& call) {
  data::ReadOptions options{.skip = call.count(2), .triangle = call.flag(6)};
  if (call.given(1)) options.columns = columns_argument(call, 1);
  if (call.given(3)) {
    const std::string text = call.text(3) == "\\t" ? "\t" : call.text(3);
    call.require(text.size() == 1 && text != "\"", 3, "one character",
                 R"(write ",", ";", " " or "\t", for example)");
    options.delimiter = text[0];
  }
  if (call.given(4)) {
    const std::string text = call.text(4);
    call.require(text == "." || text == ",", 4, R"("." or ",")", "give the file's decimal mark");
    options.decimal = text[0];
  }
  if (call.given(5)) options.header = call.flag(5);
  if (call.given(7)) options.footer = call.count(7);
  if (is<ArrayRef>(call.arguments[0]) || is<SparseRef>(call.arguments[0])) {
    call.require(options == data::ReadOptions(), 0, "a path, when options say how to read it",
                 "give the path of a file");
    return call.arguments[0];
  }
  call.require(!call.text(0).empty(), 0, "a path", "name the file to read");

  const std::filesystem::path path = path_of(*std::get<TextRef>(call.arguments[0]));
  data::Dataset dataset = [&] {
    const Buffer<char> bytes = read_bytes(path);
    return data::parse_dataset({bytes.data(), bytes.size()}, path.string(), options);
  }();
  spend(dataset.bytes / 4 + 1000 * kStep);
  return from_dataset(std::move(dataset), true);
}

Value drop_missing(Call& call) {
  const ArrayRef x = rows_argument(call, 0);
  spend(x->size());
  const std::size_t width = strides(x->shape()).front();
  const Array complete = generate({x->shape().front()}, [&](std::size_t row) {
    return boolean(
        std::ranges::none_of(std::span(x->values()).subspan(row * width, width), is_nan));
  });
  return indexed(x, {make_metered(complete)});
}

Value standardize(Call& call) {
  const ArrayRef x = rows_argument(call, 0);
  require_finite(*x, "standardize");
  const Array centres = reduce_along(mean, *x, 0);
  const Array spreads = reduce_along(deviation, *x, 0);
  for (std::size_t column = 0; column < spreads.size(); ++column) {
    if (spreads.values()[column].real() > kConstantSpread * std::abs(centres.values()[column])) {
      continue;
    }
    throw InputError(
        fmt::format("cannot standardize column {} (counting from 0): it is constant, at {}", column,
                    to_string(x->at(column))),
        "leave that column out");
  }
  return from_array(broadcast(divide, broadcast(subtract, *x, centres), spreads));
}

Value rbf_kernel(Call& call) {
  const ArrayRef a = rows_argument(call, 0);
  const ArrayRef b = rows_argument(call, 1);
  const double scale = call.real(2);
  call.require(scale > 0 && std::isfinite(scale), 2, "positive and finite", "give a length scale");
  const std::size_t features = strides(a->shape()).front();
  if (features != strides(b->shape()).front()) {
    throw InputError(fmt::format("mismatched shapes: {} and {} differ in their number of features",
                                 to_string(a->shape()), to_string(b->shape())),
                     "give one row for each point; x[i : i + 1, :] keeps one point as a row");
  }
  require_finite(*a, call.role(0));
  require_finite(*b, call.role(1));
  if (call.given(3)) {
    call.require(call.real(3) > 0 && call.real(3) < 1, 3, "between 0 and 1",
                 "give the size of the entries to leave out, such as 1e-9");
    return from_sparse(near_kernel(*to_array(call.ledger.settle(a), call.role(0)),
                                   *to_array(call.ledger.settle(b), call.role(1)), scale,
                                   call.real(3)));
  }
  const Shape shape{a->shape().front(), b->shape().front()};
  spend(checked_size(shape) * features / 4);
  const bool exact = a->is_exact() && b->is_exact();
  return from_array(generate(shape, [&](std::size_t offset) {
    const std::size_t i = offset / shape[1] * features;
    const std::size_t j = offset % shape[1] * features;
    if (exact) {
      return Number{squared_exponential(std::span(a->values()).subspan(i, features),
                                        std::span(b->values()).subspan(j, features), scale)};
    }
    const Array gap =
        generate({features}, [&](std::size_t k) { return subtract(a->at(i + k), b->at(j + k)); });
    const Number distance = divide(euclidean_norm(gap), {scale});
    return elementary::exp(divide(multiply(distance, distance), {-2}));
  }));
}

}  // namespace

BuiltinTable data_builtins() {
  // clang-format off
  return {
      {"read", {"path", "columns", "skip", "delimiter", "decimal", "header", "triangle", "footer"},
       {None{}, Number{0}, None{}, None{}, None{}, boolean(false), None{}},
       "The numbers in a file of delimited text, Matrix Market or .npy.", read},
      {"drop_missing", {"x"}, {}, "The rows that hold no NaN.", drop_missing},
      {"standardize", {"x"}, {}, "Each column less its mean, over its population deviation.",
       standardize},
      {"rbf_kernel", {"a", "b", "scale", "cutoff"}, {Number{1}, None{}},
       "exp(-norm(a[i] - b[j])**2 / (2 * scale**2)) for all rows i and j; with a cutoff, the sparse matrix of those above it.",
       rbf_kernel},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
