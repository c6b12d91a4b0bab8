#pragma once

#include <cstddef>
#include <cstdint>

namespace qlathe::runtime::stabilizer {

/// Rows of a multiple of this many words have no odd end to multiply one word at a time.
constexpr std::size_t kVectorWords = 8;

/// Each Pauli is `width` words of X and then as many of Z. Multiplies the first by the second, and
/// returns whether moving its Z past the other's X changed the sign. Words of each half before
/// `first` are left out. Dispatched at run time.
bool multiply_paulis(std::uint64_t* left, const std::uint64_t* right, std::size_t width,
                     std::size_t first);

}  // namespace qlathe::runtime::stabilizer
