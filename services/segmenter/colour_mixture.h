#pragma once

#include <opencv2/core/matx.hpp>
#include <span>
#include <vector>

#include "services/segmenter/palette.h"

namespace symbio {

struct ColourGaussian {
  double weight = 1;
  cv::Vec3d mean;
  cv::Matx33d axes;     // Unit rows, by falling variance.
  cv::Vec3d variances;  // Along the axes.
};

// A mixture of full-covariance Gaussians in RGB, fitted to counts of a palette's colours.
class ColourMixture {
 public:
  // No variance falls below this, so that a flat colour has a finite density.
  static constexpr double kMinVariance = 8;

  // Starts from one Gaussian, and splits the widest until there are `size`. `colours` must outlive
  // this, and `counts` must not be all zero.
  ColourMixture(const Colours& colours, std::span<const float> counts, int size);

  // One step of expectation-maximisation, which never raises the sum of count x cost.
  void Refit(std::span<const float> counts);

  // -log density, for each colour.
  const std::vector<float>& costs() const { return costs_; }
  const std::vector<ColourGaussian>& gaussians() const { return gaussians_; }

 private:
  void Evaluate();

  const Colours* colours_;
  std::vector<ColourGaussian> gaussians_;
  std::vector<float> costs_;
  cv::Mat1f posteriors_;  // Gaussians x colours.
};

}  // namespace symbio
