#include "common/learning/metrics.h"

#include <cmath>
#include <numeric>

#include "common/learning/bootstrap.h"
#include "common/learning/least_squares.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

TEST(AreaUnderRoc, IsTheShareOfPairsInOrderWithTiesAsHalves) {
  Random random = RandomStream(1, 0);
  for (const int count : {1, 2, 50}) {
    std::vector<float> positives(count);
    std::vector<float> negatives(count + 3);
    for (float& score : positives) score = 2 + Below(6, random);
    for (float& score : negatives) score = Below(6, random);
    double wins = 0;
    for (const float positive : positives) {
      for (const float negative : negatives)
        wins += positive == negative ? 0.5 : positive > negative;
    }
    EXPECT_DOUBLE_EQ(AreaUnderRoc(positives, negatives), wins / count / (count + 3));
  }
}

TEST(CalibrationError, AgreesWithAWorkedExample) {
  const std::vector<Forecast> forecasts = {{0, false},     {0.5F, true}, {0.375F, false},
                                           {0.875F, true}, {1, false},   {1, true}};
  const std::vector<ReliabilityBin> bins = ReliabilityBins(forecasts, 4);
  ASSERT_EQ(bins.size(), 3);
  EXPECT_THAT(bins[1], testing::FieldsAre(2, 0.4375, 0.5));
  EXPECT_NEAR(ExpectedCalibrationError(bins), (0 + (1 - 0.875) + (2.875 - 2)) / 6, 1e-12);
}

// Two classes of 400 and 100 samples, each in groups of `copies`. The second classifier gains on
// 30% of the first class, and loses on 10% of the second.
Interval PlantedInterval(int copies, uint64_t seed = 0) {
  Matrix before = Matrix::Zero(500 * copies, 2);
  Matrix after = before;
  std::vector<int> labels;
  std::vector<int> groups;
  for (int row = 0; row < before.rows(); ++row) {
    const int group = groups.emplace_back(row / copies);
    const int label = labels.emplace_back(group >= 400);
    before(row, label) = group < 120 || (group >= 300 && group < 400) ? -1 : 1;
    after(row, label) = (group >= 300 && group < 410) ? -1 : 1;
  }
  return BootstrapAccuracyGain(before, after, labels, groups, {.seed = seed});
}

TEST(Bootstrap, AgreesWithTheNormalApproximationAndDrawsGroupsWhole) {
  const double reach = 1.96 * std::sqrt(0.3 * 0.7 / 400 + 0.1 * 0.9 / 100) / 2;
  for (const int copies : {1, 4}) {
    const Interval interval = PlantedInterval(copies);
    EXPECT_NEAR(interval.low, 0.1 - reach, 0.004);
    EXPECT_NEAR(interval.high, 0.1 + reach, 0.004);
  }
  EXPECT_EQ(PlantedInterval(1, 7).low, PlantedInterval(1, 7).low);
}

TEST(Bootstrap, IsPaired) {
  Random random = RandomStream(2, 0);
  const Matrix scores = RandomMatrix(60, 2, random);
  std::vector<int> groups(scores.rows());
  std::iota(groups.begin(), groups.end(), 0);
  EXPECT_THAT(BootstrapAccuracyGain(scores, scores, std::vector(scores.rows(), 1), groups),
              testing::FieldsAre(0, 0));
}

TEST(LeastSquares, RecoversAPlantedMapDespiteAConstantInput) {
  Random random = RandomStream(3, 0);
  Matrix inputs = RandomMatrix(2000, 5, random);
  Matrix weights = RandomMatrix(5, 2, random);
  inputs.col(4).setConstant(3);
  weights.row(4).setZero();
  const RowVector offset{{7, -2}};
  const Matrix outputs =
      (inputs * weights + 0.1F * RandomMatrix(2000, 2, random)).rowwise() + offset;
  const LinearMap map = FitLeastSquares(inputs, outputs);
  EXPECT_LT((map.weights - weights).cwiseAbs().maxCoeff(), 0.01);
  EXPECT_LT((map.offset - offset).cwiseAbs().maxCoeff(), 0.01);
  EXPECT_EQ(FitLeastSquares(Matrix(2, 0), Matrix{{1, 2}, {3, 6}})(RowVector()),
            RowVector({{2, 4}}));
}

}  // namespace
}  // namespace symbio
