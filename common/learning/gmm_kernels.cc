#include "common/learning/gmm_kernels.h"

#include <cstdint>
#include <limits>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/learning/gmm_kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

void WithSquaresKernel(const float* values, size_t size, float* result) {
  const Floats d;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    const FloatVector value = lanes.Load(d, values);
    lanes.Store(value, d, result);
    lanes.Store(hn::Mul(value, value), d, result + size);
  });
}

// Adds `constants` to `values`, and returns the largest sum.
HWY_INLINE float AddAndFindTop(const float* constants, size_t size, float* values) {
  const Floats d;
  FloatVector top = hn::Set(d, std::numeric_limits<float>::lowest());
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    const FloatVector sum = hn::Add(lanes.Load(d, values), lanes.Load(d, constants));
    lanes.Store(sum, d, values);
    top = hn::IfThenElse(lanes.Valid(), hn::Max(top, sum), top);
  });
  return hn::ReduceMax(d, top);
}

// Lists the indices of the values that reach `floor`, and returns how many there are.
HWY_INLINE size_t Select(const float* values, size_t size, float floor, int32_t* indices) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  size_t count = 0;
  ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
    const auto likely = hn::And(lanes.Valid(), hn::Ge(lanes.Load(d, values), hn::Set(d, floor)));
    count += hn::CompressStore(hn::Iota(ints, lanes.start), hn::RebindMask(ints, likely), ints,
                               indices + count);
  });
  return count;
}

void AccumulatePosteriorsKernel(const PosteriorBatch& batch) {
  const Floats d;
  const size_t length = batch.length;
  std::vector<int32_t> likely(batch.gaussians + hn::Lanes(d));
  std::vector<float> odds(likely.size());
  for (size_t sample = 0; sample < batch.samples; ++sample) {
    float* densities = batch.log_densities + sample * batch.gaussians;
    const float top = AddAndFindTop(batch.constants, batch.gaussians, densities);
    const size_t count =
        Select(densities, batch.gaussians, top + batch.log_min_posterior, likely.data());

    FloatVector total = hn::Zero(d);
    for (size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto valid = hn::FirstN(d, count - i);
      const auto indices = hn::LoadU(hn::RebindToSigned<Floats>(), &likely[i]);
      const FloatVector density =
          hn::MaskedGatherIndexOr(hn::Set(d, top), valid, d, densities, indices);
      const FloatVector odd =
          hn::IfThenElseZero(valid, hn::Exp(d, hn::Sub(density, hn::Set(d, top))));
      hn::StoreU(odd, d, &odds[i]);
      total = hn::Add(total, odd);
    }
    const float scale = 1 / hn::ReduceSum(d, total);

    const float* row = batch.rows + sample * length;
    for (size_t i = 0; i < count; ++i) {
      const float posterior = odds[i] * scale;
      batch.counts[likely[i]] += posterior;
      float* sum = batch.sums + likely[i] * length;
      ForEachVector(length, [&](auto lanes) SYMBIO_INLINE {
        lanes.Store(hn::MulAdd(hn::Set(d, posterior), lanes.Load(d, row), lanes.Load(d, sum)), d,
                    sum);
      });
    }
  }
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(WithSquaresKernel);
HWY_EXPORT(AccumulatePosteriorsKernel);

void WithSquares(std::span<const float> values, float* result) {
  HWY_DYNAMIC_DISPATCH(WithSquaresKernel)(values.data(), values.size(), result);
}

void AccumulatePosteriors(const PosteriorBatch& batch) {
  HWY_DYNAMIC_DISPATCH(AccumulatePosteriorsKernel)(batch);
}

}  // namespace symbio
#endif
