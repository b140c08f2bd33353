#include "common/learning/pca.h"

#include <Eigen/Eigenvalues>

namespace symbio {

Matrix Pca::Project(const Matrix& samples) const {
  return Product(Matrix(samples.rowwise() - mean), basis);
}

Pca FitPca(const Matrix& samples, int dimensions) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(samples.cols());
  for (const auto& sample : samples.rowwise()) sum += sample.cast<double>();
  const RowVector mean = (sum / samples.rows()).cast<float>();
  const Matrix centred = samples.rowwise() - mean;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Product(centred, centred, {.transpose_a = true}).cast<double>().eval());
  return {mean, solver.eigenvectors().rightCols(dimensions).rowwise().reverse().cast<float>()};
}

}  // namespace symbio
