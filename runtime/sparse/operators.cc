// The operators of SparseState, which may make and merge lanes.
#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "runtime/sparse/amplitude.h"
#include "runtime/sparse/chunks.h"
#include "runtime/sparse/sparse_state.h"

namespace qlathe::runtime {

using namespace sparse;
using numerics::Matrix2;

namespace {

constexpr Matrix2 kIdentity = {1, 0, 0, 1};

bool has_no_zero(const Matrix2& matrix) { return std::ranges::none_of(matrix, is_zero); }

/// What a pass over the amplitudes set to zero.
struct Losses {
  bool any = false;
  double weight = 0;

  Losses operator+(const Losses& other) const { return {any || other.any, weight + other.weight}; }
};

/// Applies four entries to a pair, and zeroes a result that is only the residue of a cancellation.
template <typename Entries>
void interfere(const Entries& matrix, Complex& zero, Complex& one, Losses& lost) {
  const Pair stays = Factor(matrix[0]) * load(zero);
  const Pair leaves = Factor(matrix[2]) * load(zero);
  Pair first = stays + Factor(matrix[1]) * load(one);
  Pair second = leaves + Factor(matrix[3]) * load(one);
  const Pair sizes = totals(first * first, second * second);
  // Two terms that cancel are the same size, so one stands for both.
  const Pair floors = 2 * kResidue * totals(stays * stays, leaves * leaves);
  if (std::min(sizes[0] - floors[0], sizes[1] - floors[1]) <= 0) {
    const Pair dropped = sizes < floors ? Pair{1, 1} : Pair{};
    first -= first * dropped[0];
    second -= second * dropped[1];
    lost = lost + Losses{true, sizes[0] * dropped[0] + sizes[1] * dropped[1]};
  }
  store(first, zero);
  store(second, one);
}

/// The lanes sorted by group, given each one's first lane; `ends[first]` is where its group ends.
std::vector<std::uint32_t> sort_by_group(std::span<const std::uint32_t> first,
                                         std::vector<std::uint32_t>& ends) {
  ends.assign(first.size(), 0);
  for (const std::uint32_t group : first) ++ends[group];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<std::uint32_t> lanes(first.size());
  for (std::uint32_t lane = 0; lane < first.size(); ++lane) lanes[ends[first[lane]]++] = lane;
  return lanes;
}

}  // namespace

template <typename MatrixOf>
void SparseState::mix(Row row, const Pairing& pairing, bool is_full, const MatrixOf& matrix_of) {
  Planes& planes = basis_.planes();
  const std::size_t lanes = size();
  const std::size_t words = planes.words();
  const std::vector<Word> bits = basis_.plane(row - kFirstWireRow);
  const auto column_of = [words = bits.data()](std::size_t lane) -> unsigned {
    return bit_at(words, lane);
  };

  // A single lane gains a partner unless the entry that leads there is zero.
  std::vector<Word> parents = pairing.singles;
  if (!is_full) {
    for_chunks(words, kChunkWords, [&](std::size_t begin, std::size_t end) {
      for_each_one(pairing.singles.data(), begin, end, [&](std::size_t lane) {
        if (Factor(matrix_of(lane)[2 - column_of(lane)]).is_zero()) flip_bit(parents.data(), lane);
      });
    });
  }
  std::size_t total = lanes;
  std::vector<std::size_t> first_children;  // By chunk.
  for (std::size_t begin = 0; begin < words; begin += kChunkWords) {
    first_children.push_back(total);
    total += count_ones(std::span(parents).subspan(begin, std::min(kChunkWords, words - begin)));
  }
  planes.require_room(total);
  settle();
  if (total > lanes) {
    planes.append(parents);
    flip_range(planes.obtain(row), lanes, total);
    resize_amplitudes(total);
  }

  const Losses losses = sum_chunks(words, kChunkWords, [&](std::size_t begin, std::size_t end) {
    // Local copies stay in registers; the compiler must assume that a store changes the originals.
    Complex* const amplitudes = amplitudes_.data();
    const auto entries = matrix_of;
    const auto bit = column_of;
    const bool always_leaves = is_full;
    const std::size_t stride = pairing.stride;
    const std::uint32_t* const partners = pairing.partners.data();

    Losses lost;
    Complex* child = amplitudes + first_children[begin / kChunkWords];
    for_each_one(pairing.singles.data(), begin, end, [&](std::size_t lane) {
      const Factor stay(entries(lane)[3 * bit(lane)]);
      const Factor leave(entries(lane)[2 - bit(lane)]);
      const Pair old = load(amplitudes[lane]);
      store(stay * old, amplitudes[lane]);
      if (always_leaves || !leave.is_zero()) store(leave * old, *child++);
      if (!always_leaves && stay.is_zero()) lost.any = true;
    });
    if (pairing.leaders.empty()) return lost;
    for_each_one(pairing.leaders.data(), begin, end, [&](std::size_t lane) {
      const std::size_t partner = stride != 0 ? lane + stride : partners[lane];
      const std::size_t exchange = (lane ^ partner) * bit(lane);
      interfere(entries(lane), amplitudes[lane ^ exchange], amplitudes[partner ^ exchange], lost);
    });
    return lost;
  });
  dropped_weight_ += squared(scale_) * losses.weight;
  if (losses.any) drop_zeros();
}

void SparseState::apply_diagonal(Wire target, Complex on_zero, Complex on_one) {
  if (is_zero(on_zero)) project(target, true);
  if (is_zero(on_one)) project(target, false);
  if (is_zero(on_zero) || is_zero(on_one)) return scale(on_zero + on_one);
  for (unsigned eighths = 0; eighths < 8; ++eighths) {
    if (on_zero * kEighthTurns[eighths] == on_one) {
      basis_.phase(eighths, {&target, 1});
      return scale(on_zero);
    }
  }
  const Word* bits = basis_.planes().find(BasisBatch::row_of(target));
  if (bits == nullptr) return scale(on_zero);
  expand();
  const std::array factors = {Factor(on_zero), Factor(on_one)};
  for_chunks(size(), kChunkLanes, [&](std::size_t begin, std::size_t end) {
    for (std::size_t lane = begin; lane < end; ++lane) {
      factors[bit_at(bits, lane) ? 1 : 0].apply_to(amplitudes_[lane]);
    }
  });
}

void SparseState::split_into_twins(Row row) {
  Planes& planes = basis_.planes();
  planes.duplicate();
  if (planes.table()[row] != nullptr) {
    planes.toggle_half(kSignRow, true, planes.half(row, false));
    planes.clear(row);
  }
  flip_range(planes.obtain(row), size() / 2, size());
}

bool SparseState::merge_twins(Row row) {
  Planes& planes = basis_.planes();
  if (!splits_twins(row)) return false;
  for (Row other = 0; other < planes.rows(); ++other) {
    if (other != row && other != kSignRow && !planes.halves_agree(other)) return false;
  }
  // Twins a|0> + a|1> become 2a|0>, and twins a|0> - a|1> become 2a|1>.
  std::vector<Word> result = planes.half(kSignRow, false);
  std::ranges::transform(result, planes.half(kSignRow, true), result.begin(), std::bit_xor());
  planes.halve(planes.half(row, false));
  basis_.set_plane(row - kFirstWireRow, result);
  return true;
}

void SparseState::apply(Wire target, const Matrix2& matrix) {
  if (size() == 0) return;
  if (is_zero(matrix[1]) && is_zero(matrix[2])) return apply_diagonal(target, matrix[0], matrix[3]);
  if (is_zero(matrix[0]) && is_zero(matrix[3])) {
    basis_.x(target);
    return apply_diagonal(target, matrix[1], matrix[2]);
  }
  const Row row = BasisBatch::row_of(target);
  const bool is_hadamard = matrix == Matrix2{matrix[0], matrix[0], matrix[0], -matrix[0]};
  if (is_hadamard && merge_twins(row)) return scale(2.0 * matrix[0]);
  const Pairing pairing = pair_lanes(basis_.planes(), row);
  if (is_hadamard && pairing.leaders.empty()) {
    split_into_twins(row);
    return scale(matrix[0]);
  }
  const std::array factors = {Factor(matrix[0]), Factor(matrix[1]), Factor(matrix[2]),
                              Factor(matrix[3])};
  mix(row, pairing, has_no_zero(matrix), [&](std::size_t) -> const auto& { return factors; });
}

void SparseState::multiplex(std::span<const Wire> select, Wire target,
                            std::span<const Matrix2> matrices) {
  if (std::ranges::find(select, target) != select.end()) {
    throw std::invalid_argument("a multiplexor's target cannot select");
  }
  if (size() == 0) return;
  const Row row = BasisBatch::row_of(target);
  const Pairing pairing = pair_lanes(basis_.planes(), row);
  const std::vector<Word> values = basis_.read(select);
  // Looking through the matrices is worth it only if that saves looking at more single lanes.
  const bool is_full = matrices.size() < count_ones(pairing.singles) && select.size() < 64 &&
                       matrices.size() >= power_of_two(select.size()) &&
                       std::ranges::all_of(matrices, has_no_zero);
  mix(row, pairing, is_full,
      [values = values.data(), matrices](std::size_t lane) -> const Matrix2& {
        return values[lane] < matrices.size() ? matrices[values[lane]] : kIdentity;
      });
}

void SparseState::apply(std::span<const Wire> targets, const numerics::Matrix& matrix,
                        std::optional<Wire> control) {
  if (targets.size() >= 32 || matrix.rows != power_of_two(targets.size()) ||
      matrix.cols != matrix.rows || std::ranges::find(targets, control) != targets.end()) {
    throw std::invalid_argument("an operator does not fit its wires");
  }
  if (targets.size() == 1) {
    const Matrix2 small = {matrix(0, 0), matrix(0, 1), matrix(1, 0), matrix(1, 1)};
    if (!control) return apply(targets[0], small);
    return multiplex({&*control, 1}, targets[0], std::array{kIdentity, small});
  }
  settle();
  Planes& planes = basis_.planes();
  const std::vector<Row> rows = BasisBatch::rows_of(targets);
  const Word* active = planes.find(control ? BasisBatch::row_of(*control) : kOnesRow);
  if (active == nullptr) return;
  std::vector<std::uint32_t> ends;
  const std::vector<std::uint32_t> sorted = sort_by_group(group_lanes(planes, rows), ends);
  const std::vector<Word> columns = planes.read(rows);

  std::vector<std::uint32_t> sources;
  std::vector<Word> values;
  std::vector<Complex> amplitudes;
  const auto emit = [&](std::uint32_t source, Word value, const Complex& amplitude) {
    if (is_zero(amplitude)) return;
    // The old lanes with their indices, and three lists that double as they grow.
    constexpr std::size_t kWorkingBytes = 32;
    planes.require_room(sources.size() + 1, kWorkingBytes * (size() + sources.size()));
    sources.push_back(source);
    values.push_back(value);
    amplitudes.push_back(amplitude);
  };
  double dropped = 0;
  for (std::size_t begin = 0; begin < size(); begin = ends[sorted[begin]]) {
    const auto group = std::span(sorted).subspan(begin, ends[sorted[begin]] - begin);
    if (!bit_at(active, group[0])) {
      for (const std::uint32_t lane : group) emit(lane, columns[lane], amplitudes_[lane]);
      continue;
    }
    for (std::size_t value = 0; value < matrix.rows; ++value) {
      const Complex* entries = &matrix.entries[value * matrix.cols];
      Pair sum{};
      Pair terms{};
      for (const std::uint32_t lane : group) {
        const Pair term = Factor(entries[columns[lane]]) * load(amplitudes_[lane]);
        sum += term;
        terms += term * term;
      }
      const Pair sizes = totals(sum * sum, terms);
      if (sizes[0] < kResidue * sizes[1]) {
        dropped += sizes[0];
      } else {
        emit(group[0], value, {sum[0], sum[1]});
      }
    }
  }
  for (const Row row : rows) planes.clear(row);
  planes.gather(sources);
  amplitudes_ = std::move(amplitudes);
  planes.write(rows, values);
  dropped_weight_ += squared(scale_) * dropped;
}

}  // namespace qlathe::runtime
