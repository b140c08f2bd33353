#include "services/segmenter/grid_cut.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr float kUnitsPerNat = 1024;
constexpr int kForward = GridMaxFlow::kForwardDirections;

// `area` of `image`, with one row in every `row_step`.
cv::Mat SomeRows(const Image& image, const cv::Rect& area, int row_step) {
  return {(area.height - 1) / row_step + 1, area.width, CV_8UC3, image(area).data,
          image.step * row_step};
}

int SquaredDifference(const cv::Vec3b& a, const cv::Vec3b& b) {
  const int red = a[0] - b[0];
  const int green = a[1] - b[1];
  const int blue = a[2] - b[2];
  return red * red + green * green + blue * blue;
}

}  // namespace

float MeanContrast(const Image& image, int row_step) {
  const cv::Rect frame({}, image.size());
  double sum = 0;
  int pairs = 0;
  for (int direction = 0; direction < kForward; ++direction) {
    const cv::Point step = GridMaxFlow::Step(direction);
    const cv::Rect area = frame & (frame - step);
    if (area.empty()) continue;
    const cv::Mat first = SomeRows(image, area, row_step);
    sum += cv::norm(first, SomeRows(image, area + step, row_step), cv::NORM_L2SQR);
    pairs += first.total();
  }
  return static_cast<float>(std::max(sum / std::max(pairs, 1), 1e-6));
}

GridCut::GridCut(const Image& image, const Mask& open, const Mask& labels, float smoothness,
                 float mean_contrast)
    : max_gain_(2 * kForward * smoothness + 1), flow_(open), gains_(flow_.points().size()) {
  constexpr float kLeastExponent = -30;
  const float scale = -0.5F / mean_contrast;
  const cv::Rect frame({}, image.size());
  std::vector<cv::Point> from(pixels().size());
  std::vector<float> likeness(from.size());
  for (int direction = 0; direction < 2 * kForward; ++direction) {
    const cv::Point step = GridMaxFlow::Step(direction);
    size_t count = 0;
    for (const cv::Point pixel : pixels()) {
      const cv::Point neighbour = pixel + step;
      // A pair of open pixels is taken once, forwards.
      if (!frame.contains(neighbour) || (direction >= kForward && open(neighbour) != 0)) continue;
      from[count] = pixel;
      likeness[count++] =
          std::max(kLeastExponent, scale * SquaredDifference(image(pixel), image(neighbour)));
    }
    Exp(std::span(likeness).first(count));
    const auto weight = static_cast<float>(kUnitsPerNat * smoothness / cv::norm(step));
    for (size_t i = 0; i < count; ++i) {
      const int cost = cvRound(weight * likeness[i]);
      if (const cv::Point neighbour = from[i] + step; open(neighbour) != 0) {
        flow_.Connect(from[i], direction, cost);
      } else {
        flow_.AddTerminal(from[i], labels(neighbour) != 0 ? cost : -cost);
      }
    }
  }
}

void GridCut::Solve(std::span<const float> gains, Mask& labels) {
  for (int i = 0; i < gains_.size(); ++i) {
    const int gain = cvRound(kUnitsPerNat * std::clamp(gains[i], -max_gain_, max_gain_));
    flow_.AddTerminal(pixels()[i], gain - std::exchange(gains_[i], gain));
  }
  flow_.Solve();
  for (const cv::Point pixel : pixels()) labels(pixel) = flow_.OnSourceSide(pixel) ? 1 : 0;
}

}  // namespace symbio
