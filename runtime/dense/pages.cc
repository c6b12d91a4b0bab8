#include "runtime/dense/pages.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "support/error.h"

namespace qlathe::runtime::dense {

Pages::Pages(std::size_t bytes) {
  adopt(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
}

Pages::~Pages() { munmap(data_, bytes_); }

void Pages::grow(std::size_t bytes) {
  if (bytes > bytes_) adopt(mremap(data_, bytes_, bytes, MREMAP_MAYMOVE), bytes);
}

void Pages::adopt(void* mapping, std::size_t bytes) {
  if (mapping == MAP_FAILED) {
    throw TooLarge(fmt::format("the system refused the {} MiB that the state needs", bytes >> 20),
                   "simulate a smaller case");
  }
  data_ = static_cast<std::byte*>(mapping);
  bytes_ = bytes;
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (bytes >= 2 * kHugePage) madvise(mapping, bytes, MADV_HUGEPAGE);
}

}  // namespace qlathe::runtime::dense
