#include "services/classifier/doubt_training.h"

#include <algorithm>

#include "common/learning/calibration.h"
#include "common/learning/metrics.h"
#include "services/classifier/doubt.h"

namespace symbio {
namespace {

// For each object of a known kind, how many are expected of a kind that the model lacks; and how
// many things of another base category, in a box that someone drew and in one that was found.
constexpr float kStrangerOdds = 0.1F;
constexpr float kOtherThingOdds = 0.1F;
constexpr float kOtherFoundThingOdds = 1;
// An answer that is likelier right than wrong is never unknown by default.
constexpr float kMaxThreshold = 0.5F;

UnseenScores WithBoxes(const UnseenScores& all, bool found) {
  std::vector<int> rows;
  for (int i = 0; i < all.evidence.size(); ++i) {
    if (all.evidence[i].found == found) rows.push_back(i);
  }
  return rows.empty() ? all : all.Rows(rows);
}

// An object with its own label's score hidden stands in for one of a kind that the model lacks.
std::vector<float> FitRight(const UnseenScores& known) {
  std::vector<WeightedExample> examples;
  for (int i = 0; i < known.labels.size(); ++i) {
    const auto row = Row(known.scores, i);
    std::vector<float> scores(row.begin(), row.end());
    examples.push_back({ScoreFeatures(scores), BestClass(known.scores, i) == known.labels[i], 1});
    scores.erase(scores.begin() + known.labels[i]);
    examples.push_back({ScoreFeatures(scores), false, kStrangerOdds});
  }
  return FitLogistic(examples);
}

// Background stands in for things of another base category.
std::vector<float> FitBelongs(std::span<const Evidence> objects,
                              std::span<const float> background) {
  if (background.empty()) return {};
  std::vector<WeightedExample> examples;
  for (const bool found : {false, true}) {
    for (int i = 0; i < objects.size(); ++i) {
      examples.push_back({FitFeatures({objects[i].fit_score, found}), true, 1});
      examples.push_back({FitFeatures({background[i % background.size()], found}), false,
                          found ? kOtherFoundThingOdds : kOtherThingOdds});
    }
  }
  return FitLogistic(examples);
}

// The confidence that all but `share` of the right answers reach.
float Threshold(const UnseenScores& known, bool found, const Doubt& doubt, float share) {
  std::vector<float> confidences;
  for (int i = 0; i < known.labels.size(); ++i) {
    const auto margins = Row(known.scores, i);
    if (BestClass(known.scores, i) != known.labels[i]) continue;
    const Scores scores =
        doubt.Weigh({margins.begin(), margins.end()}, {known.evidence[i].fit_score, found});
    confidences.push_back(scores.confidence);
  }
  if (confidences.empty()) return kMaxThreshold;
  std::ranges::sort(confidences);
  return std::min(kMaxThreshold, confidences[static_cast<size_t>(share * confidences.size())]);
}

}  // namespace

UnseenScores UnseenScores::Rows(const std::vector<int>& rows) const {
  UnseenScores some{scores(rows, Eigen::placeholders::all)};
  for (const int row : rows) {
    some.evidence.push_back(evidence[row]);
    some.labels.push_back(labels[row]);
  }
  return some;
}

RowVector BalancingShifts(const UnseenScores& known, std::span<const int> examples) {
  RowVector rarity =
      -Eigen::RowVectorXi::Map(examples.data(), examples.size()).cast<float>().array().log();
  rarity.array() -= rarity.mean();
  float chosen = 0;
  double best = -1;
  for (const float factor : {0.0F, 0.025F, 0.05F, 0.1F, 0.15F, 0.2F, 0.3F, 0.4F, 0.6F}) {
    const double accuracy = MeanAccuracy(known.scores.rowwise() + factor * rarity, known.labels);
    if (accuracy > best) {
      best = accuracy;
      chosen = factor;
    }
  }
  return chosen * rarity;
}

void FitDoubt(const UnseenScores& known, std::span<const float> background, float unknown_share,
              v1::ClassifierModel& model) {
  const UnseenScores given = WithBoxes(known, false);
  const UnseenScores found = WithBoxes(known, true);
  model.set_bend(FitBend(known.scores, known.labels));
  model.set_sharpness(FitSharpness(given.scores, given.labels, model.bend()));
  model.set_found_sharpness(FitSharpness(found.scores, found.labels, model.bend()));
  const std::vector<float> right = FitRight(known);
  model.mutable_right()->Assign(right.begin(), right.end());
  const std::vector<float> belongs = FitBelongs(known.evidence, background);
  model.mutable_belongs()->Assign(belongs.begin(), belongs.end());
  if (unknown_share == 0) return;
  const Doubt doubt(model);
  model.set_min_confidence(Threshold(given, false, doubt, unknown_share));
  model.set_found_min_confidence(Threshold(found, true, doubt, unknown_share));
}

}  // namespace symbio
