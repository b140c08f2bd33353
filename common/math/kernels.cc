#include "common/math/kernels.h"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/math/kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

template <typename Lanes>
HWY_INLINE FloatVector LoadAsFloats(Lanes lanes, const float* array) {
  return lanes.Load(Floats(), array);
}

template <typename Lanes>
HWY_INLINE FloatVector LoadAsFloats(Lanes lanes, const int8_t* array) {
  const auto bytes = lanes.Load(hn::Rebind<int8_t, Floats>(), array);
  return hn::ConvertTo(Floats(), hn::PromoteTo(hn::RebindToSigned<Floats>(), bytes));
}

template <typename T>
HWY_INLINE float DotOf(const T* a, const float* b, size_t size) {
  const Floats d;
  const size_t step = hn::Lanes(d);
  const auto add = [&](auto lanes, FloatVector sum) SYMBIO_INLINE {
    return hn::MulAdd(LoadAsFloats(lanes, a), lanes.Load(d, b), sum);
  };
  // Four sums hide the latency of the multiply-add.
  FloatVector s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;
  for (; size >= 4 * step; size -= 4 * step, a += 4 * step, b += 4 * step) {
    s0 = add(WholeLanes{0}, s0);
    s1 = add(WholeLanes{step}, s1);
    s2 = add(WholeLanes{2 * step}, s2);
    s3 = add(WholeLanes{3 * step}, s3);
  }
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE { s0 = add(lanes, s0); });
  return hn::ReduceSum(d, hn::Add(hn::Add(s0, s1), hn::Add(s2, s3)));
}

float DotKernel(const float* a, const float* b, size_t size) { return DotOf(a, b, size); }
float DotBytesKernel(const int8_t* a, const float* b, size_t size) { return DotOf(a, b, size); }

void AddScaledKernel(float factor, const float* values, float* sum, size_t size) {
  const Floats d;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    lanes.Store(hn::MulAdd(hn::Set(d, factor), lanes.Load(d, values), lanes.Load(d, sum)), d, sum);
  });
}

void ScaleKernel(float factor, float* values, size_t size) {
  const Floats d;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    lanes.Store(hn::Mul(hn::Set(d, factor), lanes.Load(d, values)), d, values);
  });
}

void SignedSqrtKernel(float* values, size_t size) {
  const Floats d;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    const FloatVector value = lanes.Load(d, values);
    lanes.Store(hn::CopySignToAbs(hn::Sqrt(hn::Abs(value)), value), d, values);
  });
}

void ExpKernel(float* values, size_t size) {
  const Floats d;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    lanes.Store(hn::Exp(d, lanes.Load(d, values)), d, values);
  });
}

float SoftmaxKernel(float* values, size_t size) {
  const Floats d;
  FloatVector top = hn::Set(d, std::numeric_limits<float>::lowest());
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    top = hn::IfThenElse(lanes.Valid(), hn::Max(top, lanes.Load(d, values)), top);
  });
  top = hn::MaxOfLanes(d, top);
  FloatVector sum = hn::Zero(d);
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    const FloatVector exponent =
        hn::IfThenElseZero(lanes.Valid(), hn::Sub(lanes.Load(d, values), top));
    const FloatVector term = hn::IfThenElseZero(lanes.Valid(), hn::Exp(d, exponent));
    sum = hn::Add(sum, term);
    lanes.Store(term, d, values);
  });
  const float total = hn::ReduceSum(d, sum);
  ScaleKernel(1 / total, values, size);
  return hn::GetLane(top) + std::log(total);
}

void ToHalfKernel(const float* values, uint16_t* halves, size_t size) {
  const hn::Rebind<hwy::float16_t, Floats> half;
  const hn::Rebind<uint16_t, Floats> bits;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    lanes.Store(hn::BitCast(bits, hn::DemoteTo(half, lanes.Load(Floats(), values))), bits, halves);
  });
}

void FromHalfKernel(const uint16_t* halves, float* values, size_t size) {
  const hn::Rebind<hwy::float16_t, Floats> half;
  const hn::Rebind<uint16_t, Floats> bits;
  const Floats d;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    lanes.Store(hn::PromoteTo(d, hn::BitCast(half, lanes.Load(bits, halves))), d, values);
  });
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(DotKernel);
HWY_EXPORT(DotBytesKernel);
HWY_EXPORT(AddScaledKernel);
HWY_EXPORT(ScaleKernel);
HWY_EXPORT(SignedSqrtKernel);
HWY_EXPORT(ExpKernel);
HWY_EXPORT(SoftmaxKernel);
HWY_EXPORT(ToHalfKernel);
HWY_EXPORT(FromHalfKernel);

float Dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(DotKernel)(a.data(), b.data(), a.size());
}

float Dot(std::span<const int8_t> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(DotBytesKernel)(a.data(), b.data(), a.size());
}

void AddScaled(float factor, std::span<const float> values, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddScaledKernel)(factor, values.data(), sum.data(), values.size());
}

void Normalize(std::span<float> values, float norm) {
  const float length = std::sqrt(Dot(values, values));
  if (length > 0) HWY_DYNAMIC_DISPATCH(ScaleKernel)(norm / length, values.data(), values.size());
}

void SignedSqrt(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(SignedSqrtKernel)(values.data(), values.size());
}

void Exp(std::span<float> values) { HWY_DYNAMIC_DISPATCH(ExpKernel)(values.data(), values.size()); }

float Softmax(std::span<float> values) {
  return HWY_DYNAMIC_DISPATCH(SoftmaxKernel)(values.data(), values.size());
}

void ToHalf(std::span<const float> values, std::span<uint16_t> halves) {
  HWY_DYNAMIC_DISPATCH(ToHalfKernel)(values.data(), halves.data(), values.size());
}

void FromHalf(std::span<const uint16_t> halves, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(FromHalfKernel)(halves.data(), values.data(), values.size());
}

}  // namespace symbio
#endif
