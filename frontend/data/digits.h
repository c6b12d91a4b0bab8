#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <system_error>

// In data, signs and numbers of digits are as good as random, so a branch on one is often guessed
// wrong. The usual forms are therefore scanned eight bytes at a time, and fast_float rounds them.
// That needs bytes to spare after the number, so give the end of the whole text as `last`.
namespace qlathe::frontend::data {
namespace digits {

constexpr bool kInWords = std::endian::native == std::endian::little;
constexpr std::ptrdiff_t kMostScannedBytes = 48;
constexpr std::uint64_t kEachByte = 0x0101010101010101;
constexpr std::array<std::uint64_t, 9> kPowersOfTen{1,      10,      100,      1000,     10000,
                                                    100000, 1000000, 10000000, 100000000};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Appends the digits at `at`, up to eight, to `value`. Returns how many there were.
inline int take_eight(const char*& at, std::uint64_t& value) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  word ^= kEachByte * '0';
  const int count =
      std::countr_zero((word | (word + kEachByte * (128 - 10))) & kEachByte * 128) / 8;
  const int half_shift = 4 * (8 - count);
  value = value * kPowersOfTen[count] + fast_float::parse_eight_digits_unrolled(
                                            (word << half_shift << half_shift) + kEachByte * '0');
  at += count;
  return count;
}

/// A number of up to 19 digits, with no sign. Null for anything else.
[[gnu::always_inline]] inline const char* scan_usual(const char* const first, double& value,
                                                     char decimal) {
  const char* at = first;
  std::uint64_t whole = 0;
  for (; is_digit(*at) && at < first + 8; ++at) whole = 10 * whole + (*at - '0');
  const std::ptrdiff_t before_mark = at - first;
  int places = 0;
  if (*at == decimal) {
    places = take_eight(++at, whole);
    if (places == 8) {
      places += take_eight(at, whole);
      places += take_eight(at, whole);
    }
  }
  if (before_mark + places == 0 || before_mark + places > 19 || is_digit(*at)) return nullptr;

  int exponent = 0;
  if (*at == 'e' || *at == 'E') {
    const bool negative = *++at == '-';
    at += negative || *at == '+' ? 1 : 0;
    const char* const start = at;
    for (; is_digit(*at) && at < start + 3; ++at) exponent = 10 * exponent + (*at - '0');
    if (at == start || is_digit(*at)) return nullptr;
    exponent = negative ? -exponent : exponent;
  } else if (places < 8) {  // Both are exact, so the quotient is rounded once.
    value = static_cast<double>(static_cast<std::int64_t>(whole)) /
            static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[places]));
    return at;
  }
  const auto rounded =
      fast_float::compute_float<fast_float::binary_format<double>>(exponent - places, whole);
  if (rounded.power2 < 0) return nullptr;  // Too near a tie for 128 bits to settle.
  fast_float::to_float(false, rounded, value);
  return at;
}

[[gnu::noinline]] inline const char* scan_any(const char* first, const char* last, double& value,
                                              char decimal) {
  const auto [end, error] = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  return error == std::errc() ? end : nullptr;
}

}  // namespace digits

/// Reads the correctly rounded number that starts at `first`, and returns its end, or null if there
/// is none. As in NumPy, one that is out of range becomes 0 or infinity.
[[gnu::always_inline]] inline const char* scan_real(const char* first, const char* last,
                                                    double& value, char decimal = '.') {
  if (digits::kInWords && last - first >= digits::kMostScannedBytes) {
    const auto negative = static_cast<std::uint64_t>(*first == '-');
    double size = 0;
    if (const char* const end = digits::scan_usual(first + negative, size, decimal)) {
      value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | negative << 63);
      return end;
    }
  }
  return digits::scan_any(first, last, value, decimal);
}

/// The same for a whole number with no sign.
inline const char* scan_whole(const char* first, const char* last, std::uint64_t& value) {
  if (const char* at = first; digits::kInWords && last - first >= 8) {
    const int count = digits::take_eight(at, value = 0);
    if (count > 0 && count < 8) return at;
  }
  const auto [end, error] = std::from_chars(first, last, value);
  return error == std::errc() ? end : nullptr;
}

}  // namespace qlathe::frontend::data
