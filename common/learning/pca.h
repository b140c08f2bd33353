#pragma once

#include "common/math/matrix.h"

namespace symbio {

// A sample x projects to (x - mean) x basis.
struct Pca {
  RowVector mean;
  Matrix basis;  // A column for each dimension, by falling variance.

  Matrix Project(const Matrix& samples) const;
};

// `samples` must not be empty, and `dimensions` is at most their length. The columns have unit
// length.
Pca FitPca(const Matrix& samples, int dimensions);

}  // namespace symbio
