#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace qlathe {

constexpr std::size_t kLargeBlockBytes = std::size_t{4} << 20;

/// Asks for huge pages under fresh memory: touching small ones costs more than filling them.
void prefer_huge_pages(void* start, std::size_t bytes) noexcept;

/// What std::allocator gives, on huge pages if it is large.
template <typename T>
T* allocate_block(std::size_t count) {
  T* const block = std::allocator<T>().allocate(count);
  if (count * sizeof(T) >= kLargeBlockBytes) prefer_huge_pages(block, count * sizeof(T));
  return block;
}

/// Leaves entries that are given no value untouched, so that threads can be the first to fill them.
template <typename T>
struct Unfilled {
  static_assert(std::is_trivially_copyable_v<T>);
  using value_type = T;
  Unfilled() = default;
  template <typename U>
  explicit Unfilled(const Unfilled<U>&) {}
  bool operator==(const Unfilled&) const = default;

  T* allocate(std::size_t count) { return allocate_block<T>(count); }
  void deallocate(T* block, std::size_t count) noexcept {
    std::allocator<T>().deallocate(block, count);
  }
  void construct(T* /*entry*/) noexcept {}
};

/// A vector whose `resize(n)` leaves the new entries without a value.
template <typename T>
using Buffer = std::vector<T, Unfilled<T>>;

}  // namespace qlathe
