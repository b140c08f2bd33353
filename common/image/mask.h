#pragma once

#include <opencv2/core/mat.hpp>

#include "common/base/status.h"
#include "common/image/geometry.h"

namespace symbio {
namespace v1 {
class Mask;
}

// Pixels in the order red, green, blue.
using Image = cv::Mat3b;

// 1 for foreground and 0 for background.
using Mask = cv::Mat1b;

// The longest side of a view, and so of a mask in a message.
inline constexpr int kMaxViewSide = 2048;

// A mask whose foreground is `rect`, which must lie inside it.
Mask RectMask(cv::Size size, const cv::Rect& rect);

// Run-length coding. The message's box is not touched.
void ToMessage(const Mask& mask, v1::Mask& message);
absl::StatusOr<Mask> FromMessage(const v1::Mask& message);

// Stretches `mask` over `extent` of an otherwise background image of size `size`.
Mask PlaceMask(const Mask& mask, const Box& extent, cv::Size size);

}  // namespace symbio
