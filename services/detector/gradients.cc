#include "services/detector/gradients.h"

#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "services/detector/gradients.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

void GradientsKernel(const std::array<cv::Mat, 3>& channels, Gradients& result) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const hn::Rebind<uint8_t, Floats> bytes;
  // Within a quadrant, a direction is the number of these slopes that the gradient exceeds.
  std::array<float, kHogOrientations / 2> slopes{};
  for (int i = 0; i < slopes.size(); ++i) {
    slopes[i] = std::tan((i + 0.5F) * std::numbers::pi_v<float> / kHogOrientations);
  }
  const int columns = channels[0].cols;
  for (int y = 1; y + 1 < channels[0].rows; ++y) {
    const std::array rows = {channels[0].ptr(y, 1), channels[1].ptr(y, 1), channels[2].ptr(y, 1)};
    float* magnitudes = result.magnitude[y] + 1;
    int32_t* directions = result.direction[y] + 1;
    ForEachVector(columns - 2, [&](auto lanes) SYMBIO_INLINE {
      const auto difference = [&](const uint8_t* centre, int step) SYMBIO_INLINE {
        return hn::ConvertTo(d, hn::Sub(hn::PromoteTo(ints, lanes.Load(bytes, centre + step)),
                                        hn::PromoteTo(ints, lanes.Load(bytes, centre - step))));
      };
      FloatVector dx = hn::Zero(d), dy = dx, squared = dx;
      for (const uint8_t* row : rows) {
        const FloatVector x = difference(row, 1);
        const FloatVector y = difference(row, columns);
        const FloatVector length = hn::MulAdd(x, x, hn::Mul(y, y));
        const auto stronger = hn::Gt(length, squared);
        dx = hn::IfThenElse(stronger, x, dx);
        dy = hn::IfThenElse(stronger, y, dy);
        squared = hn::Max(length, squared);
      }
      FloatVector direction = hn::Zero(d);
      for (const float slope : slopes) {
        const auto steeper = hn::Gt(hn::Abs(dy), hn::Mul(hn::Abs(dx), hn::Set(d, slope)));
        direction = hn::Add(direction, hn::IfThenElseZero(steeper, hn::Set(d, 1)));
      }
      // Reflect into the upper half turn, then add half a turn if the gradient points the other
      // way.
      const FloatVector half_turn = hn::Set(d, kHogOrientations);
      const auto reflected = hn::Lt(hn::Mul(dx, dy), hn::Zero(d));
      direction = hn::IfThenElse(reflected, hn::Sub(half_turn, direction), direction);
      const auto opposite = hn::Lt(hn::IfThenElse(hn::Eq(dy, hn::Zero(d)), dx, dy), hn::Zero(d));
      direction = hn::Add(direction, hn::IfThenElseZero(opposite, half_turn));
      direction = hn::IfThenZeroElse(hn::Eq(direction, hn::Add(half_turn, half_turn)), direction);
      lanes.Store(hn::Sqrt(squared), d, magnitudes);
      lanes.Store(hn::ConvertTo(ints, direction), ints, directions);
    });
  }
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(GradientsKernel);

Gradients ComputeGradients(const Image& image) {
  std::array<cv::Mat, 3> channels;
  cv::split(image, channels.data());
  Gradients result{cv::Mat1f::zeros(image.size()), cv::Mat1i::zeros(image.size())};
  if (image.cols > 2) HWY_DYNAMIC_DISPATCH(GradientsKernel)(channels, result);
  return result;
}

}  // namespace symbio
#endif
