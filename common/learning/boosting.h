#pragma once

#include <cstdint>
#include <span>

#include "common/base/random.h"
#include "common/learning/forest.h"

namespace symbio {

struct BoostingOptions {
  enum class Loss : uint8_t {
    kLogistic,  // Targets are in [0, 1], and the forest gives their log-odds.
    kHuber,     // Squared within `huber_width` of the target, and linear beyond.
  };

  Loss loss = Loss::kLogistic;
  int trees = 100;
  int depth = 6;      // In [1, 8].
  float rate = 0.2F;  // The share of a Newton step that each tree takes.
  float huber_width = 0.1F;
  int threads = 1;
};

// Gradient boosting (Friedman, 2001) with Newton steps. `samples` has a row for each feature and a
// column for each of `targets`; with none, the forest gives zero. Each tree sees a share of many
// samples, and each of its levels a share of the features. The thread count does not change the
// result.
Forest Boost(const Matrix& samples, std::span<const float> targets, const BoostingOptions& options,
             Random& random);

}  // namespace symbio
