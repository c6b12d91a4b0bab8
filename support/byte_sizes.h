#pragma once

#include <string>

namespace qlathe {

/// Such as "1.5 GiB".
std::string in_binary_units(double bytes);

}  // namespace qlathe
