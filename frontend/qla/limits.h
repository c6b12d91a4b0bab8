#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "support/buffer.h"

namespace qlathe::frontend::qla {

// docs/limits.md lists these limits.
constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxNesting = 100;  ///< Of brackets, blocks, lists and imports.
constexpr std::size_t kMaxDepth = 3000;   ///< Calls, blocks and expressions under way at once.
constexpr std::size_t kMaxAxes = 32;
constexpr std::size_t kMaxEntries = std::size_t{1} << 26;
constexpr std::size_t kMaxOutputEntries = std::size_t{1} << 24;
constexpr std::size_t kMaxTextBytes = std::size_t{1} << 24;
constexpr std::size_t kMaxLiveBytes = std::size_t{1} << 31;
constexpr std::size_t kMaxRequests = 1'000'000;
constexpr std::uint64_t kMaxSteps = 100'000'000;
/// Work is counted in array entries touched. Evaluating one expression costs this many.
constexpr std::uint64_t kStep = 8;

/// Gives this thread a fresh allowance of work for as long as it lives.
class Allowance {
 public:
  Allowance();
  ~Allowance();
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;

 private:
  std::uint64_t outer_;
};

/// Throws InputError once the allowance is used up.
void spend(std::uint64_t work);
/// Throws InputError if this thread would hold more than kMaxLiveBytes.
void claim_memory(std::size_t bytes);
void release_memory(std::size_t bytes) noexcept;

/// Counts memory that was allocated elsewhere, for as long as it lives.
class Claim {
 public:
  Claim(std::size_t entries, std::size_t entry_bytes)
      : entries_(entries), entry_bytes_(entry_bytes) {
    spend(entries);
    claim_memory(entries * entry_bytes);
  }
  Claim(const Claim& other) : Claim(other.entries_, other.entry_bytes_) {}
  Claim(Claim&& other) noexcept
      : entries_(std::exchange(other.entries_, 0)), entry_bytes_(other.entry_bytes_) {}
  Claim& operator=(Claim other) noexcept {
    std::swap(entries_, other.entries_);
    std::swap(entry_bytes_, other.entry_bytes_);
    return *this;
  }
  ~Claim() { release_memory(entries_ * entry_bytes_); }

 private:
  std::size_t entries_;
  std::size_t entry_bytes_;
};

/// An allocator for what a program can make without bound.
template <typename T>
struct Metered {
  using value_type = T;
  Metered() = default;
  template <typename U>
  explicit Metered(const Metered<U>&) {}
  bool operator==(const Metered&) const = default;

  T* allocate(std::size_t count) {
    spend(count);
    claim_memory(count * sizeof(T));
    return allocate_block<T>(count);
  }
  void deallocate(T* memory, std::size_t count) noexcept {
    release_memory(count * sizeof(T));
    std::allocator<T>().deallocate(memory, count);
  }
};

template <typename T>
using MeteredVector = std::vector<T, Metered<T>>;

template <typename T>
std::shared_ptr<T> make_metered(T value) {
  return std::allocate_shared<T>(Metered<T>(), std::move(value));
}

}  // namespace qlathe::frontend::qla
