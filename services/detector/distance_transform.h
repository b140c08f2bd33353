#pragma once

#include <opencv2/core/mat.hpp>

namespace symbio {

// The cost of moving a part by (dx, dy) cells from its anchor. `xx` and `yy` are positive.
struct Deformation {
  float xx = 0.1F;
  float x = 0;
  float yy = 0.1F;
  float y = 0;

  float Cost(cv::Point move) const {
    return (xx * move.x + x) * move.x + (yy * move.y + y) * move.y;
  }
};

// The generalised distance transform (Felzenszwalb and Huttenlocher, 2012): for each anchor, the
// place q that maximises scores(q) - Cost(q - anchor). It takes linear time.
class DistanceTransform {
 public:
  // Answers for the anchors in `anchors`, a rectangle inside `scores`.
  DistanceTransform(const cv::Mat1f& scores, const Deformation& deformation,
                    const cv::Rect& anchors);

  float Value(cv::Point anchor) const {
    return values_(anchor.x - origin_.x, anchor.y - origin_.y);
  }
  cv::Point Place(cv::Point anchor) const;

 private:
  cv::Point origin_;
  // All three are transposed: a row for each column of anchors.
  cv::Mat1f values_;
  cv::Mat1i best_y_;  // For each anchor.
  cv::Mat1i best_x_;  // For each row of the scores.
};

}  // namespace symbio
