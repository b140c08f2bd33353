#include "tests/support/energy.h"

#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

#include "tests/support/testing.h"

namespace symbio {
namespace {

template <typename Visit>
void ForEachNeighbourPair(cv::Size size, const Visit& visit) {
  for (int i = 0; i < size.area(); ++i) {
    const cv::Point pixel(i % size.width, i / size.width);
    for (const cv::Point step : {cv::Point(1, 0), {-1, 1}, {0, 1}, {1, 1}}) {
      if (cv::Rect({}, size).contains(pixel + step)) visit(pixel, pixel + step);
    }
  }
}

Template RandomTemplate(cv::Size cells, int bins_per_cell, Random& random) {
  return {{0.1 * RandomMap({cells.width * kHogChannels, cells.height}, random)},
          0.2 + 0.8 * RandomMap(cells * bins_per_cell, random)};
}

}  // namespace

double ColourCost(const ColourMixture& mixture, const cv::Vec3d& colour) {
  long double density = 0;
  for (const ColourGaussian& gaussian : mixture.gaussians()) {
    const cv::Matx33d covariance =
        gaussian.axes.t() * cv::Matx33d::diag(gaussian.variances) * gaussian.axes;
    const cv::Vec3d offset = colour - gaussian.mean;
    density += gaussian.weight * std::exp(-0.5L * offset.dot(covariance.inv() * offset)) /
               std::sqrt(std::pow(2 * std::numbers::pi, 3) * cv::determinant(covariance));
  }
  return static_cast<double>(-std::log(density));
}

double GrabCutEnergy(const Image& image, const Mask& mask, std::span<const ColourMixture> mixtures,
                     const v1::SegmenterSettings& settings) {
  const int step = 256 >> settings.colour_bits();
  double energy = 0;
  for (int i = 0; i < image.total(); ++i) {
    cv::Vec3d colour;
    for (int channel = 0; channel < 3; ++channel)
      colour[channel] = image(i)[channel] - image(i)[channel] % step + (step - 1) / 2.0;
    energy += ColourCost(mixtures[mask(i)], colour);
  }
  const auto contrast = [&](cv::Point a, cv::Point b) {
    return cv::norm(cv::Vec3d(image(a)) - cv::Vec3d(image(b)), cv::NORM_L2SQR);
  };
  double sum = 0;
  int pairs = 0;
  ForEachNeighbourPair(image.size(), [&](cv::Point a, cv::Point b) {
    sum += contrast(a, b);
    ++pairs;
  });
  ForEachNeighbourPair(image.size(), [&](cv::Point a, cv::Point b) {
    if (mask(a) != mask(b))
      energy +=
          settings.smoothness() * std::exp(-contrast(a, b) * pairs / sum / 2) / cv::norm(a - b);
  });
  return energy;
}

double FilterScore(const Template& placed, const HogMap& features, cv::Point at) {
  double score = 0;
  const cv::Mat1f& weights = placed.filter.values;
  for (int y = 0; y < weights.rows; ++y) {
    for (int i = 0; i < weights.cols; ++i)
      score += weights(y, i) * features.values(at.y + y, at.x * kHogChannels + i);
  }
  return score;
}

double Agreement(const Template& placed, const LevelGrid& grid, cv::Point bin, const Mask& mask) {
  double agreement = 0;
  for (int y = 0; y < placed.saliency.rows; ++y) {
    for (int x = 0; x < placed.saliency.cols; ++x) {
      const cv::Rect pixels = grid.Pixels({bin.x + x, bin.y + y, 1, 1});
      for (int i = 0; i < pixels.area(); ++i) {
        const cv::Point pixel = pixels.tl() + cv::Point(i % pixels.width, i / pixels.width);
        const bool foreground = cv::Rect({}, mask.size()).contains(pixel) && mask(pixel) != 0;
        agreement += (foreground ? 1.0 : -1.0) * placed.saliency(y, x) / pixels.area();
      }
    }
  }
  return agreement;
}

double PlacementScore(const Component& pose, const Level& level, const Placement& placement) {
  double score = pose.bias + FilterScore(pose.root, level.root_features, placement.site.at);
  for (int i = 0; i < pose.parts.size(); ++i) {
    const cv::Point move = placement.parts[i] - 2 * placement.site.at - pose.parts[i].anchor;
    const auto [xx, x, yy, y] = pose.parts[i].deformation;
    score += FilterScore(pose.parts[i].appearance, level.part_features, placement.parts[i]) -
             (xx * move.x * move.x + x * move.x + yy * move.y * move.y + y * move.y);
  }
  return score;
}

double PlacementAgreement(const Component& pose, const Level& level, const Placement& placement,
                          const Mask& mask) {
  double sum = Agreement(pose.root, level.grid, 4 * placement.site.at, mask);
  for (int i = 0; i < pose.parts.size(); ++i)
    sum += Agreement(pose.parts[i].appearance, level.grid, 2 * placement.parts[i], mask);
  return sum / pose.root.saliency.total();
}

Dpm RandomDpm(std::span<const cv::Size> roots, int parts, Random& random) {
  const auto between = [&](double low, double high) {
    return static_cast<float>(Uniform(low, high, random));
  };
  Dpm dpm;
  for (const cv::Size cells : roots) {
    Component& component = dpm.emplace_back(RandomTemplate(cells, kBinsPerRootCell, random));
    component.bias = between(-0.1, 0.1);
    for (int i = 0; i < parts; ++i) {
      component.parts.push_back(
          {RandomTemplate({3, 3}, kBinsPerPartCell, random),
           {Below(2 * cells.width - 2, random), Below(2 * cells.height - 2, random)},
           {between(0.01, 0.05), between(-0.03, 0.03), between(0.01, 0.05), between(-0.03, 0.03)}});
    }
  }
  return dpm;
}

}  // namespace symbio
