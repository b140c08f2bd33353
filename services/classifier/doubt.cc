#include "services/classifier/doubt.h"

#include <algorithm>
#include <cmath>

#include "common/math/kernels.h"

namespace symbio {

std::vector<float> PresenceFeatures(std::span<const float> margins, const Evidence& evidence) {
  return {std::ranges::max(margins), evidence.fit_score, 1};
}

Doubt::Doubt(const v1::ClassifierModel& model)
    : sharpness_(model.sharpness()),
      found_sharpness_(model.found_sharpness() == 0 ? sharpness_ : model.found_sharpness()),
      presence_(model.presence().begin(), model.presence().end()),
      min_confidence_(model.min_confidence()) {}

bool Doubt::IsValid() const {
  const auto is_moderate = [](float value) { return std::abs(value) <= 1e6F; };
  return sharpness_ > 0 && found_sharpness_ > 0 && is_moderate(sharpness_ + found_sharpness_) &&
         (presence_.empty() || presence_.size() == PresenceFeatures({&sharpness_, 1}, {}).size()) &&
         std::ranges::all_of(presence_, is_moderate) && min_confidence_ >= 0 &&
         min_confidence_ <= 1;
}

Scores Doubt::Weigh(std::vector<float> margins, const Evidence& evidence) const {
  Scores scores{.probabilities = std::vector<float>(margins.size()),
                .min_confidence = min_confidence_};
  AddScaled(evidence.found ? found_sharpness_ : sharpness_, margins, scores.probabilities);
  Softmax(scores.probabilities);
  if (!presence_.empty()) {
    scores.presence = 1 / (1 + std::exp(-Dot(presence_, PresenceFeatures(margins, evidence))));
  }
  scores.margins = std::move(margins);
  return scores;
}

}  // namespace symbio
