#pragma once

#include <span>

#include "common/math/matrix.h"

namespace symbio {

// The factor s for which softmax(s x scores) best predicts `labels` (temperature scaling, Guo et
// al., 2017). `scores` must come from models that did not train on these samples. As in Platt
// scaling, n samples show a label with probability (n + 1) / (n + 2) at most, so that a few
// easy ones do not teach certainty.
float FitSharpness(const Matrix& scores, std::span<const int> labels);

}  // namespace symbio
