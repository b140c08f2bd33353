// The SVM solvers, their calibration and their measures.
#include <cmath>

#include <numbers>

#include "common/learning/calibration.h"
#include "common/learning/linear_svm.h"
#include "common/learning/metrics.h"
#include "common/learning/one_vs_rest.h"
#include "common/math/kernels.h"
#include "tests/support/testing.h"

extern "C" {
#include <vl/svm.h>
}

namespace symbio {
namespace {

constexpr int kClasses = 3;
constexpr int kLength = 12;

// Classes that overlap. The last column is the bias's feature.
Matrix Examples(int count, Random& random) {
  Matrix rows = 0.4F * RandomMatrix(count, kLength + 1, random);
  for (int i = 0; i < count; ++i) rows(i, i % kClasses) += 1;
  rows = rows.cast<Eigen::half>().cast<float>();
  rows.col(kLength).setOnes();
  return rows;
}

double Objective(const Matrix& rows, int label, const RowVector& weights, double cost) {
  double sum = weights.squaredNorm() / 2;
  for (int i = 0; i < rows.rows(); ++i) {
    sum += cost * std::max(0.0, 1.0 - (i % kClasses == label ? 1 : -1) * rows.row(i).dot(weights));
  }
  return sum;
}

double VlfeatOptimum(const Matrix& rows, int label, double cost) {
  const Eigen::MatrixXd columns = rows.transpose().cast<double>();
  std::vector<double> signs(rows.rows());
  for (int i = 0; i < signs.size(); ++i) signs[i] = i % kClasses == label ? 1 : -1;
  VlSvm* svm = vl_svm_new(VlSvmSolverSdca, columns.data(), rows.cols(), rows.rows(), signs.data(),
                          1 / (cost * rows.rows()));
  vl_svm_set_bias_multiplier(svm, 0);
  vl_svm_set_epsilon(svm, 1e-6);
  vl_svm_set_max_num_iterations(svm, 10'000'000);
  vl_svm_train(svm);
  const RowVector weights =
      Eigen::RowVectorXd::Map(vl_svm_get_model(svm), rows.cols()).cast<float>();
  vl_svm_delete(svm);
  return Objective(rows, label, weights, cost);
}

std::vector<SvmExample> OfFirstClass(const Matrix& rows) {
  std::vector<SvmExample> examples(rows.rows());
  for (int i = 0; i < rows.rows(); ++i)
    examples[i] = {{Row(rows, i).begin(), Row(rows, i).end()}, i % kClasses == 0 ? 1.0F : -1.0F};
  return examples;
}

TEST(LinearSvm, ReachesVlfeatsOptimum) {
  Random random = RandomStream(1, 0);
  const Matrix rows = Examples(200, random);
  std::vector<SvmExample> examples = OfFirstClass(rows);
  const std::vector<float> weights =
      TrainLinearSvm(examples, {.cost = 0.5F, .tolerance = 0.005F, .max_epochs = 2000}, random);
  EXPECT_NEAR(Objective(rows, 0, RowVector::Map(weights.data(), weights.size()), 0.5) /
                  VlfeatOptimum(rows, 0, 0.5),
              1, 0.002);
}

TEST(LinearSvm, NoNearbyWeightsWithinTheBoundDoBetter) {
  Random random = RandomStream(2, 0);
  const Matrix rows = Examples(200, random);
  std::vector<SvmExample> examples = OfFirstClass(rows);
  const std::vector<float> found = TrainLinearSvm(
      examples,
      {.cost = 0.5F, .bounded = {1}, .lower_bound = 0.3F, .tolerance = 0.002F, .max_epochs = 5000},
      random);
  const RowVector weights = RowVector::Map(found.data(), found.size());
  EXPECT_FLOAT_EQ(weights[1], 0.3F);  // Unbounded, another class's feature would count against.
  for (int trial = 0; trial < 500; ++trial) {
    RowVector other = weights + 0.02F * RandomMatrix(1, weights.size(), random);
    other[1] = std::max(other[1], 0.3F);
    ASSERT_GT(Objective(rows, 0, other, 0.5), Objective(rows, 0, weights, 0.5) - 0.01);
  }
}

OneVsRest Train(const Matrix& rows, const OneVsRestOptions& options, int copies = 1) {
  const ScratchFolder folder;
  const RowStore store(File::Create(folder.path() / "rows").value(), rows.cols() - 1);
  std::vector<LabelledRow> examples;
  for (int i = 0; i < rows.rows(); ++i) {
    EXPECT_TRUE(store.Write(i, Row(rows, i).first(store.columns())).ok());
    examples.insert(examples.end(), copies, {i, i % kClasses, i});
  }
  return TrainOneVsRest(store, examples, kClasses, options).value();
}

TEST(OneVsRest, ReachesVlfeatsOptimumFromTheGramMatrixAndByStreaming) {
  Random random = RandomStream(3, 0);
  const Matrix rows = Examples(700, random);
  for (const int max_gram_rows : {1000, 100}) {
    OneVsRestOptions options{.costs = {0.5F}, .max_gram_rows = max_gram_rows, .tolerance = 0.01F};
    const OneVsRest svms = Train(rows, options);
    for (int label = 0; label < kClasses; ++label) {
      EXPECT_NEAR(
          Objective(rows, label, svms.weights.row(label), 0.5) / VlfeatOptimum(rows, label, 0.5), 1,
          0.005);
    }
    EXPECT_GT(MeanAccuracy(svms.held_out_scores, svms.held_out_labels), 0.85);
    options.threads = 3;
    EXPECT_EQ(Train(rows, options).weights, svms.weights);
  }
}

TEST(OneVsRest, CopiesOfAnExampleCannotVouchForEachOther) {
  Random random = RandomStream(4, 0);
  const Matrix rows = 0.05F * RandomMatrix(150, 400, random);
  for (const bool least_squares : {false, true}) {
    const OneVsRest svms = Train(rows, {.costs = {10}, .least_squares = least_squares}, 2);
    EXPECT_NEAR(MeanAccuracy(svms.held_out_scores, svms.held_out_labels), 1.0 / kClasses, 0.12);
  }
}

TEST(Calibration, RecoversAPlantedSharpness) {
  Random random = RandomStream(5, 0);
  const Matrix scores = RandomMatrix(8000, 6, random);
  std::vector<int> labels;
  for (const auto& row : scores.rowwise()) {
    const RowVector odds = (2.5F * row).array().exp();
    labels.push_back(std::discrete_distribution(odds.begin(), odds.end())(random));
  }
  EXPECT_NEAR(FitSharpness(scores, labels), 2.5, 0.1);
}

TEST(Calibration, RecoversAPlantedBendAndPlantedLogOdds) {
  Random random = RandomStream(6, 0);
  const Matrix scores = 0.5F * RandomMatrix(8000, 6, random).array() - 1;
  std::vector<int> labels;
  std::vector<WeightedExample> examples;
  for (const auto& row : scores.rowwise()) {
    RowVector odds = row;
    for (float& odd : odds) odd = std::exp(2 * std::asinh(3 * (odd + 1)));
    labels.push_back(std::discrete_distribution(odds.begin(), odds.end())(random));
    const double chance = 1 / (1 + std::exp(-2 * row[0] - 1));
    const bool positive = Uniform(0, 1, random) < chance;
    examples.push_back({{row[0], 1}, positive, positive ? 1 : std::numbers::e_v<float>});
  }
  EXPECT_EQ(FitBend(scores, labels), 3);
  EXPECT_NEAR(FitSharpness(scores, labels, 3), 6, 0.25);
  EXPECT_THAT(FitLogistic(examples), testing::Pointwise(testing::FloatNear(0.15F), {2.0F, 0.0F}));
}

TEST(Metrics, AgreeWithAWorkedExample) {
  const Matrix scores{{0.9F, 0.1F, 0}, {0.2F, 0.8F, 0}, {0.7F, 0.3F, 0}, {0.6F, 0.7F, 0}};
  const std::vector labels = {0, 0, 0, 1};
  EXPECT_DOUBLE_EQ(MeanAccuracy(scores, labels), (2.0 / 3 + 1) / 2);
  EXPECT_DOUBLE_EQ(MeanAveragePrecision(scores, labels), ((1 + 1 + 3.0 / 4) / 3 + 1.0 / 2) / 2);
}

}  // namespace
}  // namespace symbio
