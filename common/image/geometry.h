#pragma once

#include <opencv2/core/types.hpp>
#include <span>

#include "common/base/status.h"

namespace symbio {
namespace v1 {
class Box;
}

// A rectangle in continuous pixel coordinates: the first pixel spans 0 to 1.
using Box = cv::Rect2d;

// Intersection over union; 0 if both are empty.
double Overlap(const Box& a, const Box& b);

// The part of `box` inside an image. Fails if the box is not finite, empty or wholly outside.
absl::StatusOr<Box> ClipBox(const Box& box, cv::Size image);

// Scales, then shifts.
struct Transform {
  cv::Point2d scale{1, 1};
  cv::Point2d shift;

  Box operator()(const Box& box) const;
  Transform Inverse() const;
};

// The transform that takes `from` onto `to`.
Transform MapOnto(const Box& from, const Box& to);

cv::Rect Grown(const cv::Rect& rect, int margin);

// The whole pixels that `box` touches.
cv::Rect Covering(const Box& box);

// The largest box, no more oblong than 4:3, that fits in `frame` to one side of all `objects`. It
// may be empty.
Box BoxBeside(std::span<const Box> objects, const Box& frame);

Box FromMessage(const v1::Box& message);
void ToMessage(const Box& box, v1::Box& message);

}  // namespace symbio
