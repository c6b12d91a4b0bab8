#include "runtime/sparse/planes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "runtime/sparse/chunks.h"
#include "support/byte_sizes.h"
#include "support/error.h"

namespace qlathe::runtime::sparse {
namespace {

/// Words of plane-by-plane work that pay for a task.
constexpr std::size_t kTaskWords = std::size_t{1} << 16;

/// The spare word lets word_at read from any lane.
constexpr std::size_t capacity_for(std::size_t lanes) { return pad_words(words_for(lanes) + 1); }

/// XORs the first `count` bits of `source` into `out` from `position` on, which may be just after
/// them in the same plane.
void xor_bits(const Word* source, std::size_t count, Word* out, std::size_t position) {
  const unsigned shift = position % 64;
  out += position / 64;
  Word carry = 0;
  for (std::size_t i = 0; i < count / 64; ++i) {
    const Word word = source[i];
    out[i] ^= (word << shift) | carry;
    carry = word >> 1 >> (63 - shift);
  }
  const Word last = count % 64 == 0 ? 0 : source[count / 64] & low_mask(count % 64);
  out[count / 64] ^= (last << shift) | carry;
  if (shift + count % 64 > 64) out[count / 64 + 1] ^= last >> (64 - shift);
}

void require_one_word(std::span<const Row> rows) {
  if (rows.size() > 64) throw std::invalid_argument("an integer has at most 64 wires");
}

}  // namespace

Planes::Planes(std::size_t lanes, std::size_t rows, MemoryBudget budget)
    : lanes_(lanes), budget_(budget), capacity_(capacity_for(lanes)) {
  add_rows(rows);
  if (lanes > 0) flip_range(obtain(kOnesRow), 0, lanes);
}

Planes::Planes(const Planes& other)
    : lanes_(other.lanes_),
      budget_(other.budget_),
      capacity_(other.capacity_),
      table_(other.rows()),
      mirrored_(other.mirrored_) {
  for (Row row = 0; row < rows(); ++row) {
    if (other.table_[row] != nullptr) std::copy_n(other.table_[row], words(), attach(row));
  }
}

void Planes::add_rows(std::size_t count) {
  table_.resize(table_.size() + count);
  mirrored_.resize(table_.size());
}

void Planes::check_budget(std::size_t lanes, std::size_t planes, std::size_t extra_bytes) const {
  const std::size_t bytes =
      lanes * budget_.bytes_per_lane + planes * words_for(lanes) * sizeof(Word) + extra_bytes;
  if (bytes > budget_.limit) {
    throw TooLarge(
        fmt::format("simulating {} basis states needs at least {} of memory; the limit is {}",
                    lanes, in_binary_units(static_cast<double>(bytes)),
                    in_binary_units(static_cast<double>(budget_.limit))),
        "raise the memory limit, or simulate a smaller case");
  }
}

void Planes::require_room(std::size_t lanes, std::size_t extra_bytes) const {
  check_budget(lanes, storage_.size() - spare_.size(), extra_bytes);
}

Word* Planes::attach(Row row) {
  if (spare_.empty()) {
    check_budget(lanes_, storage_.size() + 1, 0);
    storage_.emplace_back(capacity_ / kVectorWords);
    return table_[row] = reinterpret_cast<Word*>(storage_.back().data());
  }
  table_[row] = spare_.back();
  spare_.pop_back();
  return table_[row];
}

void Planes::fit(std::size_t lanes) {
  constexpr std::size_t kNotWorthShrinking = 512;
  const std::size_t needed = capacity_for(lanes);
  if (needed <= capacity_ && capacity_ <= std::max(4 * needed, kNotWorthShrinking)) return;
  capacity_ = needed > capacity_ ? std::max(needed, pad_words(capacity_ + capacity_ / 4)) : needed;

  // Each old plane is freed as soon as it is copied, so the two sets never coexist.
  std::vector<std::pair<Word*, Row>> used;
  for (Row row = 0; row < rows(); ++row) {
    if (table_[row] != nullptr) used.emplace_back(table_[row], row);
  }
  std::ranges::sort(used);
  std::ranges::sort(storage_, {}, [](const std::vector<Block>& plane) { return plane.data(); });
  auto next = used.begin();
  for (std::vector<Block>& plane : storage_) {
    std::vector<Block> resized;
    if (next != used.end() && next->first == plane.front().words) {
      resized.resize(capacity_ / kVectorWords);
      Word* bits = reinterpret_cast<Word*>(resized.data());
      std::copy_n(next->first, words(), bits);
      table_[next++->second] = bits;
    }
    plane = std::move(resized);
  }
  std::erase_if(storage_, [](const std::vector<Block>& plane) { return plane.empty(); });
  spare_.clear();
}

void Planes::trim(Row row) {
  if (table_[row] != nullptr && mirrored_[row] == 0 && all_zero(table_[row], words())) release(row);
}

void Planes::trim_and_fit() {
  for (Row row = 0; row < rows(); ++row) trim(row);
  fit(lanes_);
}

void Planes::clear(Row row) {
  if (table_[row] == nullptr) return;
  std::fill_n(table_[row], words(), 0);
  mirrored_[row] = 0;
  release(row);
}

bool Planes::is_constant(Row row) {
  const Word* bits = find(row);
  return bits == nullptr || std::equal(bits, bits + words(), find(kOnesRow));
}

std::vector<Word> Planes::read(std::span<const Row> rows) {
  require_one_word(rows);
  std::array<const Word*, 64> planes;
  std::ranges::transform(rows, planes.begin(), [&](Row row) { return find(row); });
  std::vector<Word> values(lanes_);
  for_chunks(lanes_, kChunkLanes, [&](std::size_t begin, std::size_t end) {
    planes_to_values({planes.data(), rows.size()}, begin, end, values.data() + begin, 1);
  });
  return values;
}

void Planes::write(std::span<const Row> rows, std::span<const Word> values) {
  require_one_word(rows);
  if (values.size() != lanes_) throw std::invalid_argument("each lane needs one value");
  std::array<Word*, 64> planes;
  std::ranges::transform(rows, planes.begin(), [&](Row row) { return obtain(row); });
  for_chunks(lanes_, kChunkLanes, [&](std::size_t begin, std::size_t end) {
    values_to_planes(values.subspan(begin, end - begin), begin, {planes.data(), rows.size()});
  });
  for (const Row row : rows) trim(row);
}

void Planes::write_second_half(Row row) {
  mirrored_[row] = 0;
  Word* bits = table_[row];
  const std::size_t count = lanes_ / 2;
  if (count % 64 == 0) {
    std::copy_n(bits, count / 64, bits + count / 64);
  } else {
    xor_bits(bits, count, bits, count);
  }
}

void Planes::toggle_half(Row row, bool second, std::span<const Word> bits) {
  xor_bits(bits.data(), lanes_ / 2, obtain(row), second ? lanes_ / 2 : 0);
  trim(row);
}

std::vector<Word> Planes::half(Row row, bool second) {
  const std::size_t count = lanes_ / 2;
  const Word* bits = table_[row];
  if (bits == nullptr) return std::vector<Word>(words_for(count));
  const std::size_t start = second && mirrored_[row] == 0 ? count : 0;
  std::vector<Word> result(bits + start / 64, bits + start / 64 + words_for(count));
  if (start % 64 != 0) {
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = word_at(bits, start + 64 * i);
  }
  result.back() &= mask_below(result.size() - 1, count);
  return result;
}

bool Planes::halves_agree(Row row) {
  const Word* bits = table_[row];
  if (bits == nullptr || mirrored_[row] != 0) return true;
  const std::size_t count = lanes_ / 2;
  if (count % 64 == 0) return std::equal(bits, bits + count / 64, bits + count / 64);
  return half(row, false) == half(row, true);
}

template <typename Body>
void Planes::for_each_plane(const Body& body) {
  const std::size_t used = storage_.size() - spare_.size();
  const std::size_t tasks = 1 + used * words() / kTaskWords;
  for_chunks(rows(), (rows() + tasks - 1) / tasks, [&](std::size_t begin, std::size_t end) {
    for (Row row = begin; row < end; ++row) {
      if (Word* bits = find(row)) body(bits);
    }
  });
}

void Planes::duplicate() {
  require_room(2 * lanes_);
  fit(2 * lanes_);
  for (Row row = 0; row < rows(); ++row) mirrored_[row] = find(row) != nullptr ? 1 : 0;
  lanes_ *= 2;
}

void Planes::halve(std::span<const Word> take_second) {
  const std::size_t count = lanes_ / 2;
  for (Row row = 0; row < rows(); ++row) {
    Word* bits = table_[row];
    if (bits == nullptr || std::exchange(mirrored_[row], 0) != 0) continue;
    if (!halves_agree(row)) {
      for (std::size_t i = 0; i < take_second.size(); ++i) {
        bits[i] ^= (bits[i] ^ word_at(bits, count + 64 * i)) & take_second[i];
      }
    }
    bits[count / 64] &= low_mask(count % 64);
    std::fill(bits + words_for(count), bits + words(), 0);
    if (all_zero(bits, words_for(count))) release(row);
  }
  lanes_ = count;
  fit(lanes_);
}

void Planes::append(std::span<const Word> mask) {
  const std::size_t total = lanes_ + count_ones(mask);
  if (total == lanes_) return;
  if (total == 2 * lanes_) return duplicate();
  require_room(total);
  fit(total);
  for_each_plane([&](Word* bits) { pack_bits(bits, mask, bits, lanes_); });
  lanes_ = total;
}

void Planes::keep(std::span<const Word> mask) {
  const std::size_t kept = count_ones(mask);
  if (kept == lanes_) return;
  for_each_plane([&](Word* bits) {
    pack_bits(bits, mask, bits, 0);
    std::fill(bits + words_for(kept), bits + words(), 0);
  });
  lanes_ = kept;
  trim_and_fit();
}

void Planes::gather(std::span<const std::uint32_t> sources) {
  require_room(sources.size());
  fit(std::max(lanes_, sources.size()));
  for_each_plane([&](Word* bits) {
    const std::vector<Word> old(bits, bits + words());
    std::fill_n(bits, words(), 0);
    for (std::size_t begin = 0; begin < sources.size(); begin += 64) {
      Word word = 0;
      for (std::size_t i = std::min(begin + 64, sources.size()); i-- > begin;) {
        word = 2 * word + Word{bit_at(old.data(), sources[i])};
      }
      bits[begin / 64] = word;
    }
  });
  lanes_ = sources.size();
  trim_and_fit();
}

}  // namespace qlathe::runtime::sparse
