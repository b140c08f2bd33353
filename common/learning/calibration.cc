#include "common/learning/calibration.h"

#include <cmath>

#include "common/math/kernels.h"

namespace symbio {

float FitSharpness(const Matrix& scores, std::span<const int> labels) {
  const double doubt = 1.0 / (scores.rows() + 2);
  // The cross-entropy is convex in s. Its slope is the expected score less the target's.
  double target = 0;
  for (int i = 0; i < scores.rows(); ++i) {
    const double own = scores(i, labels[i]);
    target += (1 - doubt) * own + doubt * (scores.row(i).sum() - own) / (scores.cols() - 1);
  }
  float low = 1e-2F;
  float high = 1e3F;
  RowVector probabilities;
  while (high > low * 1.001F) {
    const float middle = std::sqrt(low * high);
    double expected = 0;
    for (int i = 0; i < scores.rows(); ++i) {
      probabilities = middle * scores.row(i);
      Softmax(Values(probabilities));
      expected += Dot(Values(probabilities), Row(scores, i));
    }
    (expected > target ? high : low) = middle;
  }
  return low;
}

}  // namespace symbio
