#include "runtime/stabilizer/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/stabilizer/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace qlathe::runtime::stabilizer {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Does as many whole vectors as are left from word `i`, and returns the parity of their crossings.
template <class Tag>
HWY_INLINE std::size_t multiply_words(Tag tag, std::uint64_t* left, const std::uint64_t* right,
                                      std::size_t width, std::size_t& i) {
  auto crossings = hn::Zero(tag);
  for (; i + hn::Lanes(tag) <= width; i += hn::Lanes(tag)) {
    const auto z = hn::LoadU(tag, left + width + i);
    const auto other_x = hn::LoadU(tag, right + i);
    crossings = hn::Xor(crossings, hn::And(z, other_x));
    hn::StoreU(hn::Xor(hn::LoadU(tag, left + i), other_x), tag, left + i);
    hn::StoreU(hn::Xor(z, hn::LoadU(tag, right + width + i)), tag, left + width + i);
  }
  return hn::GetLane(hn::SumOfLanes(tag, hn::PopulationCount(crossings))) % 2;
}

bool multiply_paulis_simd(std::uint64_t* left, const std::uint64_t* right, std::size_t width,
                          std::size_t first) {
  std::size_t i = first;
  const std::size_t whole = multiply_words(hn::ScalableTag<std::uint64_t>(), left, right, width, i);
  return whole != multiply_words(hn::CappedTag<std::uint64_t, 1>(), left, right, width, i);
}

}  // namespace
}  // namespace HWY_NAMESPACE
}  // namespace qlathe::runtime::stabilizer
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qlathe::runtime::stabilizer {

HWY_EXPORT(multiply_paulis_simd);

bool multiply_paulis(std::uint64_t* left, const std::uint64_t* right, std::size_t width,
                     std::size_t first) {
  return HWY_DYNAMIC_DISPATCH(multiply_paulis_simd)(left, right, width, first);
}

}  // namespace qlathe::runtime::stabilizer
#endif
