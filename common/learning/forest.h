#pragma once

#include <vector>

#include "common/math/matrix.h"

namespace symbio {

// A sum of oblivious trees, in which all nodes of one depth make the same test. A vector of samples
// therefore passes through a tree without a branch.
struct Forest {
  int depth = 0;
  // For each tree and depth, the test "feature > threshold".
  std::vector<int> features;
  std::vector<float> thresholds;
  // For each tree, 2^depth values. The first test is the highest bit of their index.
  std::vector<float> leaves;

  // `samples` has a row for each feature and a column for each sample.
  RowVector Predict(const Matrix& samples) const;
};

}  // namespace symbio
