#include "support/buffer.h"

#include <sys/mman.h>

namespace qlathe {

void prefer_huge_pages(void* start, std::size_t bytes) noexcept {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    ::madvise(start, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace qlathe
