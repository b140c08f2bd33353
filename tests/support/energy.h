// The terms of eq. 1 (Chai et al.), written plainly from docs/fit.md, with none of the solvers'
// tables, transforms or kernels.
#pragma once

#include <span>

#include "common/base/random.h"
#include "services/detector/dpm_search.h"
#include "services/segmenter/colour_mixture.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

double ColourCost(const ColourMixture& mixture, const cv::Vec3d& colour);

// Colour and smoothness, in nats. `mixtures` is the background's, then the foreground's.
double GrabCutEnergy(const Image& image, const Mask& mask, std::span<const ColourMixture> mixtures,
                     const v1::SegmenterSettings& settings);

// A template with its top left at `at`, in cells of `features`.
double FilterScore(const Template& placed, const HogMap& features, cv::Point at);
// A template with its top left at `bin` of `grid`, before the division by the root's bins.
double Agreement(const Template& placed, const LevelGrid& grid, cv::Point bin, const Mask& mask);

double PlacementScore(const Component& pose, const Level& level, const Placement& placement);
double PlacementAgreement(const Component& pose, const Level& level, const Placement& placement,
                          const Mask& mask);

// Random filters and deformation costs, and saliency that leans to the foreground.
Dpm RandomDpm(std::span<const cv::Size> roots, int parts, Random& random);

}  // namespace symbio
