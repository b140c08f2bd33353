// The alternation of Chai et al. (section 3.1), written once for the fleet, for the single
// process and for training.
#pragma once

#include <vector>

#include "common/stages/stages.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

struct SymbioticFit {
  PartLayout layout;
  float score = 0;  // The part model's SVM margin.
  Mask mask;        // The whole box, if next to nothing in it stands out as foreground.
  int rounds = 0;
  bool converged = false;  // Otherwise it stopped at the limit of rounds.
};

// Minimises eq. 1 by turns. The parts are placed on appearance alone; then each round segments
// under their saliency, and places them again under the mask. The settings' other methods leave the
// coupling out.
absl::StatusOr<SymbioticFit> FitObject(const DetectorStage& detector,
                                       const SegmenterStage& segmenter, const View& view,
                                       const v1::FitSettings& settings,
                                       std::span<const Pin> pins = {});

// Plain GrabCut, without parts.
absl::StatusOr<Mask> SegmentAlone(const SegmenterStage& segmenter, const View& view, int rounds);

// The foreground, then each part. A mirrored pose is described from the mirror image, so that
// each part is always seen from one side.
std::vector<Region> RegionsOf(const View& view, const PartLayout& layout, const Mask& mask,
                              const v1::FitSettings& settings);

}  // namespace symbio
