#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "common/image/geometry.h"
#include "common/math/matrix.h"

namespace symbio {

// The connected stretches of likely foreground in a map of chances.
struct Blobs {
  static constexpr int kMeasures = 26;

  explicit Blobs(const cv::Mat1f& chances);

  std::vector<Box> bounds;  // In cells.
  // A row for each measure of size, shape, certainty and surroundings, and a column for each blob.
  Matrix measures;
};

}  // namespace symbio
