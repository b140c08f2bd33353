#pragma once

#include <span>
#include <vector>

#include "common/base/random.h"

namespace symbio {

struct SvmExample {
  std::vector<float> features;
  float sign = 1;  // +1 or -1.
  float dual = 0;  // In [0, C], and 0 outside the margin. The solver starts from it and updates it.
};

struct LinearSvmOptions {
  float cost = 1;  // C.
  // The weights at these indices may not fall below `lower_bound`.
  std::vector<int> bounded;
  float lower_bound = 0;
  float tolerance = 0.05F;  // Of the dual's projected gradient, in margins.
  int max_epochs = 100;
};

// Minimises |w|^2 / 2 + C x (the sum of hinge losses) by dual coordinate descent (Hsieh et al.,
// 2008). There is no bias: append a constant feature. `examples` must not be empty.
std::vector<float> TrainLinearSvm(std::span<SvmExample> examples, const LinearSvmOptions& options,
                                  Random& random);

// One coordinate's step. `margin` is the example's sign times its score, and `curvature` its
// squared norm. Returns the new dual, and raises `violation` to this one's if that is larger.
float DualStep(float dual, float margin, float curvature, float cost, float& violation);

}  // namespace symbio
