#include "common/learning/ridge.h"

#include <Eigen/Cholesky>
#include <vector>

#include "common/base/parallel.h"

namespace symbio {
namespace {

constexpr int kTile = 256;

// L, where gram + ridge x I = L L'. Its tiles below the diagonal lie in the Gram matrix.
class Factor {
 public:
  explicit Factor(Matrix& gram) : gram_(gram), size_(gram.rows()) {}

  absl::Status Compute(float ridge, int threads) {
    for (int left = 0; left < size_; left += kTile) {
      const int width = Extent(left);
      const auto done = gram_.block(left, 0, width, left);
      Matrix corner = gram_.block(left, left, width, width).selfadjointView<Eigen::Upper>();
      corner -= Product(done, done, {.transpose_b = true});
      corner.diagonal().array() += ridge;
      const Eigen::LLT<Eigen::MatrixXd> cholesky(corner.cast<double>());
      if (cholesky.info() != Eigen::Success) {
        return InvalidArgument("the examples are too alike for so little regularisation");
      }
      inverses_.emplace_back(
          cholesky.matrixL().solve(Eigen::MatrixXd::Identity(width, width)).cast<float>());
      ParallelFor((size_ - left - 1) / kTile, threads, [&](int i) {
        const int top = left + (i + 1) * kTile;
        auto rows = gram_.middleRows(top, Extent(top));
        rows.middleCols(left, width) = gram_.block(left, top, width, rows.rows()).transpose();
        SolveTile(rows, 0, left);
      });
    }
    return absl::OkStatus();
  }

  // rows = rows x L'^-1. The columns before `first` must be zero.
  void Solve(Matrix& rows, int first) const {
    first -= first % kTile;
    for (int left = first; left < size_; left += kTile) SolveTile(rows, first, left);
  }

 private:
  int Extent(int start) const { return std::min(kTile, size_ - start); }

  // One step of forward substitution, given the solved columns [first, left).
  void SolveTile(MatrixRef rows, int first, int left) const {
    auto tile = rows.middleCols(left, Extent(left));
    const Matrix rest =
        tile - Product(rows.middleCols(first, left - first),
                       gram_.block(left, first, tile.cols(), left - first), {.transpose_b = true});
    Multiply(rest, inverses_[left / kTile], tile, {.transpose_b = true});
  }

  Matrix& gram_;
  int size_;
  std::vector<Matrix> inverses_;  // Of the tiles on the diagonal.
};

// Where stretches of whole groups start, each of `least` examples or more but the last. Then the
// end.
std::vector<int> Stretches(std::span<const int> groups, int least) {
  std::vector<int> starts = {0};
  for (int i = 1; i < groups.size(); ++i) {
    if (groups[i] != groups[i - 1] && i - starts.back() >= least) starts.push_back(i);
  }
  starts.push_back(groups.size());
  return starts;
}

}  // namespace

absl::StatusOr<RidgeFit> FitRidge(Matrix& gram, const Matrix& targets, std::span<const int> groups,
                                  float ridge, int threads) {
  Factor factor(gram);
  RETURN_IF_ERROR(factor.Compute(ridge, threads));
  Matrix solved_targets = targets.transpose();
  factor.Solve(solved_targets, 0);

  RidgeFit fit{targets, targets};
  const std::vector<int> starts = Stretches(groups, kTile);
  ParallelFor(starts.size() - 1, threads, [&](int i) {
    const int first = starts[i];
    const int count = starts[i + 1] - first;
    // Rows of L'^-1. Their products with each other are entries of the whole inverse.
    Matrix rows = Matrix::Zero(count, gram.cols());
    rows.middleCols(first, count).setIdentity();
    factor.Solve(rows, first);
    Multiply(rows, solved_targets, fit.duals.middleRows(first, count), {.transpose_b = true});
    const std::vector<int> members = Stretches(groups.subspan(first, count), 1);
    for (int j = 0; j + 1 < members.size(); ++j) {
      const auto own = rows.middleRows(members[j], members[j + 1] - members[j]);
      const Eigen::MatrixXd inverse = Product(own, own, {.transpose_b = true}).cast<double>();
      const Eigen::MatrixXd duals =
          fit.duals.middleRows(first + members[j], own.rows()).cast<double>();
      fit.held_out.middleRows(first + members[j], own.rows()) -=
          inverse.llt().solve(duals).cast<float>();
    }
  });
  return fit;
}

}  // namespace symbio
