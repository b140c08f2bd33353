#pragma once

#include <span>
#include <vector>

#include "common/math/matrix.h"

namespace symbio {

// Each SVM score x becomes asinh(bend x (x + 1)) / bend, so that a lead counts for less the higher
// the scores are. A bend of 0 changes nothing.
void Bend(float bend, std::span<float> scores);

// The factor s for which softmax(s x bent scores) best predicts `labels` (temperature scaling, Guo
// et al., 2017). `scores` must come from models that did not train on these samples. As in Platt
// scaling, n samples show a label with probability (n + 1) / (n + 2) at most, so that a few
// easy ones do not teach certainty.
float FitSharpness(Matrix scores, std::span<const int> labels, float bend = 0);

// The bend under which that factor predicts best.
float FitBend(const Matrix& scores, std::span<const int> labels);

struct WeightedExample {
  std::vector<float> features;
  bool positive = false;
  float weight = 1;
};

// The weights of a logistic regression on a few features, under a faint prior towards zero. There
// is no bias: append a constant feature. `examples` must not be empty.
std::vector<float> FitLogistic(std::span<const WeightedExample> examples);

}  // namespace symbio
