#include "common/model/matrix_message.h"

namespace symbio {

void ToMessage(const ConstMatrixRef& matrix, v1::Matrix& message) {
  message.set_rows(matrix.rows());
  message.set_columns(matrix.cols());
  message.clear_values();
  for (int i = 0; i < matrix.rows(); ++i) {
    const auto row = Row(matrix, i);
    message.mutable_values()->Add(row.begin(), row.end());
  }
}

absl::StatusOr<Matrix> FromMessage(const v1::Matrix& message, int rows, int columns) {
  const auto fits = [](int size, int wanted) {
    return size > 0 && (wanted == kAnySize || size == wanted);
  };
  if (!fits(message.rows(), rows) || !fits(message.columns(), columns) ||
      int64_t{message.rows()} * message.columns() != message.values_size()) {
    return InvalidArgument("a matrix has the wrong shape");
  }
  Matrix matrix =
      Eigen::Map<const Matrix>(message.values().data(), message.rows(), message.columns());
  if (!matrix.allFinite()) return InvalidArgument("a matrix holds a number that is not finite");
  return matrix;
}

}  // namespace symbio
