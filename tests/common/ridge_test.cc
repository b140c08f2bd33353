#include "common/learning/ridge.h"

#include <Eigen/Cholesky>

#include "tests/support/testing.h"

namespace symbio {
namespace {

constexpr float kRidge = 0.7F;

// From the normal equations, with the rows of `samples` that `kept` marks.
Eigen::MatrixXd DirectWeights(const Matrix& samples, const Matrix& targets,
                              const Eigen::VectorXd& kept) {
  const Eigen::MatrixXd rows = kept.asDiagonal() * samples.cast<double>();
  Eigen::MatrixXd normal = rows.transpose() * rows;
  normal.diagonal().array() += kRidge;
  return normal.llt().solve(rows.transpose() * targets.cast<double>());
}

TEST(Ridge, AgreesWithRefittingWithoutEachGroup) {
  for (const int count : {1, 5, 256, 257, 700}) {
    Random random = RandomStream(count, 0);
    const Matrix samples = 0.3F * RandomMatrix(count, 12, random);
    const Matrix targets = RandomMatrix(count, 3, random);
    std::vector<int> groups;
    for (int group = 0; groups.size() < count; ++group) {
      groups.insert(groups.end(), group == 9 ? 300 : 1 + Below(9, random), group);
    }
    groups.resize(count);
    Matrix gram = Product(samples, samples, {.transpose_b = true});
    const RidgeFit fit = FitRidge(gram, targets, groups, kRidge, 1).value();

    const Eigen::MatrixXd weights = (samples.transpose() * fit.duals).cast<double>();
    EXPECT_LT((weights - DirectWeights(samples, targets, Eigen::VectorXd::Ones(count))).norm(),
              1e-3);
    for (int i = 0; i < count; i += 1 + count / 30) {
      const Eigen::VectorXd others =
          (Eigen::VectorXi::Map(groups.data(), count).array() != groups[i]).cast<double>();
      const Eigen::RowVectorXd expected =
          samples.row(i).cast<double>() * DirectWeights(samples, targets, others);
      EXPECT_LT((fit.held_out.row(i).cast<double>() - expected).norm(), 2e-3) << count << " " << i;
    }
    // The first fit has used the matrix as working space.
    EXPECT_EQ(FitRidge(gram, targets, groups, kRidge, 3)->held_out, fit.held_out);
  }
}

}  // namespace
}  // namespace symbio
