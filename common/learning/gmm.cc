#include "common/learning/gmm.h"

#include <cmath>
#include <utility>

#include "common/learning/gmm_kernels.h"
#include "common/learning/kmeans.h"
#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr int kBatchRows = 192;  // A batch and its densities stay in the second-level cache.
constexpr int kKMeansIterations = 5;
constexpr float kTrainingMinPosterior = 1e-3F;
// No variance falls below this share of the data's, nor below the absolute floor.
constexpr float kRelativeVarianceFloor = 1e-2F;
constexpr float kVarianceFloor = 1e-6F;

GmmStatistics NoStatistics(int size, Eigen::Index dimensions) {
  return {RowVector::Zero(size), Matrix::Zero(size, 2 * dimensions)};
}

// Each Gaussian also counts a sliver of the whole data, so that an empty one stays defined.
Gmm Maximise(const GmmStatistics& statistics) {
  constexpr float kSliver = 1e-2F;
  const Eigen::Index dimensions = statistics.moments.cols() / 2;
  const RowVector overall = statistics.moments.colwise().sum() / statistics.counts.sum();
  const RowVector floor =
      (kRelativeVarianceFloor * (overall.tail(dimensions) - overall.head(dimensions).cwiseAbs2()))
          .cwiseMax(kVarianceFloor);
  const RowVector counts = statistics.counts.array() + kSliver;
  Matrix means(counts.size(), dimensions);
  Matrix variances(counts.size(), dimensions);
  for (int k = 0; k < counts.size(); ++k) {
    const RowVector moments = (statistics.moments.row(k) + kSliver * overall) / counts[k];
    means.row(k) = moments.head(dimensions);
    variances.row(k) = (moments.tail(dimensions) - means.row(k).cwiseAbs2()).cwiseMax(floor);
  }
  return {counts / counts.sum(), std::move(means), std::move(variances)};
}

}  // namespace

Gmm::Gmm(RowVector weights, Matrix means, Matrix variances)
    : weights_(std::move(weights)),
      means_(std::move(means)),
      variances_(std::move(variances)),
      coefficients_(2 * means_.cols(), size()),
      constants_(size()) {
  for (int k = 0; k < size(); ++k) {
    double constant = std::log(weights_[k]);
    for (int i = 0; i < dimensions(); ++i) {
      const float precision = 1 / variances_(k, i);
      coefficients_(i, k) = means_(k, i) * precision;
      coefficients_(dimensions() + i, k) = -precision / 2;
      constant += (std::log(precision) - means_(k, i) * means_(k, i) * precision) / 2;
    }
    constants_[k] = static_cast<float>(constant);
  }
}

GmmAccumulator::GmmAccumulator(const Gmm& gmm, float min_posterior)
    : gmm_(gmm),
      log_min_posterior_(std::log(min_posterior)),
      batch_(kBatchRows, 2 * gmm.dimensions()),
      log_densities_(kBatchRows, gmm.size()),
      statistics_(NoStatistics(gmm.size(), gmm.dimensions())) {}

void GmmAccumulator::Add(std::span<const float> sample) {
  WithSquares(sample, Row(batch_, waiting_).data());
  if (++waiting_ == kBatchRows) Flush();
}

const GmmStatistics& GmmAccumulator::Finish() {
  Flush();
  return statistics_;
}

void GmmAccumulator::Flush() {
  Multiply(batch_.topRows(waiting_), gmm_.coefficients_, log_densities_.topRows(waiting_));
  AccumulatePosteriors({.samples = std::exchange(waiting_, 0),
                        .gaussians = gmm_.size(),
                        .length = 2 * gmm_.dimensions(),
                        .rows = batch_.data(),
                        .log_densities = log_densities_.data(),
                        .constants = gmm_.constants_.data(),
                        .log_min_posterior = log_min_posterior_,
                        .counts = statistics_.counts.data(),
                        .sums = statistics_.moments.data()});
}

Gmm FitGmm(const Matrix& samples, int size, int iterations, Random& random) {
  const Clusters clusters = KMeans(samples, size, kKMeansIterations, random);
  GmmStatistics start = NoStatistics(size, samples.cols());
  std::vector<float> moments(2 * samples.cols());
  for (int i = 0; i < samples.rows(); ++i) {
    WithSquares(Row(samples, i), moments.data());
    AddScaled(1, moments, Row(start.moments, clusters.assignment[i]));
    ++start.counts[clusters.assignment[i]];
  }
  Gmm gmm = Maximise(start);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    GmmAccumulator accumulator(gmm, kTrainingMinPosterior);
    for (int i = 0; i < samples.rows(); ++i) accumulator.Add(Row(samples, i));
    gmm = Maximise(accumulator.Finish());
  }
  return gmm;
}

}  // namespace symbio
