#include "frontend/data/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <xtensor/xnpy.hpp>

#include "frontend/data/text.h"
#include "support/error.h"
#include "support/parallel.h"

// The format is that of numpy.lib.format. xtensor parses the header. Its loader is not used: it
// takes one type in the machine's byte order, and does not notice a file that is cut short.
namespace qlathe::frontend::data {
namespace {

constexpr std::size_t kVersionOffset = 6;
constexpr std::size_t kLengthOffset = 8;
constexpr std::size_t kEntriesPerTask = std::size_t{1} << 17;
constexpr std::size_t kLongestNpyHeader = 4096;

template <typename T>
T load(const char* from, bool swap) {
  std::array<char, sizeof(T)> bytes{};
  std::copy_n(from, sizeof(T), bytes.begin());
  if (swap) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <typename T>
numerics::Complex load_real(const char* from, bool swap) {
  return static_cast<double>(load<T>(from, swap));
}

template <typename T>
numerics::Complex load_complex(const char* from, bool swap) {
  return {load<T>(from, swap), load<T>(from + sizeof(T), swap)};
}

/// IEEE 754 binary16.
numerics::Complex load_half(const char* from, bool swap) {
  const auto bits = load<std::uint16_t>(from, swap);
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return (bits >> 15) != 0 ? -size : size;
}

struct ElementType {
  char kind;
  std::size_t bytes;
  numerics::Complex (*read)(const char* from, bool swap);
};

constexpr std::array<ElementType, 14> kElementTypes{{{'b', 1, load_real<std::uint8_t>},
                                                     {'i', 1, load_real<std::int8_t>},
                                                     {'i', 2, load_real<std::int16_t>},
                                                     {'i', 4, load_real<std::int32_t>},
                                                     {'i', 8, load_real<std::int64_t>},
                                                     {'u', 1, load_real<std::uint8_t>},
                                                     {'u', 2, load_real<std::uint16_t>},
                                                     {'u', 4, load_real<std::uint32_t>},
                                                     {'u', 8, load_real<std::uint64_t>},
                                                     {'f', 2, load_half},
                                                     {'f', 4, load_real<float>},
                                                     {'f', 8, load_real<double>},
                                                     {'c', 8, load_complex<float>},
                                                     {'c', 16, load_complex<double>}}};

struct NpyHeader {
  std::vector<std::size_t> shape;
  ElementType type{};
  bool by_columns = false;
  bool swap = false;
};

/// Removes the header from the front of `bytes`.
NpyHeader take_header(std::string_view& bytes, const std::string& name) {
  const auto damaged = [&] {
    return InputError("the header of this .npy file is damaged or cut short",
                      "save the array again with numpy.save", Place{name});
  };
  if (bytes.size() < kLengthOffset + sizeof(std::uint32_t)) throw damaged();
  const char version = bytes[kVersionOffset];
  if (version < 1 || version > 3) throw damaged();
  const bool big = std::endian::native == std::endian::big;
  const std::size_t length = version == 1 ? load<std::uint16_t>(&bytes[kLengthOffset], big)
                                          : load<std::uint32_t>(&bytes[kLengthOffset], big);
  bytes.remove_prefix(kLengthOffset + (version == 1 ? 2 : 4));
  if (length > bytes.size() || !bytes.starts_with('{')) throw damaged();
  const std::string text(bytes.substr(0, std::min(length, kLongestNpyHeader)));
  bytes.remove_prefix(length);

  const auto unsupported = [&] {
    return InputError(
        fmt::format("this .npy file does not hold a plain array of numbers: its header is {}",
                    quote(text)),
        "save it again after x = x.astype(float)", Place{name});
  };
  if (!text.ends_with('\n') || text.find("'shape': (") == std::string::npos) throw unsupported();
  NpyHeader header;
  std::string code;
  try {
    xt::detail::parse_header(text, code, &header.by_columns, header.shape);
  } catch (const std::runtime_error&) {
    throw unsupported();
  }
  const auto* type = std::ranges::find(kElementTypes, code.substr(1), [](const ElementType& known) {
    return known.kind + std::to_string(known.bytes);
  });
  if (type == kElementTypes.end()) throw unsupported();
  header.type = *type;
  header.swap = code[0] == (big ? '<' : '>');
  return header;
}

/// The offset by rows of the entry that is stored at `offset` by columns.
std::size_t offset_by_rows(std::size_t offset, const std::vector<std::size_t>& shape) {
  std::size_t result = 0;
  for (const std::size_t length : shape) {
    result = result * length + offset % length;
    offset /= length;
  }
  return result;
}

}  // namespace

Dataset parse_npy(std::string_view bytes, const std::string& name) {
  const NpyHeader header = take_header(bytes, name);
  const std::size_t size = dense_size(header.shape, name);
  if (bytes.size() != size * header.type.bytes) {
    throw InputError(
        fmt::format("this .npy file has {} bytes of data, but its shape [{}] needs {}",
                    bytes.size(), fmt::join(header.shape, ", "), size * header.type.bytes),
        "copy it again, or save one array to a file", Place{name});
  }
  Dataset dataset{.shape = header.shape, .real = header.type.kind != 'c'};
  dataset.values.resize(size);
  for_each_index((size + kEntriesPerTask - 1) / kEntriesPerTask, [&](std::size_t task) {
    const std::size_t first = task * kEntriesPerTask;
    const std::size_t end = std::min(first + kEntriesPerTask, size);
    const ElementType type = header.type;
    for (std::size_t i = first; i < end; ++i) {
      dataset.values[header.by_columns ? offset_by_rows(i, header.shape) : i] =
          type.read(&bytes[i * type.bytes], header.swap);
    }
  });
  return dataset;
}

}  // namespace qlathe::frontend::data
