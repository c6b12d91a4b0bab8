#include "frontend/qla/sparse.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "support/bits.h"
#include "support/parallel.h"

namespace qlathe::frontend::qla {
namespace {

/// The order in which entries at one offset are added. It is total, so the sum does not depend on
/// the threads, and by size first, so mirrored entries round alike.
auto value_order(Complex value) {
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  return std::tuple(bits(std::abs(value.real())), bits(std::abs(value.imag())), bits(value.real()),
                    bits(value.imag()));
}

bool comes_before(const Sparse::Entry& a, const Sparse::Entry& b) {
  return a.offset != b.offset ? a.offset < b.offset : value_order(a.value) < value_order(b.value);
}

/// Sorts entries whose offsets differ only in their lowest `bits`, first by the highest of those.
void sort_bucket(std::span<Sparse::Entry> bucket, unsigned bits) {
  const unsigned digit_bits = std::min({bits, index_bits(bucket.size()), 16U});
  const auto digit = [&](const Sparse::Entry& entry) {
    return (entry.offset >> (bits - digit_bits)) & low_mask(digit_bits);
  };
  const std::vector<Sparse::Entry> unsorted(bucket.begin(), bucket.end());
  std::vector<std::size_t> next(power_of_two(digit_bits));
  for (const Sparse::Entry& entry : unsorted) ++next[digit(entry)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  for (const Sparse::Entry& entry : unsorted) bucket[next[digit(entry)]++] = entry;
  for (std::size_t start = 0; const std::size_t end : next) {
    if (end - start > 1) std::ranges::sort(bucket.subspan(start, end - start), comes_before);
    start = end;
  }
}

/// The entries `entry_at(i)`, whose offsets are below `size`, in order. Threads deal them into
/// buckets that fit the cache, by the highest bits of their offsets.
template <typename EntryAt>
Sparse::Entries sorted_entries(std::size_t count, std::size_t size, EntryAt entry_at) {
  constexpr std::size_t kEntriesPerBucket = std::size_t{1} << 13;
  constexpr std::size_t kEntriesPerTask = std::size_t{1} << 18;
  spend(2 * count);
  const unsigned high = std::min({index_bits(size), index_bits(count / kEntriesPerBucket), 10U});
  const unsigned low = index_bits(size) - high;
  const std::size_t buckets = power_of_two(high);
  std::vector next(count / kEntriesPerTask + 1, std::vector<std::size_t>(buckets));
  const auto deal = [&](auto place) {
    for_each_index(next.size(), [&](std::size_t task) {
      const std::size_t end = std::min(count, (task + 1) * kEntriesPerTask);
      for (std::size_t i = task * kEntriesPerTask; i < end; ++i) {
        const Sparse::Entry entry = entry_at(i);
        place(entry, next[task][entry.offset >> low]++);
      }
    });
  };
  deal([](const Sparse::Entry&, std::size_t) {});
  for (std::size_t bucket = 0, start = 0; bucket < buckets; ++bucket) {
    for (std::vector<std::size_t>& task : next) start += std::exchange(task[bucket], start);
  }
  Sparse::Entries entries(count);
  deal([&](const Sparse::Entry& entry, std::size_t position) { entries[position] = entry; });
  const std::vector<std::size_t>& ends = next.back();
  for_each_index(buckets, [&](std::size_t bucket) {
    const std::size_t start = bucket == 0 ? 0 : ends[bucket - 1];
    sort_bucket(std::span(entries).subspan(start, ends[bucket] - start), low);
  });
  return entries;
}

/// Adds up sorted entries that share an offset, and drops the zeros.
void merge_entries(Sparse::Entries& entries) {
  spend(entries.size());
  auto kept = entries.begin();
  for (auto next = entries.begin(); next != entries.end();) {
    Sparse::Entry sum = *next++;
    for (; next != entries.end() && next->offset == sum.offset; ++next) sum.value += next->value;
    if (sum.value != 0.0) *kept++ = sum;
  }
  entries.erase(kept, entries.end());
}

/// The first entry at or after `offset`.
auto seek(const Sparse& a, std::size_t offset) {
  return std::ranges::lower_bound(a.entries(), offset, {}, &Sparse::Entry::offset);
}

/// The matrix with `value_of(entry)` in place of each of `entries`, if `zero()` is zero.
template <typename Zero, typename ValueOf>
std::optional<Sparse> replace_values(const Sparse& like, const Sparse::Entries& entries, Zero zero,
                                     ValueOf value_of) {
  if (entries.size() == like.rows() * like.cols()) return std::nullopt;
  const Number elsewhere = zero();
  if (elsewhere.value != 0.0) return std::nullopt;
  Sparse::Entries result = entries;
  for (Sparse::Entry& entry : result) entry.value = value_of(entry).value;
  return Sparse(like.rows(), like.cols(), elsewhere.kind, std::move(result));
}

template <typename Function>
std::optional<Sparse> map_entries(const Sparse& a, Function function) {
  return replace_values(
      a, a.entries(), [&] { return function(Number{0, a.kind()}); },
      [&](const Sparse::Entry& entry) { return function(Number{entry.value, a.kind()}); });
}

}  // namespace

Sparse::Sparse(std::size_t rows, std::size_t cols, Kind kind, Entries entries)
    : rows_(rows), cols_(cols), kind_(kind), entries_(std::move(entries)) {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::offset)) {
    entries_ =
        sorted_entries(entries_.size(), rows * cols, [&](std::size_t i) { return entries_[i]; });
  }
  merge_entries(entries_);
}

