// Mixtures of K Gaussians with diagonal covariance, in D dimensions.
#pragma once

#include <span>

#include "common/base/random.h"
#include "common/math/matrix.h"

namespace symbio {

class Gmm {
 public:
  // `weights` has K entries and the others are K x D. Weights and variances must be positive.
  Gmm(RowVector weights, Matrix means, Matrix variances);

  int size() const { return means_.rows(); }
  int dimensions() const { return means_.cols(); }
  const RowVector& weights() const { return weights_; }
  const Matrix& means() const { return means_; }
  const Matrix& variances() const { return variances_; }

 private:
  friend class GmmAccumulator;

  RowVector weights_;
  Matrix means_;
  Matrix variances_;
  // log(weight x density) of every Gaussian is [x, x^2] x coefficients_ + constants_.
  Matrix coefficients_;
  RowVector constants_;
};

// Sums over samples, each weighted by its posterior for the Gaussian.
struct GmmStatistics {
  RowVector counts;  // K sums of 1.
  Matrix moments;    // K x 2D: the sums of x, then of x^2.
};

// Gathers the statistics of a stream of samples. Posteriors come from one matrix product a
// batch, and are then kept sparse.
class GmmAccumulator {
 public:
  // Drops the Gaussians that are less likely than `min_posterior` times a sample's best one.
  // `gmm` must outlive this.
  GmmAccumulator(const Gmm& gmm, float min_posterior);

  void Add(std::span<const float> sample);
  const GmmStatistics& Finish();

 private:
  void Flush();

  const Gmm& gmm_;
  float log_min_posterior_;
  Matrix batch_;  // Rows of [x, x^2].
  Matrix log_densities_;
  int waiting_ = 0;
  GmmStatistics statistics_;
};

// Expectation-maximisation from a k-means start. `samples` must not be empty.
Gmm FitGmm(const Matrix& samples, int size, int iterations, Random& random);

}  // namespace symbio
