#include "services/classifier/doubt.h"

#include <algorithm>
#include <cmath>

#include "common/learning/calibration.h"
#include "common/math/kernels.h"
#include "common/math/matrix.h"

namespace symbio {
namespace {

constexpr int kFeatures = 3;

bool IsModerate(float value) { return std::abs(value) <= 1e6F; }

bool AreWeights(std::span<const float> weights) {
  return (weights.empty() || weights.size() == kFeatures) &&
         std::ranges::all_of(weights, IsModerate);
}

float Logistic(std::span<const float> weights, const std::vector<float>& features) {
  return 1 / (1 + std::exp(-Dot(weights, features)));
}

}  // namespace

std::vector<float> ScoreFeatures(std::span<const float> margins) {
  const Eigen::ArrayXd all = Eigen::ArrayXf::Map(margins.data(), margins.size()).cast<double>();
  const double deviation = std::sqrt((all - all.mean()).square().mean());
  const double standing = deviation > 0 ? (all.maxCoeff() - all.mean()) / deviation : 0;
  return {std::ranges::max(margins), static_cast<float>(standing), 1};
}

std::vector<float> FitFeatures(const Evidence& evidence) {
  return {evidence.fit_score, evidence.found ? 1.0F : 0.0F, 1};
}

Doubt::Doubt(const v1::ClassifierModel& model)
    : given_{model.sharpness(), model.min_confidence()},
      found_{model.found_sharpness() == 0 ? model.sharpness() : model.found_sharpness(),
             model.found_min_confidence()},
      bend_(model.bend()),
      right_(model.right().begin(), model.right().end()),
      belongs_(model.belongs().begin(), model.belongs().end()) {}

bool Doubt::IsValid() const {
  const auto is_valid = [](const Source& source) {
    return source.sharpness > 0 && IsModerate(source.sharpness) && source.min_confidence >= 0 &&
           source.min_confidence <= 1;
  };
  return is_valid(given_) && is_valid(found_) && bend_ >= 0 && IsModerate(bend_) &&
         AreWeights(right_) && AreWeights(belongs_);
}

Scores Doubt::Weigh(std::vector<float> margins, const Evidence& evidence) const {
  const Source& source = evidence.found ? found_ : given_;
  Scores scores{.probabilities = margins, .min_confidence = source.min_confidence};
  Bend(bend_, scores.probabilities);
  for (float& logit : scores.probabilities) logit *= source.sharpness;
  Softmax(scores.probabilities);
  scores.confidence = right_.empty() ? std::ranges::max(scores.probabilities)
                                     : Logistic(right_, ScoreFeatures(margins));
  if (!belongs_.empty()) scores.confidence *= Logistic(belongs_, FitFeatures(evidence));
  scores.margins = std::move(margins);
  return scores;
}

}  // namespace symbio