Sparse::Sparse(std::size_t rows, std::size_t cols, Kind kind, std::span<const std::size_t> offsets,
               std::span<const Complex> values)
    : rows_(rows),
      cols_(cols),
      kind_(kind),
      entries_(sorted_entries(values.size(), rows * cols,
                              [&](std::size_t i) { return Entry{offsets[i], values[i]}; })) {
  merge_entries(entries_);
}

Number Sparse::at(std::size_t offset) const {
  const auto found = seek(*this, offset);
  return {found != entries_.end() && found->offset == offset ? found->value : 0, kind_};
}

Array Sparse::dense() const {
  if (rows_ * cols_ > kMaxEntries) {
    throw InputError(
        fmt::format("this needs the {} x {} sparse matrix as a dense one, which is past the limit "
                    "of {} entries",
                    rows_, cols_, kMaxEntries),
        "take a slice of it first; scaling, +, -, @ and transpose keep it sparse");
  }
  Array result(shape(), kind_);
  for (const Entry& entry : entries_) result.data()[entry.offset] = entry.value;
  return result;
}

Array Sparse::distinct_entries() const {
  Array result({entries_.size() + (has_zeros() ? 1 : 0)}, kind_);
  std::ranges::transform(entries_, result.data(), &Entry::value);
  return result;
}

std::optional<Sparse> map(UnaryFunction function, const Sparse& a) {
  return map_entries(a, function);
}

std::optional<Sparse> broadcast(BinaryFunction function, const Sparse& a, const Number& b) {
  return map_entries(a, [&](const Number& x) { return function(x, b); });
}

std::optional<Sparse> broadcast(BinaryFunction function, const Number& a, const Sparse& b) {
  return map_entries(b, [&](const Number& x) { return function(a, x); });
}

std::optional<Sparse> broadcast(BinaryFunction function, const Sparse& a, const Sparse& b) {
  common_shape(a.shape(), b.shape());
  if (a.shape() != b.shape()) return std::nullopt;
  Sparse::Entries either;
  std::ranges::set_union(a.entries(), b.entries(), std::back_inserter(either), {},
                         &Sparse::Entry::offset, &Sparse::Entry::offset);
  spend(kStep * either.size());
  return replace_values(
      a, either, [&] { return function({0, a.kind()}, {0, b.kind()}); },
      [&](const Sparse::Entry& entry) { return function(a.at(entry.offset), b.at(entry.offset)); });
}

Sparse transposed(const Sparse& a) {
  Sparse::Entries entries = a.entries();
  for (Sparse::Entry& entry : entries) {
    entry.offset = entry.offset % a.cols() * a.rows() + entry.offset / a.cols();
  }
  return {a.cols(), a.rows(), a.kind(), std::move(entries)};
}

Sparse matrix_product(const Sparse& a, const Sparse& b) {
  product_shape(a.shape(), b.shape());
  Sparse::Entries terms;
  for (const Sparse::Entry& left : a.entries()) {
    const std::size_t start = left.offset % a.cols() * b.cols();
    spend(kStep);
    for (const Sparse::Entry& right : std::span(seek(b, start), seek(b, start + b.cols()))) {
      terms.push_back({left.offset / a.cols() * b.cols() + right.offset - start,
                       multiply({left.value}, {right.value}).value});
    }
  }
  return {a.rows(), b.cols(), std::max({Kind::Real, a.kind(), b.kind()}), std::move(terms)};
}

Array matrix_product(const Sparse& a, const Array& b) {
  Array result(product_shape(a.shape(), b.shape()), std::max({Kind::Real, a.kind(), b.kind()}));
  const std::size_t width = strides(b.shape()).front();
  spend(a.entries().size() * width);
  for (const Sparse::Entry& entry : a.entries()) {
    const std::size_t from = entry.offset % a.cols() * width;
    const std::size_t to = entry.offset / a.cols() * width;
    for (std::size_t k = 0; k < width; ++k) {
      result.set(to + k, add(result.at(to + k), multiply({entry.value, a.kind()}, b.at(from + k))));
    }
  }
  return result;
}

Array matrix_product(const Array& a, const Sparse& b) {
  product_shape(a.shape(), b.shape());
  return transposed(matrix_product(transposed(b), transposed(a)));
}

}  // namespace qlathe::frontend::qla
