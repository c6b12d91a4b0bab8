#include "frontend/data/gzip.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"

namespace qlathe::frontend::data {
namespace {

/// A file that unpacks to more is measured before memory is set aside for it.
constexpr std::size_t kMostUnmeasuredBytes = std::size_t{128} << 20;

/// Unpacks every member, and returns their size. What does not fit `into` is dropped.
std::size_t inflate_all(std::string_view bytes, Buffer<char>& into, const std::string& name) {
  constexpr int kGzipWrapper = 16;
  constexpr std::size_t kBlockBytes = std::size_t{1} << 18;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());

  Buffer<char> dropped(kBlockBytes);
  for (std::size_t size = 0;; allow_interrupt()) {
    const bool fits = size < into.size();
    const std::size_t room = fits ? std::min(kBlockBytes, into.size() - size) : kBlockBytes;
    stream.next_out = reinterpret_cast<Bytef*>(fits ? &into[size] : dropped.data());
    stream.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError("this gzip file is damaged or cut short", "copy or compress it again",
                       Place{name});
    }
    size += room - stream.avail_out;
    if (size > kMaxFileBytes) {
      throw InputError(
          fmt::format("this file unpacks to more than the limit of {} MiB", kMaxFileBytes >> 20),
          "use a smaller file", Place{name});
    }
    if (status != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return size;
    inflateReset(&stream);
  }
}

}  // namespace

Buffer<char> gunzip(std::string_view bytes, const std::string& name) {
  constexpr std::size_t kMostGrowth = 1032;  // Of the DEFLATE format.
  Buffer<char> text(std::min(kMostGrowth * bytes.size(), kMostUnmeasuredBytes));
  const std::size_t size = inflate_all(bytes, text, name);
  if (size > text.size()) {
    text = Buffer<char>(size);
    inflate_all(bytes, text, name);
  }
  text.resize(size);
  return text;
}

}  // namespace qlathe::frontend::data
