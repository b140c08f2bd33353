#pragma once

#include <cstdint>
#include <span>

#include "common/math/matrix.h"

namespace symbio {

struct BootstrapOptions {
  int resamples = 2000;  // At least 1.
  double level = 0.95;   // The share of the resamples that the interval holds.
  uint64_t seed = 0;
};

struct Interval {
  double low = 0;
  double high = 0;
};

// The percentile interval of MeanAccuracy(after) - MeanAccuracy(before), for two classifiers'
// scores of the same samples. Both see the same resamples. Each class is resampled by itself, and
// its samples of one group, such as a photo, are drawn together.
Interval BootstrapAccuracyGain(const Matrix& before, const Matrix& after,
                               std::span<const int> labels, std::span<const int> groups,
                               const BootstrapOptions& options = {});

}  // namespace symbio
