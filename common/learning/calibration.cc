#include "common/learning/calibration.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <limits>

#include "common/math/kernels.h"

namespace symbio {

void Bend(float bend, std::span<float> scores) {
  if (bend == 0) return;
  for (float& score : scores) score = std::asinh(bend * (score + 1)) / bend;
}

float FitSharpness(Matrix scores, std::span<const int> labels, float bend) {
  Bend(bend, Values(scores));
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

float FitBend(const Matrix& scores, std::span<const int> labels) {
  float chosen = 0;
  double least = std::numeric_limits<double>::infinity();
  for (const float bend : {0.0F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 6.0F}) {
    Matrix logits = scores;
    Bend(bend, Values(logits));
    logits *= FitSharpness(logits, labels);
    double loss = 0;
    for (int i = 0; i < logits.rows(); ++i) {
      loss -= logits(i, labels[i]);
      loss += Softmax(Row(logits, i));
    }
    if (loss < least) {
      least = loss;
      chosen = bend;
    }
  }
  return chosen;
}

std::vector<float> FitLogistic(std::span<const WeightedExample> examples) {
  constexpr int kNewtonSteps = 25;
  constexpr double kPrior = 0.02;
  const int size = examples.front().features.size();
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(size);
  for (int step = 0; step < kNewtonSteps; ++step) {
    Eigen::VectorXd gradient = kPrior * weights;
    Eigen::MatrixXd curvature = kPrior * Eigen::MatrixXd::Identity(size, size);
    for (const auto& [features, positive, weight] : examples) {
      const Eigen::VectorXd x = Eigen::VectorXf::Map(features.data(), size).cast<double>();
      const double chance = 1 / (1 + std::exp(-weights.dot(x)));
      gradient += weight * (chance - (positive ? 1 : 0)) * x;
      curvature += weight * chance * (1 - chance) * x * x.transpose();
    }
    weights -= curvature.ldlt().solve(gradient);
  }
  return {weights.begin(), weights.end()};
}

}  // namespace symbio
