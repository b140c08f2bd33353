#pragma once

#include <vector>

#include "common/base/random.h"
#include "common/math/matrix.h"

namespace symbio {

struct Clusters {
  Matrix centres;
  std::vector<int> assignment;  // For each sample, its centre.
};

// Lloyd's algorithm from k-means++ seeds (Arthur and Vassilvitskii, 2007). `samples` must not be
// empty. With fewer distinct samples than `count`, some centres repeat.
Clusters KMeans(const Matrix& samples, int count, int max_iterations, Random& random);

// Entry (i, j) is the squared distance from sample i to centre j, less the sample's squared
// norm: enough to rank the centres.
Matrix RelativeDistances(const ConstMatrixRef& samples, const Matrix& centres);

}  // namespace symbio
