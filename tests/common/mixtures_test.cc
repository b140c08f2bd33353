// k-means, PCA and Gaussian mixtures.
#include <cmath>

#include "common/learning/gmm.h"
#include "common/learning/kmeans.h"
#include "common/learning/pca.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

// Sample i belongs to centre i % centres.rows(), whose deviation is 1 + its index / 2.
Matrix Around(const Matrix& centres, int count, Random& random) {
  Matrix samples = RandomMatrix(count, centres.cols(), random);
  for (int i = 0; i < count; ++i) {
    const int k = i % centres.rows();
    samples.row(i) = samples.row(i) * (1 + k / 2.0F) + centres.row(k);
  }
  return samples;
}

TEST(KMeans, FindsPlantedClusters) {
  Random random = RandomStream(1, 0);
  const Matrix centres = 100 * RandomMatrix(4, 5, random);
  const Clusters found = KMeans(Around(centres, 2000, random), 4, 20, random);
  for (int i = 0; i < 2000; ++i)
    ASSERT_LT((found.centres.row(found.assignment[i]) - centres.row(i % 4)).norm(), 0.5);
}

TEST(Pca, FindsPlantedAxesInOrder) {
  Random random = RandomStream(2, 0);
  Matrix samples = RandomMatrix(3000, 6, random).array() + 7;
  samples.col(4) *= 9;
  samples.col(1) *= 3;
  const Pca pca = FitPca(samples, 2);
  EXPECT_GT(std::abs(pca.basis(4, 0)), 0.999);
  EXPECT_GT(std::abs(pca.basis(1, 1)), 0.99);
  EXPECT_LT(pca.Project(samples).colwise().mean().norm(), 1e-3);
}

TEST(Gmm, RecoversPlantedGaussians) {
  Random random = RandomStream(3, 0);
  const Matrix centres = 8 * RandomMatrix(3, 9, random);
  const Gmm gmm = FitGmm(Around(centres, 9000, random), 3, 10, random);
  for (int k = 0; k < 3; ++k) {
    int nearest = 0;
    EXPECT_LT((gmm.means().rowwise() - centres.row(k)).rowwise().norm().minCoeff(&nearest), 0.3);
    EXPECT_NEAR(gmm.weights()[nearest], 1.0 / 3, 0.01);
    EXPECT_NEAR(std::sqrt(gmm.variances().row(nearest).mean()), 1 + k / 2.0, 0.1);
  }
}

TEST(Gmm, StaysDefinedWithFewerSamplesThanGaussians) {
  Random random = RandomStream(4, 0);
  const Gmm gmm = FitGmm(Matrix::Ones(2, 3), 8, 5, random);
  EXPECT_TRUE(gmm.means().allFinite());
  EXPECT_GT(gmm.variances().minCoeff(), 0);
  EXPECT_GT(gmm.weights().minCoeff(), 0);
}

TEST(Gmm, StatisticsAgreeWithPlainPosteriors) {
  Random random = RandomStream(5, 0);
  const Matrix samples = RandomMatrix(431, 5, random);
  const Gmm gmm(RandomMatrix(1, 19, random).array().exp(), RandomMatrix(19, 5, random),
                (0.3F * RandomMatrix(19, 5, random)).array().exp());
  Matrix odds(samples.rows(), gmm.size());
  for (int i = 0; i < odds.rows(); ++i) {
    for (int k = 0; k < odds.cols(); ++k) {
      const float distance =
          ((samples.row(i) - gmm.means().row(k)).array().square() / gmm.variances().row(k).array())
              .sum();
      odds(i, k) =
          gmm.weights()[k] * std::exp(-distance / 2) / std::sqrt(gmm.variances().row(k).prod());
    }
    odds.row(i) = (odds.row(i).array() < 0.01F * odds.row(i).maxCoeff()).select(0, odds.row(i));
    odds.row(i) /= odds.row(i).sum();
  }
  ForEachInstructionSet([&] {
    GmmAccumulator accumulator(gmm, 0.01F);
    for (int i = 0; i < samples.rows(); ++i) accumulator.Add(Row(samples, i));
    const GmmStatistics& statistics = accumulator.Finish();
    EXPECT_TRUE(statistics.counts.isApprox(odds.colwise().sum(), 1e-4F));
    EXPECT_TRUE(
        statistics.moments.leftCols(5).isApprox(odds.transpose().lazyProduct(samples), 1e-4F));
    EXPECT_TRUE(statistics.moments.rightCols(5).isApprox(
        odds.transpose().lazyProduct(samples.cwiseAbs2()), 1e-4F));
  });
}

}  // namespace
}  // namespace symbio
