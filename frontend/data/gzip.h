#pragma once

#include <string>
#include <string_view>

#include "support/buffer.h"

namespace qlathe::frontend::data {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }
/// Unpacks every member. Throws InputError if the data is damaged or grows past kMaxFileBytes.
Buffer<char> gunzip(std::string_view bytes, const std::string& name);

}  // namespace qlathe::frontend::data
