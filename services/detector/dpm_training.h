// Learns a part model and its saliency maps from boxes alone (Chai et al., section 3.2).
#pragma once

#include <cstdint>
#include <span>

#include "services/detector/search_space.h"

namespace symbio {

struct DpmTrainingSet {
  std::span<const View> objects;  // Not empty.
  std::span<const Mask> masks;    // Each object's GrabCut segmentation.
  std::span<const Scene> scenes;  // Not empty.
  v1::DetectorSettings settings;
  uint64_t seed = 0;
  int threads = 1;
  std::span<const std::vector<Pin>> pins;  // Empty, or each object's annotated parts.
  bool salient_parts = true;               // Whether the masks guide the discovery of parts.
};

// Groups the objects by the shape of their boxes and by which way they face, then trains a root
// for each group by latent SVM, and averages its saliency.
Dpm TrainRoots(const DpmTrainingSet& data);

// Discovers parts on trained roots, trains the whole model, and averages all saliency maps.
Dpm TrainParts(const DpmTrainingSet& data, Dpm dpm);

}  // namespace symbio
