#include "services/segmenter/colour_mixture.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

#include "services/segmenter/colour_kernels.h"

namespace symbio {

ColourMixture::ColourMixture(const Colours& colours, std::span<const float> counts, int size)
    : colours_(&colours),
      gaussians_(1),
      costs_(counts.size()),
      posteriors_(size, counts.size(), 1.0F) {
  Refit(counts);
  while (gaussians_.size() < size) {
    ColourGaussian& widest = *std::ranges::max_element(
        gaussians_, {}, [](const ColourGaussian& one) { return one.weight * one.variances[0]; });
    // The mean and the variance of each half of a normal distribution.
    constexpr double kExplained = 2 / std::numbers::pi;
    const cv::Vec3d shift =
        cv::Vec3d(widest.axes.val) * std::sqrt(kExplained * widest.variances[0]);
    widest.weight /= 2;
    widest.variances[0] = std::max(kMinVariance, (1 - kExplained) * widest.variances[0]);
    ColourGaussian twin = widest;
    widest.mean += shift;
    twin.mean -= shift;
    gaussians_.push_back(twin);
    Evaluate();
    Refit(counts);
  }
}

void ColourMixture::Refit(std::span<const float> counts) {
  const double total = std::reduce(counts.begin(), counts.end());
  if (total == 0) return;
  for (int k = 0; k < gaussians_.size(); ++k) {
    ColourGaussian& gaussian = gaussians_[k];
    const cv::Vec3f centre = gaussian.mean;
    const ColourMoments moments = SumMoments(*colours_, centre, counts, posteriors_[k]);
    const cv::Vec3d shift = moments.first / moments.mass;  // No posterior is quite zero.
    gaussian.weight = moments.mass / total;
    gaussian.mean = cv::Vec3d(centre) + shift;
    // Raising the eigenvalues to a floor is the likeliest covariance that respects the floor.
    const cv::Matx33d covariance = moments.second * (1 / moments.mass) - shift * shift.t();
    const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(
        Eigen::Matrix3d::Map(covariance.val));
    Eigen::Matrix3d::Map(gaussian.axes.val) = solver.eigenvectors().rowwise().reverse();
    Eigen::Vector3d::Map(gaussian.variances.val) =
        solver.eigenvalues().reverse().cwiseMax(kMinVariance);
  }
  Evaluate();
}

void ColourMixture::Evaluate() {
  std::vector<WhitenedGaussian> whitened;
  for (const ColourGaussian& gaussian : gaussians_) {
    double constant = std::log(gaussian.weight);
    cv::Vec3d scales;
    for (int axis = 0; axis < 3; ++axis) {
      constant -= std::log(2 * std::numbers::pi * gaussian.variances[axis]) / 2;
      scales[axis] = 1 / std::sqrt(gaussian.variances[axis]);
    }
    whitened.push_back(
        {gaussian.mean, cv::Matx33d::diag(scales) * gaussian.axes, static_cast<float>(constant)});
  }
  EvaluateMixture(whitened, *colours_, costs_, posteriors_);
}

}  // namespace symbio
