#include "services/detector/correlation.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "services/detector/correlation.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

void CorrelateKernel(const cv::Mat1f& map, const MapPair& filters, cv::Size step,
                     MapPair& results) {
  // Six windows by two filters: twelve sums, which with their operands fill AVX2's registers.
  constexpr int kWindows = 6;
  const Floats d;
  const int columns = results[0].cols;
  const int count = results[0].total();
  const size_t stride = map.step1();
  for (int first = 0; first < count; first += kWindows) {
    std::array<int, kWindows> indices{};
    std::array<const float*, kWindows> windows{};
    for (int i = 0; i < kWindows; ++i) {
      indices[i] = std::min(first + i, count - 1);
      windows[i] = &map(indices[i] / columns * step.height, indices[i] % columns * step.width);
    }
    FloatVector a0 = hn::Zero(d), a1 = a0, a2 = a0, a3 = a0, a4 = a0, a5 = a0;
    FloatVector b0 = a0, b1 = a0, b2 = a0, b3 = a0, b4 = a0, b5 = a0;
    for (int y = 0; y < filters[0].rows; ++y) {
      const float* row_a = filters[0][y];
      const float* row_b = filters[1][y];
      ForEachVector(filters[0].cols, [&](auto lanes) SYMBIO_INLINE {
        const FloatVector weights_a = lanes.Load(d, row_a);
        const FloatVector weights_b = lanes.Load(d, row_b);
        const auto add = [&](int i, FloatVector& a, FloatVector& b) SYMBIO_INLINE {
          const FloatVector values = lanes.Load(d, windows[i]);
          a = hn::MulAdd(values, weights_a, a);
          b = hn::MulAdd(values, weights_b, b);
        };
        add(0, a0, b0);
        add(1, a1, b1);
        add(2, a2, b2);
        add(3, a3, b3);
        add(4, a4, b4);
        add(5, a5, b5);
      });
      for (const float*& window : windows) window += stride;
    }
    const auto store = [&](int i, FloatVector a, FloatVector b) SYMBIO_INLINE {
      results[0][0][indices[i]] = hn::ReduceSum(d, a);
      results[1][0][indices[i]] = hn::ReduceSum(d, b);
    };
    store(0, a0, b0);
    store(1, a1, b1);
    store(2, a2, b2);
    store(3, a3, b3);
    store(4, a4, b4);
    store(5, a5, b5);
  }
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(CorrelateKernel);

MapPair Correlate(const cv::Mat1f& map, const MapPair& filters, cv::Size step) {
  const cv::Size size((map.cols - filters[0].cols) / step.width + 1,
                      (map.rows - filters[0].rows) / step.height + 1);
  MapPair results = {cv::Mat1f(size), cv::Mat1f(size)};
  HWY_DYNAMIC_DISPATCH(CorrelateKernel)(map, filters, step, results);
  return results;
}

}  // namespace symbio
#endif
