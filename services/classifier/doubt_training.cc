#include "services/classifier/doubt_training.h"

#include <algorithm>
#include <limits>

#include "common/learning/calibration.h"
#include "common/learning/metrics.h"
#include "services/classifier/doubt.h"

namespace symbio {
namespace {

// For each object of a known kind, how many are expected of a kind that the model lacks, and how
// many things of another base category.
constexpr float kStrangerOdds = 0.1F;
constexpr float kOtherThingOdds = 1;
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
// With the part model's score on background too, it stands in for another thing altogether.
std::vector<float> FitConfidence(const UnseenScores& known, std::span<const float> background) {
  std::vector<WeightedExample> examples;
  const auto add = [&](const RowVector& scores, const Evidence& evidence, bool right,
                       float weight) {
    examples.push_back({ConfidenceFeatures(Values(scores), evidence), right, weight});
  };
  const int count = known.labels.size();
  for (int i = 0; i < count; ++i) {
    RowVector scores = known.scores.row(i);
    add(scores, known.evidence[i], BestClass(known.scores, i) == known.labels[i], 1);
    scores[known.labels[i]] = std::numeric_limits<float>::lowest();
    add(scores, known.evidence[i], false, kStrangerOdds);
    if (background.empty()) continue;
    add(scores, {background[i % background.size()]}, false, kOtherThingOdds);
  }
  return FitLogistic(examples);
}

// The confidence that all but `share` of the right answers reach.
float Threshold(const UnseenScores& known, const Doubt& doubt, float share) {
  std::vector<float> confidences;
  for (int i = 0; i < known.labels.size(); ++i) {
    const auto margins = Row(known.scores, i);
    if (BestClass(known.scores, i) != known.labels[i]) continue;
    const Scores scores = doubt.Weigh({margins.begin(), margins.end()}, known.evidence[i]);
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
  const std::vector<float> confidence = FitConfidence(known, background);
  model.mutable_confidence()->Assign(confidence.begin(), confidence.end());
  if (unknown_share == 0) return;
  const Doubt doubt(model);
  model.set_min_confidence(
      std::min(Threshold(given, doubt, unknown_share), Threshold(found, doubt, unknown_share)));
}

}  // namespace symbio
