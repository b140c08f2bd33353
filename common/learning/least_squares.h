#pragma once

#include "common/math/matrix.h"

namespace symbio {

struct LinearMap {
  Matrix weights;  // A row for each input and a column for each output.
  RowVector offset;

  RowVector operator()(const RowVector& input) const { return input * weights + offset; }
};

// The map of least squared error from each row of `inputs` to that of `outputs`, of which there is
// at least one. Inputs that never vary get no weight, and with no column of inputs the map gives
// the mean output.
LinearMap FitLeastSquares(const Matrix& inputs, const Matrix& outputs);

}  // namespace symbio
