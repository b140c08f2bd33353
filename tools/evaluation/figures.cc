#include "tools/evaluation/figures.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"

namespace symbio {
namespace {

constexpr int kCalibrationBins = 15;
constexpr double kFoundOverlap = 0.5;

struct Mean {
  void Add(double value) {
    sum += value;
    ++count;
  }
  double value() const { return sum / count; }

  double sum = 0;
  int count = 0;
};

std::vector<float> Confidences(const std::vector<Outcome>& outcomes) {
  std::vector<float> confidences(outcomes.size());
  std::ranges::transform(outcomes, confidences.begin(), &Outcome::confidence);
  return confidences;
}

}  // namespace

v1::Evaluation Summarise(const Outcomes& outcomes) {
  std::vector<int> labels;
  Mean mask_overlap;
  Mean found;
  Mean kept;
  for (const Outcome& outcome : outcomes.scored) {
    labels.push_back(outcome.label);
    if (outcome.mask_overlap) mask_overlap.Add(*outcome.mask_overlap);
    if (outcome.box_overlap) found.Add(*outcome.box_overlap >= kFoundOverlap);
    if (outcome.right()) kept.Add(!outcome.unknown);
  }
  v1::Evaluation figures;
  figures.set_images(outcomes.images);
  figures.set_objects(labels.size());
  figures.set_images_trained_on(outcomes.images_trained_on);
  figures.set_images_skipped(outcomes.images_skipped);
  figures.set_objects_skipped(outcomes.objects_skipped);
  figures.set_mean_accuracy(MeanAccuracy(outcomes.scores, labels));
  figures.set_mean_average_precision(MeanAveragePrecision(outcomes.scores, labels));
  figures.set_expected_calibration_error(ExpectedCalibrationError(Reliability(outcomes)));
  if (mask_overlap.count > 0) figures.set_mask_iou(mask_overlap.value());
  if (found.count > 0) figures.set_objects_found(found.value());
  if (kept.count > 0) figures.set_right_answers_kept(kept.value());
  if (!outcomes.strangers.empty()) {
    const double unknown = std::ranges::count_if(outcomes.strangers, &Outcome::unknown);
    figures.set_strangers(outcomes.strangers.size());
    figures.set_strangers_unknown(unknown / outcomes.strangers.size());
    figures.set_unknown_auroc(
        AreaUnderRoc(Confidences(outcomes.scored), Confidences(outcomes.strangers)));
  }
  return figures;
}

std::vector<ReliabilityBin> Reliability(const Outcomes& outcomes) {
  std::vector<Forecast> forecasts;
  forecasts.reserve(outcomes.scored.size());
  for (const Outcome& outcome : outcomes.scored)
    forecasts.push_back({outcome.probability, outcome.right()});
  return ReliabilityBins(forecasts, kCalibrationBins);
}

std::vector<ClassTally> TallyClasses(const Outcomes& outcomes) {
  std::vector<ClassTally> classes(outcomes.scores.cols());
  for (const Outcome& outcome : outcomes.scored) {
    ClassTally& tally = classes[outcome.label];
    tally.label = outcome.label;
    ++tally.objects;
    tally.right += outcome.right();
  }
  std::erase_if(classes, [](const ClassTally& tally) { return tally.objects == 0; });
  std::ranges::stable_sort(classes, {}, &ClassTally::accuracy);
  return classes;
}

std::vector<ConfusedPair> ConfusedPairs(const Outcomes& outcomes) {
  std::map<std::pair<int, int>, std::pair<int, int>>
      counts;  // By the lower label, then the higher.
  for (const Outcome& outcome : outcomes.scored) {
    if (outcome.right()) continue;
    auto& [upwards, downwards] = counts[std::minmax(outcome.label, outcome.answer)];
    ++(outcome.label < outcome.answer ? upwards : downwards);
  }
  std::vector<ConfusedPair> pairs;
  for (const auto& [labels, count] : counts) {
    const auto [upwards, downwards] = count;
    pairs.push_back(upwards >= downwards
                        ? ConfusedPair{labels.first, labels.second, upwards, downwards}
                        : ConfusedPair{labels.second, labels.first, downwards, upwards});
  }
  std::ranges::stable_sort(pairs, std::greater(), [](const ConfusedPair& pair) {
    return pair.first_as_second + pair.second_as_first;
  });
  return pairs;
}

std::vector<Headline> Headlines(const v1::Evaluation& figures) {
  std::vector<Headline> lines;
  const auto count = [&](const char* name, int value) {
    if (value > 0) lines.push_back({name, absl::StrCat(value)});
  };
  const auto share = [&](const char* name, double value, bool applies = true) {
    if (applies) lines.push_back({name, Percent(value)});
  };
  count("images", figures.images());
  count("objects", figures.objects());
  count("images trained on", figures.images_trained_on());
  count("images skipped", figures.images_skipped());
  count("objects skipped", figures.objects_skipped());
  share("mean accuracy", figures.mean_accuracy());
  share("mean average precision", figures.mean_average_precision());
  share("mask IoU", figures.mask_iou(), figures.has_mask_iou());
  share("objects found", figures.objects_found(), figures.has_objects_found());
  share("calibration error", figures.expected_calibration_error());
  share("right answers kept", figures.right_answers_kept(), figures.has_right_answers_kept());
  count("strangers", figures.strangers());
  share("strangers unknown", figures.strangers_unknown(), figures.has_strangers_unknown());
  share("unknown AUROC", figures.unknown_auroc(), figures.has_unknown_auroc());
  return lines;
}

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

}  // namespace symbio
