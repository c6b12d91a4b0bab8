#pragma once

#include <cstddef>

namespace qlathe::runtime::dense {

/// Bytes that start as 0, take memory only once they are used, and grow without being copied.
class Pages {
 public:
  explicit Pages(std::size_t bytes);
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  void grow(std::size_t bytes);

 private:
  void adopt(void* mapping, std::size_t bytes);

  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace qlathe::runtime::dense
