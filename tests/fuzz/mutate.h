#pragma once

#include <random>
#include <string>
#include <vector>

namespace qlathe::fuzz {

/// One small edit, by lines, words and numbers, which leaves text well formed far more often than
/// an edit of bytes does. Some edits take a part of `other`, or one of `words`.
std::string mutated(std::string text, const std::string& other,
                    const std::vector<std::string>& words, std::minstd_rand& random);

}  // namespace qlathe::fuzz
