#include "services/detector/distance_transform.h"

#include <limits>
#include <vector>

namespace symbio {
namespace {

// The upper envelope of the parabolas p -> scores[q] - square (q - p)^2 - linear (q - p).
class Envelope {
 public:
  Envelope(int size, float square, float linear)
      : square_(square), linear_(linear), places_(size), heights_(size), starts_(size + 1) {}

  // Calls `emit(p - first, value, q)` for each p in [first, first + count).
  template <typename Emit>
  void Evaluate(const float* scores, int first, int count, const Emit& emit) {
    // Less a term that all share, parabola q is the line height(q) + 2 square q p.
    int top = -1;
    for (int q = 0; q < places_.size(); ++q) {
      const float height = scores[q] - (square_ * q + linear_) * q;
      float start = std::numeric_limits<float>::lowest();
      for (; top >= 0; --top) {
        start = (heights_[top] - height) / (2 * square_ * (q - places_[top]));
        if (start > starts_[top] || top == 0) break;
      }
      ++top;
      places_[top] = q;
      heights_[top] = height;
      starts_[top] = start;
    }
    for (int p = first, piece = 0; p < first + count; ++p) {
      while (piece < top && starts_[piece + 1] < p) ++piece;
      const int move = places_[piece] - p;
      emit(p - first, scores[places_[piece]] - (square_ * move + linear_) * move, places_[piece]);
    }
  }

 private:
  float square_;
  float linear_;
  std::vector<int> places_;
  std::vector<float> heights_;
  std::vector<float> starts_;
};

}  // namespace

DistanceTransform::DistanceTransform(const cv::Mat1f& scores, const Deformation& deformation,
                                     const cv::Rect& anchors)
    : origin_(anchors.tl()),
      values_(anchors.width, anchors.height),
      best_y_(anchors.width, anchors.height),
      best_x_(anchors.width, scores.rows) {
  cv::Mat1f across(anchors.width, scores.rows);
  Envelope along_x(scores.cols, deformation.xx, deformation.x);
  for (int y = 0; y < scores.rows; ++y) {
    along_x.Evaluate(scores[y], anchors.x, anchors.width, [&](int x, float value, int place) {
      across(x, y) = value;
      best_x_(x, y) = place;
    });
  }
  Envelope along_y(scores.rows, deformation.yy, deformation.y);
  for (int x = 0; x < anchors.width; ++x) {
    along_y.Evaluate(across[x], anchors.y, anchors.height, [&](int y, float value, int place) {
      values_(x, y) = value;
      best_y_(x, y) = place;
    });
  }
}

cv::Point DistanceTransform::Place(cv::Point anchor) const {
  const int y = best_y_(anchor.x - origin_.x, anchor.y - origin_.y);
  return {best_x_(anchor.x - origin_.x, y), y};
}

}  // namespace symbio
