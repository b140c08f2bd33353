#include "common/learning/linear_svm.h"

#include <algorithm>
#include <cmath>

#include "common/math/kernels.h"

namespace symbio {

float DualStep(float dual, float margin, float curvature, float cost, float& violation) {
  const float stepped = std::clamp(dual + (1 - margin) / curvature, 0.0F, cost);
  if (stepped != dual) violation = std::max(violation, std::abs(1 - margin));
  return stepped;
}

std::vector<float> TrainLinearSvm(std::span<SvmExample> examples, const LinearSvmOptions& options,
                                  Random& random) {
  // The weights are this sum of the examples, raised to their bounds.
  std::vector<float> sum(examples.front().features.size());
  std::vector<float> curvatures;
  for (const SvmExample& example : examples) {
    AddScaled(example.dual * example.sign, example.features, sum);
    curvatures.push_back(std::max(Dot(example.features, example.features), 1e-12F));
  }
  for (int epoch = 0; epoch < options.max_epochs; ++epoch) {
    float violation = 0;
    for (const int i : Permutation(examples.size(), random)) {
      SvmExample& example = examples[i];
      float score = Dot(sum, example.features);
      for (const int j : options.bounded) {
        score += std::max(options.lower_bound - sum[j], 0.0F) * example.features[j];
      }
      const float dual =
          DualStep(example.dual, example.sign * score, curvatures[i], options.cost, violation);
      if (dual == example.dual) continue;
      AddScaled((dual - example.dual) * example.sign, example.features, sum);
      example.dual = dual;
    }
    if (violation < options.tolerance) break;
  }
  for (const int j : options.bounded) sum[j] = std::max(sum[j], options.lower_bound);
  return sum;
}

}  // namespace symbio
