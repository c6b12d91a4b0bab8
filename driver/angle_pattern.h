#pragma once

#include <cstdint>
#include <vector>

#include "passes/algebra/interner.h"

namespace qlathe::driver {

/// An encoding as the program wrote it, without the values of its free angles but with which of
/// them are equal or opposite. The pass 'algebra' rewrites encodings of one pattern alike, unless
/// it adds free angles up. Empty for an encoding of other forms than circuits are written in.
///
/// Its other leaves are known by what `intern` makes of them.
std::vector<std::uint64_t> angle_pattern(const ir::EncodingRef& root, passes::Interner& intern);

}  // namespace qlathe::driver
