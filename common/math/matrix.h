#pragma once

#include <Eigen/Core>
#include <span>

namespace symbio {

// Samples are rows throughout the project.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowVector = Eigen::RowVectorXf;
using MatrixRef = Eigen::Ref<Matrix>;
using ConstMatrixRef = Eigen::Ref<const Matrix>;

struct ProductOptions {
  bool transpose_a = false;
  bool transpose_b = false;
  bool accumulate = false;  // Adds to the result instead of replacing it.
};

// result = a x b through oneDNN, on the calling thread. `result` must have the product's shape.
void Multiply(const ConstMatrixRef& a, const ConstMatrixRef& b, MatrixRef result,
              ProductOptions options = {});

Matrix Product(const ConstMatrixRef& a, const ConstMatrixRef& b, ProductOptions options = {});

// Keeps oneDNN and the project's kernels from using AVX-512. Call it before any of them runs.
void LimitToAvx2();

template <typename RowMajor>
auto Row(RowMajor& matrix, Eigen::Index row) {
  return std::span(matrix.data() + row * matrix.outerStride(), matrix.cols());
}

template <typename Dense>
auto Values(Dense& matrix) {
  return std::span(matrix.data(), matrix.size());
}

}  // namespace symbio
