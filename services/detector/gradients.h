#pragma once

#include "common/image/mask.h"

namespace symbio {

inline constexpr int kHogOrientations = 9;  // Over half a turn.

// Each pixel's gradient in the colour channel where it is strongest. The outermost pixels have
// none.
struct Gradients {
  cv::Mat1f magnitude;
  cv::Mat1i direction;  // The nearest of 2 x kHogOrientations, turning from +x towards +y.
};

Gradients ComputeGradients(const Image& image);

}  // namespace symbio
