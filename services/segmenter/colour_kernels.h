// The inner loops of ColourMixture.
#pragma once

#include <opencv2/core/matx.hpp>
#include <span>

#include "services/segmenter/palette.h"

namespace symbio {

// log(weight x density) at x is constant - |whitening (x - mean)|^2 / 2.
struct WhitenedGaussian {
  cv::Vec3f mean;
  cv::Matx33f whitening;
  float constant;
};

// Writes each colour's -log density under the mixture, and in row k of `posteriors` its posterior
// for Gaussian k.
void EvaluateMixture(std::span<const WhitenedGaussian> gaussians, const Colours& colours,
                     std::span<float> costs, cv::Mat1f& posteriors);

// Sums of 1, x and x x', where x is a colour less `centre`, weighted by count x posterior.
struct ColourMoments {
  double mass = 0;
  cv::Vec3d first;
  cv::Matx33d second;
};

ColourMoments SumMoments(const Colours& colours, const cv::Vec3f& centre,
                         std::span<const float> counts, const float* posteriors);

}  // namespace symbio
