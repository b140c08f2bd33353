#pragma once

#include "common/base/status.h"
#include "common/math/matrix.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

void ToMessage(const ConstMatrixRef& matrix, v1::Matrix& message);

inline constexpr int kAnySize = -1;

// Fails unless the matrix has the given shape, is not empty, and holds only finite numbers.
absl::StatusOr<Matrix> FromMessage(const v1::Matrix& message, int rows, int columns);

}  // namespace symbio
