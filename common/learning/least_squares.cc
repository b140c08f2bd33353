#include "common/learning/least_squares.h"

#include <Eigen/Cholesky>

namespace symbio {

LinearMap FitLeastSquares(const Matrix& inputs, const Matrix& outputs) {
  constexpr double kRidge = 1e-8;  // Settles the weights of inputs that depend on each other.
  LinearMap map{Matrix(inputs.cols(), outputs.cols()), outputs.colwise().mean()};
  if (inputs.cols() == 0) return map;
  Eigen::MatrixXd centred = inputs.cast<double>();
  const Eigen::RowVectorXd mean = centred.colwise().mean();
  centred.rowwise() -= mean;
  Eigen::MatrixXd scatter = centred.transpose() * centred;
  scatter.diagonal().array() += kRidge * inputs.rows();
  const Eigen::MatrixXd moments = centred.transpose() * outputs.cast<double>();
  const Eigen::MatrixXd weights = scatter.llt().solve(moments);
  map.weights = weights.cast<float>();
  map.offset -= (mean * weights).cast<float>();
  return map;
}

}  // namespace symbio
