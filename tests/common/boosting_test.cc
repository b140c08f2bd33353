#include "common/learning/boosting.h"

#include <cmath>

#include "tests/support/testing.h"

namespace symbio {
namespace {

float SlowPredict(const Forest& forest, const Matrix& samples, int sample) {
  float sum = 0;
  for (int tree = 0; tree < forest.leaves.size() >> forest.depth; ++tree) {
    int leaf = tree;
    for (int test = tree * forest.depth; test < (tree + 1) * forest.depth; ++test) {
      leaf = 2 * leaf + (samples(forest.features[test], sample) > forest.thresholds[test] ? 1 : 0);
    }
    sum += forest.leaves[leaf];
  }
  return sum;
}

TEST(Forest, AgreesWithWalkingItsTrees) {
  Random random = RandomStream(1, 0);
  Forest forest{3, {}, RandomFloats(15, random), RandomFloats(40, random)};
  for (int i = 0; i < 15; ++i) forest.features.push_back(Below(4, random));
  ForEachInstructionSet([&] {
    for (const int count : {0, 1, 7, 16, 33}) {
      const Matrix samples = RandomMatrix(4, count, random);
      const RowVector found = forest.Predict(samples);
      for (int i = 0; i < count; ++i) EXPECT_FLOAT_EQ(found[i], SlowPredict(forest, samples, i));
    }
  });
}

// No sum of functions of one feature can fit it.
RowVector Planted(const Matrix& samples) {
  return (samples.row(1).array() * samples.row(24).array() > 0).cast<float>() * 0.6F + 0.2F +
         0.05F * samples.row(1).array().sign();
}

TEST(Boosting, RecoversPlantedChancesAtAnyThreadCount) {
  Random random = RandomStream(2, 0);
  const Matrix samples = RandomMatrix(25, 110'000, random);
  RowVector outcomes = Planted(samples);
  for (float& outcome : outcomes) outcome = Uniform(0, 1, random) < outcome ? 1 : 0;
  const auto boost = [&](int threads) {
    Random own = RandomStream(3, 0);
    return Boost(samples, Values(outcomes),
                 {.trees = 14, .depth = 3, .rate = 0.5F, .threads = threads}, own);
  };
  const Forest forest = boost(1);
  const Matrix unseen = RandomMatrix(25, 2000, random);
  EXPECT_LT((forest.Predict(unseen).array().logistic() - Planted(unseen).array()).abs().mean(),
            0.04);
  EXPECT_EQ(boost(3).leaves, forest.leaves);
}

TEST(Boosting, HubersLossPassesOverOutliers) {
  Random random = RandomStream(4, 0);
  const Matrix samples = RandomMatrix(25, 3000, random);
  RowVector targets = Planted(samples);
  for (int i = 0; i < targets.size(); i += 20) targets[i] = 100;
  const Forest forest =
      Boost(samples, Values(targets), {.loss = BoostingOptions::Loss::kHuber, .depth = 3}, random);
  const Matrix unseen = RandomMatrix(25, 2000, random);
  EXPECT_LT((forest.Predict(unseen) - Planted(unseen)).cwiseAbs().mean(), 0.06);
  EXPECT_EQ(Boost(Matrix(25, 0), {}, {}, random).Predict(unseen).norm(), 0);
}

}  // namespace
}  // namespace symbio
