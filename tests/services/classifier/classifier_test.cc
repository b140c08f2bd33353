#include "services/classifier/classifier.h"

#include "common/model/settings.h"
#include "services/classifier/classifier_training.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

constexpr int kLabels = 4;

// The label shows in the second block alone, through noise that makes a third of the answers wrong.
Signature Planted(int label, Random& random) {
  const Matrix noise = 0.3F * RandomMatrix(2, 9, random);
  Signature signature = {{"noise", {Row(noise, 0).begin(), Row(noise, 0).end()}},
                         {"signal", {Row(noise, 1).begin(), Row(noise, 1).end()}}};
  signature[1].values[label] += 0.45F;
  return signature;
}

// Each label but the first has one example for every `rarity` of the first's.
std::shared_ptr<const Classifier> Train(Random& random, v1::Validation& validation,
                                        int rarity = 1) {
  const std::vector<BlockShape> layout = {{"noise", 9}, {"signal", 9}};
  const ScratchFolder folder;
  const RowStore rows(File::Create(folder.path() / "rows").value(), TotalLength(layout));
  std::vector<LabelledRow> examples;
  std::vector<float> row(rows.columns());
  for (int i = 0; i < 1200; ++i) {
    const int label = i / kLabels % rarity == 0 ? i % kLabels : 0;
    Flatten(Planted(label, random), layout, row);
    EXPECT_TRUE(rows.Write(i, row).ok());
    examples.push_back({i, label, i});
  }
  return Classifier::Create(TrainClassifier({rows, layout, examples, kLabels,
                                             ProfileSettings("default")->classifier()},
                                            validation)
                                .value())
      .value();
}

TEST(Classifier, IsAsSureAsItIsRightOnUnseenSignatures) {
  constexpr int kUnseen = 4000;
  Random random = RandomStream(1, 0);
  v1::Validation validation;
  const auto classifier = Train(random, validation);
  double right = 0;
  double sure = 0;
  for (int i = 0; i < kUnseen; ++i) {
    const std::vector<float> probabilities =
        classifier->Score(Planted(i % kLabels, random))->probabilities;
    const auto best = std::ranges::max_element(probabilities);
    right += best - probabilities.begin() == i % kLabels ? 1.0 / kUnseen : 0;
    sure += *best / kUnseen;
  }
  EXPECT_GT(right, 0.62);
  EXPECT_NEAR(sure, right, 0.04);
  EXPECT_NEAR(validation.mean_accuracy(), right, 0.04);

  EXPECT_THAT(classifier->Score({{"signal", {1, 2}}}), Refused("no block 'signal' of 2 numbers"));
  EXPECT_THAT(classifier->Score({{"signal", std::vector(9, HUGE_VALF)}}), Refused("not finite"));
}

TEST(Classifier, ALargeClassDoesNotCrowdOutSmallOnes) {
  constexpr int kUnseen = 2000;
  Random random = RandomStream(2, 0);
  v1::Validation validation;
  const auto classifier = Train(random, validation, 8);
  double right = 0;
  for (int i = 0; i < kUnseen; ++i) {
    const std::vector<float> margins = classifier->Score(Planted(i % kLabels, random))->margins;
    right += std::ranges::max_element(margins) - margins.begin() == i % kLabels ? 1.0 / kUnseen : 0;
  }
  EXPECT_GT(right, 0.55);  // Always answering with the large class gives 0.25.
}

TEST(Classifier, ItsThresholdKeepsTheRightAnswersThatTheSettingsSay) {
  Random random = RandomStream(3, 0);
  v1::Validation validation;
  const auto classifier = Train(random, validation);
  std::array<std::array<double, 2>, 2> counts{};  // By whether right, then by whether kept.
  for (int i = 0; i < 4000; ++i) {
    const Scores scores = classifier->Score(Planted(i % kLabels, random)).value();
    const bool right = scores.margins[i % kLabels] == std::ranges::max(scores.margins);
    ++counts[right][scores.confidence >= scores.min_confidence];
  }
  const double lost = counts[1][0] / (counts[1][0] + counts[1][1]);
  EXPECT_NEAR(lost, ProfileSettings("default")->classifier().unknown_share(), 0.035);
  EXPECT_GT(counts[0][0] / (counts[0][0] + counts[0][1]), 2 * lost);
}

}  // namespace
}  // namespace symbio
