// How steadily parts land on the same places of objects: the error with which they predict the
// annotated points.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

// An annotated object, and how a part model lay on it.
struct PlacedObject {
  LabelledObject object;
  int component = 0;
  bool mirrored = false;
  std::vector<cv::Point2d> centres;  // Of its parts, in pixels of the photo.
};

// What a point is predicted from.
enum class Clues : uint8_t {
  kNone,   // The prediction is its mean place in the box.
  kPose,   // The same for each component, after undoing the mirroring.
  kParts,  // A linear map of the parts' centres, for each component, after undoing the mirroring.
};

// Fits a least-squares predictor of each point to the objects of `train` on which it is visible, in
// coordinates relative to the box. Returns the mean distance from the visible points of `test`, as
// a share of the box's longer side. Undoing the mirroring also swaps "left" and "right" in names.
// Objects without a box and points without a predictor are left out; nothing if none remains.
std::optional<double> PointError(std::span<const PlacedObject> train,
                                 std::span<const PlacedObject> test, Clues clues);

}  // namespace symbio
