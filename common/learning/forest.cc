#include "common/learning/forest.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/learning/forest.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

void PredictKernel(const Forest& forest, const Matrix& samples, float* sums) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const size_t count = samples.cols();
  ForEachVector(count, [&](auto lanes) SYMBIO_INLINE {
    FloatVector sum = hn::Zero(d);
    size_t test = 0;
    for (size_t first = 0; first < forest.leaves.size(); first += size_t{1} << forest.depth) {
      auto leaf = hn::Zero(ints);
      for (int level = 0; level < forest.depth; ++level, ++test) {
        const auto above = hn::Gt(lanes.Load(d, samples.data() + forest.features[test] * count),
                                  hn::Set(d, forest.thresholds[test]));
        leaf = hn::Sub(hn::Add(leaf, leaf), hn::VecFromMask(ints, hn::RebindMask(ints, above)));
      }
      sum = hn::Add(sum, hn::GatherIndex(d, &forest.leaves[first], leaf));
    }
    lanes.Store(sum, d, sums);
  });
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(PredictKernel);

RowVector Forest::Predict(const Matrix& samples) const {
  RowVector sums(samples.cols());
  HWY_DYNAMIC_DISPATCH(PredictKernel)(*this, samples, sums.data());
  return sums;
}

}  // namespace symbio
#endif
