#include "services/classifier/doubt.h"

#include <algorithm>
#include <cmath>

#include "common/learning/calibration.h"
#include "common/math/kernels.h"

namespace symbio {

std::vector<float> ConfidenceFeatures(std::span<const float> margins, const Evidence& evidence) {
  return {std::ranges::max(margins), evidence.fit_score, 1};
}

Doubt::Doubt(const v1::ClassifierModel& model)
    : sharpness_(model.sharpness()),
      found_sharpness_(model.found_sharpness() == 0 ? sharpness_ : model.found_sharpness()),
      bend_(model.bend()),
      confidence_(model.confidence().begin(), model.confidence().end()),
      min_confidence_(model.min_confidence()) {}

bool Doubt::IsValid() const {
  const auto is_moderate = [](float value) { return std::abs(value) <= 1e6F; };
  return sharpness_ > 0 && found_sharpness_ > 0 && bend_ >= 0 &&
         is_moderate(sharpness_ + found_sharpness_ + bend_) &&
         (confidence_.empty() ||
          confidence_.size() == ConfidenceFeatures({&sharpness_, 1}, {}).size()) &&
         std::ranges::all_of(confidence_, is_moderate) && min_confidence_ >= 0 &&
         min_confidence_ <= 1;
}

Scores Doubt::Weigh(std::vector<float> margins, const Evidence& evidence) const {
  Scores scores{.probabilities = margins, .min_confidence = min_confidence_};
  Bend(bend_, scores.probabilities);
  for (float& logit : scores.probabilities) logit *= evidence.found ? found_sharpness_ : sharpness_;
  Softmax(scores.probabilities);
  scores.confidence = std::ranges::max(scores.probabilities);
  if (!confidence_.empty()) {
    scores.confidence =
        1 / (1 + std::exp(-Dot(confidence_, ConfidenceFeatures(margins, evidence))));
  }
  scores.margins = std::move(margins);
  return scores;
}

}  // namespace symbio
