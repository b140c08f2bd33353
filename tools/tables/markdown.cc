#include "tools/tables/markdown.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/learning/bootstrap.h"
#include "common/learning/metrics.h"
#include "tools/datasets/part_points.h"

namespace symbio {
namespace {

constexpr int kBaselinesTable = 2;
// Rows of that table, counted from 1, that differ only in the symbiosis: without it, and with it.
constexpr std::array<std::pair<int, int>, 3> kRivals = {{{2, 3}, {4, 5}, {6, 7}}};
constexpr int kSteadinessSample = 1000;
constexpr const char* kNoFigure = "-";

using Cells = std::vector<std::string>;

std::string RowOf(Cells cells, const Cells& more = {}) {
  cells.insert(cells.end(), more.begin(), more.end());
  return absl::StrCat("| ", absl::StrJoin(cells, " | "), " |\n");
}

// Figures are set flush right.
std::string HeaderOf(const Cells& words, const Cells& figures) {
  return RowOf(words, figures) + RowOf(Cells(words.size(), "---"), Cells(figures.size(), "---:"));
}

std::string Figure(std::optional<double> value, double scale = 1) {
  return value ? absl::StrFormat("%.1f", *value * scale) : kNoFigure;
}

std::string Signed(double value) { return absl::StrFormat("%+.1f", value); }

double Accuracy(const Trial& trial) { return 100 * MeanAccuracy(trial.scores, trial.labels); }

bool HasPartPoints(const std::vector<SoundPhoto>& photos, const v1::DetectorSettings& detector) {
  return std::ranges::all_of(detector.part_points(), [&](const std::string& names) {
    return std::ranges::any_of(photos, [&](const SoundPhoto& photo) {
      return std::ranges::any_of(photo.objects, [&](const LabelledObject& object) {
        return MeanPoint(object, names).has_value();
      });
    });
  });
}

std::string Gains(const PaperTable& table, std::span<const Trial> trials) {
  const BootstrapOptions options;
  std::string text = absl::StrFormat(
      "### Gains from the symbiosis\n\nPoints of mA, with the paired bootstrap's interval over %d "
      "resamples of each class's test photos.\n\n",
      options.resamples);
  text +=
      HeaderOf({"Rows"}, {"Gain", absl::StrCat(100 * options.level, "% interval"), "Paper's gain"});
  for (const auto& [without, with] : kRivals) {
    const Trial& before = trials[without - 1];
    const Trial& after = trials[with - 1];
    const Interval interval =
        BootstrapAccuracyGain(before.scores, after.scores, after.labels, after.photos, options);
    const std::optional<double> paper_before = table.rows[without - 1].published.accuracy;
    const std::optional<double> paper_after = table.rows[with - 1].published.accuracy;
    text += RowOf({absl::StrCat(with, " - ", without), Signed(Accuracy(after) - Accuracy(before)),
                   absl::StrCat(Signed(100 * interval.low), " to ", Signed(100 * interval.high)),
                   paper_before && paper_after ? Signed(*paper_after - *paper_before) : kNoFigure});
  }
  return text + "\n";
}

absl::StatusOr<std::string> Steadiness(const PaperTable& table, std::span<const Trial> trials,
                                       const Experiments& experiments) {
  const std::string heading = "### Steadiness of the parts\n\n";
  const auto [independent, symbiotic] = kRivals.back();
  std::string rows;
  int sample_size = 0;
  for (const auto& [name, row] :
       {std::pair("Independent", independent), {"Symbiotic", symbiotic}}) {
    ASSIGN_OR_RETURN(const auto sample, experiments.PlaceTrainingSample(
                                            table.rows[row - 1].settings, kSteadinessSample));
    if (sample.empty()) return heading + "Skipped: the training split has no annotated points.\n\n";
    sample_size = sample.size();
    Cells errors;
    for (const Clues clues : {Clues::kNone, Clues::kPose, Clues::kParts})
      errors.push_back(Figure(PointError(sample, trials[row - 1].placed, clues), 100));
    rows += RowOf({name}, errors);
  }
  return absl::StrCat(
      heading, "The mean error of predicting the annotated points, in % of the box's longer side. ",
      "The predictors were fitted to ", sample_size, " training objects.\n\n",
      HeaderOf({"Model"}, {"Mean point", "From the pose", "From the parts"}), rows, "\n");
}

}  // namespace

absl::StatusOr<std::string> TableMarkdown(const PaperTable& table, Benchmark published,
                                          const Experiments& experiments) {
  std::string text = absl::StrCat("## Table ", table.number, ": ", table.title, "\n\n");
  if (const v1::DetectorSettings& detector = table.rows.front().settings.detector();
      !HasPartPoints(experiments.photos(), detector)) {
    return absl::StrCat(text, "Skipped: the data lacks the annotated points `",
                        absl::StrJoin(detector.part_points(), ","), "`.\n\n");
  }
  std::vector<Trial> trials;
  std::string rows;
  for (const PaperRow& row : table.rows) {
    ASSIGN_OR_RETURN(trials.emplace_back(), experiments.Test(row.settings));
    const Trial& trial = trials.back();
    rows += RowOf(row.cells, {Figure(Accuracy(trial)),
                              Figure(MeanAveragePrecision(trial.scores, trial.labels), 100),
                              Figure(row.published.accuracy), Figure(row.published.precision)});
  }
  absl::StrAppend(&text, "In %, on ", trials.front().labels.size(), " test objects. Profile `",
                  kTablesProfile, "` with `", absl::StrJoin(table.overrides, "`, `"),
                  "`. The paper's figures are for ", BenchmarkName(published), ".\n\n",
                  HeaderOf(table.header, {"mA", "mAP", "Paper's mA", "Paper's mAP"}), rows, "\n");
  if (table.number != kBaselinesTable) return text;
  ASSIGN_OR_RETURN(const std::string steadiness, Steadiness(table, trials, experiments));
  return text + Gains(table, trials) + steadiness;
}

}  // namespace symbio
