// Loop shapes for Highway kernels. Include after <hwy/highway.h>; it is compiled once a target.
#if defined(SYMBIO_COMMON_MATH_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SYMBIO_COMMON_MATH_LANES_INL_H_
#undef SYMBIO_COMMON_MATH_LANES_INL_H_
#else
#define SYMBIO_COMMON_MATH_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using FloatVector = hn::Vec<Floats>;

// A whole vector's worth of an array, from `start`.
struct WholeLanes {
  size_t start;

  template <typename Tag>
  HWY_INLINE auto Load(Tag tag, const hn::TFromD<Tag>* array) const {
    return hn::LoadU(tag, array + start);
  }
  template <typename Tag>
  HWY_INLINE void Store(hn::Vec<Tag> vector, Tag tag, hn::TFromD<Tag>* array) const {
    hn::StoreU(vector, tag, array + start);
  }
  static HWY_INLINE auto Valid() { return hn::SetMask(Floats(), true); }
};

// The last `count` elements of an array. The other lanes load as zero and are not stored.
struct TailLanes {
  size_t start;
  size_t count;

  template <typename Tag>
  HWY_INLINE auto Load(Tag tag, const hn::TFromD<Tag>* array) const {
    return hn::LoadN(tag, array + start, count);
  }
  template <typename Tag>
  HWY_INLINE void Store(hn::Vec<Tag> vector, Tag tag, hn::TFromD<Tag>* array) const {
    hn::StoreN(vector, tag, array + start, count);
  }
  HWY_INLINE auto Valid() const { return hn::FirstN(Floats(), count); }
};

// Covers [0, size) with calls `body(lanes)`, so that a kernel states its loop once for whole
// vectors and for the tail. Mark the body SYMBIO_INLINE.
template <typename Body>
HWY_INLINE void ForEachVector(size_t size, const Body& body) {
  const size_t lanes = hn::Lanes(Floats());
  size_t start = 0;
  for (; start + lanes <= size; start += lanes) body(WholeLanes{start});
  if (start < size) body(TailLanes{start, size - start});
}

#undef SYMBIO_INLINE
#define SYMBIO_INLINE HWY_ATTR __attribute__((always_inline))

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
