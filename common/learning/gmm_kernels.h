// The inner loops of GmmAccumulator.
#pragma once

#include <span>

namespace symbio {

// Writes `values`, then their squares.
void WithSquares(std::span<const float> values, float* result);

struct PosteriorBatch {
  int samples;
  int gaussians;
  int length;  // Of a sample's row in `rows`, and of a Gaussian's in `sums`.
  const float* rows;
  float* log_densities;    // samples x gaussians. Overwritten.
  const float* constants;  // Added to each row of `log_densities`.
  float log_min_posterior;
  float* counts;
  float* sums;
};

// Adds each row to the sums of its likely Gaussians, weighted by their posteriors.
void AccumulatePosteriors(const PosteriorBatch& batch);

}  // namespace symbio
