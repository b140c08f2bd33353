#include "services/segmenter/grid_cut.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

constexpr float kUnitsPerNat = 1024;
constexpr int kForward = GridMaxFlow::kForwardDirections;

double MeanSquaredDifference(const Image& image) {
  const cv::Rect frame({}, image.size());
  double sum = 0;
  int pairs = 0;
  for (int direction = 0; direction < kForward; ++direction) {
    const cv::Point step = GridMaxFlow::Step(direction);
    const cv::Rect first = frame & (frame - step);
    if (first.empty()) continue;
    sum += cv::norm(image(first), image(first + step), cv::NORM_L2SQR);
    pairs += first.area();
  }
  return sum / std::max(pairs, 1);
}

}  // namespace

GridCut::GridCut(const Image& image, const Mask& open, const Mask& labels, float smoothness)
    : bounds_(cv::boundingRect(open)),
      max_gain_(2 * kForward * smoothness + 1),
      flow_(bounds_.size()) {
  cv::findNonZero(open, pixels_);
  gains_.resize(pixels_.size());
  const auto contrast = static_cast<float>(0.5 / std::max(MeanSquaredDifference(image), 1e-6));
  const cv::Rect frame({}, image.size());
  for (int direction = 0; direction < 2 * kForward; ++direction) {
    const cv::Point step = GridMaxFlow::Step(direction);
    const auto weight = static_cast<float>(kUnitsPerNat * smoothness / cv::norm(step));
    for (const cv::Point pixel : pixels_) {
      const cv::Point neighbour = pixel + step;
      if (!frame.contains(neighbour) || (open(neighbour) != 0 && direction >= kForward)) continue;
      const cv::Vec3i difference = cv::Vec3i(image(pixel)) - cv::Vec3i(image(neighbour));
      const int cost =
          cvRound(weight * std::exp(-std::min(contrast * difference.dot(difference), 30.0F)));
      const int node = flow_.NodeAt(pixel - bounds_.tl());
      if (open(neighbour) != 0) {
        flow_.Connect(node, direction, cost);
      } else {
        flow_.AddTerminal(node, labels(neighbour) != 0 ? cost : -cost);
      }
    }
  }
}

void GridCut::Solve(std::span<const float> gains, Mask& labels) {
  for (int i = 0; i < pixels_.size(); ++i) {
    const int gain = cvRound(kUnitsPerNat * std::clamp(gains[i], -max_gain_, max_gain_));
    flow_.AddTerminal(flow_.NodeAt(pixels_[i] - bounds_.tl()),
                      gain - std::exchange(gains_[i], gain));
  }
  flow_.Solve();
  for (const cv::Point pixel : pixels_) {
    labels(pixel) = flow_.OnSourceSide(flow_.NodeAt(pixel - bounds_.tl())) ? 1 : 0;
  }
}

}  // namespace symbio
