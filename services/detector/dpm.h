// A deformable part model (Felzenszwalb et al., 2010) with the saliency maps of Chai et al.
//
// Three grids share each pyramid level. A root cell is 2 x 2 part cells, and a part cell is
// 2 x 2 saliency bins.
#pragma once

#include <vector>

#include "common/base/status.h"
#include "services/detector/distance_transform.h"
#include "services/detector/hog.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

inline constexpr int kPartCellsPerRootCell = 2;
inline constexpr int kBinsPerPartCell = 2;
inline constexpr int kBinsPerRootCell = kPartCellsPerRootCell * kBinsPerPartCell;

struct Template {
  HogMap filter;
  cv::Mat1f saliency;  // The mean mask under it, in [-1, 1], by bin.

  static Template Zeros(cv::Size cells, int bins_per_cell);
};

struct Part {
  Template appearance;
  cv::Point anchor;  // In part cells from the root's top left. The part lies inside the root.
  Deformation deformation;
};

struct Component {
  Template root;
  std::vector<Part> parts;
  float bias = 0;

  Component Mirrored() const;
};

// Copies share their filters: replace a filter rather than write to it.
using Dpm = std::vector<Component>;

std::vector<cv::Size> RootSizes(const Dpm& dpm);

cv::Mat1f MirroredBins(const cv::Mat1f& bins);

v1::DetectorModel ToMessage(const Dpm& dpm, const v1::DetectorSettings& settings);
absl::StatusOr<Dpm> FromMessage(const v1::DetectorModel& message);

}  // namespace symbio
