#pragma once

#include "common/image/mask.h"
#include "tools/datasets/dataset.h"

namespace symbio {

// An object's segmentation as the data gives it.
struct TrueMask {
  Mask object;
  Mask known;  // 0 on VOC's void pixels, which count neither for nor against.

  static absl::StatusOr<TrueMask> Read(const Photo& photo, const LabelledObject& object);

  // Intersection over union with `mask`, which has the same size. 1 if both are empty.
  double Overlap(const Mask& mask) const;
};

}  // namespace symbio
