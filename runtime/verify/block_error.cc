#include "runtime/verify/block_error.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "ir/encoding.h"
#include "numerics/linear_algebra.h"
#include "runtime/reference/reference.h"
#include "runtime/reference/sparse_reference.h"
#include "runtime/verify/flat_columns.h"

namespace qlathe::runtime {
namespace {

constexpr unsigned kColumnBits = 12;
/// Columns are drawn until they have this many entries between them.
constexpr std::size_t kSampledEntries = std::size_t{1} << 18;
constexpr std::size_t kMostFlatRuns = 64;
/// As a share of alpha: differences that together are below this are the simulator's rounding.
constexpr double kNegligibleColumn = 1e-13;

bool fits_whole(const ir::Encoding& encoding) {
  return encoding.input_qubits() <= kColumnBits &&
         encoding.input_qubits() + encoding.output_qubits() <= 2 * index_bits(kMaxReferenceSize);
}

/// In random order, the first and the last column of the matrix first. The low bits take every
/// value, so that all addresses of a table are met if there are few enough.
std::vector<std::uint64_t> columns_to_try(const ir::Encoding& encoding) {
  const unsigned bits = encoding.input_qubits();
  std::vector<std::uint64_t> inputs(power_of_two(std::min(bits, kColumnBits)));
  std::iota(inputs.begin(), inputs.end(), 0);
  if (fits_whole(encoding)) return inputs;
  std::mt19937_64 random(5);
  for (std::uint64_t& input : inputs) input |= random() << kColumnBits & low_mask(bits);
  std::shuffle(inputs.begin(), inputs.end(), random);
  std::erase_if(inputs, [&](auto input) { return input == 0 || input == encoding.cols - 1; });
  if (encoding.cols > 1) inputs.insert(inputs.begin(), encoding.cols - 1);
  inputs.insert(inputs.begin(), 0);
  return inputs;
}

double length_of(const SparseVector& column) {
  std::vector<ir::Complex> entries;
  for (const auto& [row, value] : column) entries.push_back(value);
  return numerics::euclidean_norm(entries);
}

/// The operator norm of the columns that are given to it, or of as many as can be held.
class ColumnNorm {
 public:
  explicit ColumnNorm(std::size_t most_entries) : most_entries_(most_entries) {}

  std::uint64_t longest_input() const { return longest_input_; }

  void add(std::uint64_t input, const SparseVector& column, double negligible) {
    const double length = length_of(column);
    if (length > longest_ || std::isnan(length)) {
      longest_ = length;
      longest_input_ = input;
    }
    const std::size_t rows = rows_.size() + column.size();
    if (!(length > negligible) || rows * (columns_.size() + 1) > most_entries_) return;
    std::vector<std::pair<std::size_t, ir::Complex>>& kept = columns_.emplace_back();
    for (const auto& [row, value] : column) {
      kept.emplace_back(rows_.try_emplace(row, rows_.size()).first->second, value);
    }
  }

  double norm() const {
    auto matrix = numerics::Matrix::zeros(rows_.size(), columns_.size());
    for (std::size_t col = 0; col < columns_.size(); ++col) {
      for (const auto& [row, value] : columns_[col]) matrix(row, col) = value;
    }
    return std::max(longest_, numerics::operator_norm(matrix));
  }

 private:
  std::size_t most_entries_;
  double longest_ = 0;
  std::uint64_t longest_input_ = 0;
  std::map<std::uint64_t, std::size_t> rows_;
  std::vector<std::vector<std::pair<std::size_t, ir::Complex>>> columns_;
};

/// Of a matrix too large to hold, columns are drawn only while `may_go_on`.
BlockDifference distance_from_reference(const ir::EncodingRef& encoding, double alpha,
                                        const bottom_up::ColumnSource& block,
                                        const std::function<bool()>& may_go_on) {
  const bool whole = fits_whole(*encoding);
  const std::vector<std::uint64_t> inputs = columns_to_try(*encoding);
  SparseReference reference;
  ColumnNorm difference(whole ? SIZE_MAX : kSampledEntries);
  std::size_t done = 0;
  double longest = 0;
  for (std::size_t entries = 0;
       done < inputs.size() && (whole || (entries < kSampledEntries && may_go_on()));) {
    const std::size_t count = whole ? inputs.size() : std::min(done + 2, inputs.size() - done);
    const auto batch = std::span(inputs).subspan(done, count);
    std::vector<SparseVector> wanted(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (batch[i] < encoding->cols) wanted[i] = reference.apply(encoding, {{batch[i], 1}});
      longest = std::max(longest, length_of(wanted[i]));
    }
    for (std::size_t i = 0; const BlockColumn& column : block(batch)) {
      for (const auto& [row, value] : column) {
        if (row < encoding->rows || batch[i] < encoding->cols) wanted[i][row] -= alpha * value;
      }
      entries += wanted[i].size();
      difference.add(batch[i], wanted[i], kNegligibleColumn * believed_alpha(alpha, longest));
      ++i;
    }
    done += count;
  }
  return {difference.norm(), difference.longest_input(),
          done < power_of_two(encoding->input_qubits()), longest};
}

}  // namespace

BlockDifference block_difference(BottomUp& simulation, const ir::EncodingRef& encoding,
                                 double alpha, std::optional<ir::FunctionId> function) {
  const auto block = [&](std::span<const std::uint64_t> inputs) {
    return simulation.block(inputs, encoding->output_qubits(), function);
  };
  BlockDifference found = distance_from_reference(encoding, alpha, block, [] { return true; });
  if (found.sampled) simulation.note_sampled(function);
  found.error += alpha * simulation.catalyst_error();
  return found;
}

double block_error(BottomUp& simulation, const ir::EncodingRef& encoding, double alpha,
                   std::optional<ir::FunctionId> function) {
  return block_difference(simulation, encoding, alpha, function).error;
}

BlockDifference flat_block_difference(const ir::Module& module, const ir::EncodingRef& encoding,
                                      double alpha, std::uint64_t seed, std::size_t memory_limit) {
  FlatColumns columns(module, encoding->output_qubits(), seed, memory_limit);
  return distance_from_reference(encoding, alpha, std::ref(columns),
                                 [&] { return columns.runs() < kMostFlatRuns; });
}

}  // namespace qlathe::runtime
