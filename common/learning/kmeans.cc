#include "common/learning/kmeans.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr Eigen::Index kChunkRows = 256;
constexpr int kSeedCandidatesPerCentre = 32;

Matrix SeedCentres(const Matrix& samples, int count, Random& random) {
  const Matrix candidates =
      samples(SampleIndices(samples.rows(), count * kSeedCandidatesPerCentre, random),
              Eigen::placeholders::all);
  Matrix centres(count, samples.cols());
  Eigen::VectorXf odds = Eigen::VectorXf::Ones(candidates.rows());
  for (int i = 0; i < count; ++i) {
    if (odds.sum() <= 0) odds.setOnes();
    centres.row(i) = candidates.row(std::discrete_distribution(odds.begin(), odds.end())(random));
    const Eigen::VectorXf distances =
        (candidates.rowwise() - centres.row(i)).rowwise().squaredNorm();
    odds = i == 0 ? distances : odds.cwiseMin(distances);
  }
  return centres;
}

// Returns whether any sample changed its centre.
bool Assign(const Matrix& samples, Clusters& clusters) {
  bool changed = false;
  for (Eigen::Index start = 0; start < samples.rows(); start += kChunkRows) {
    const Eigen::Index rows = std::min(kChunkRows, samples.rows() - start);
    const Matrix distances = RelativeDistances(samples.middleRows(start, rows), clusters.centres);
    for (int i = 0; i < rows; ++i) {
      const auto row = Row(distances, i);
      const int nearest = std::ranges::find(row, distances.row(i).minCoeff()) - row.begin();
      changed |= std::exchange(clusters.assignment[start + i], nearest) != nearest;
    }
  }
  return changed;
}

void MoveCentres(const Matrix& samples, Clusters& clusters) {
  Matrix sums = Matrix::Zero(clusters.centres.rows(), samples.cols());
  std::vector<float> members(sums.rows());
  for (int i = 0; i < samples.rows(); ++i) {
    AddScaled(1, Row(samples, i), Row(sums, clusters.assignment[i]));
    ++members[clusters.assignment[i]];
  }
  for (int i = 0; i < sums.rows(); ++i) {
    if (members[i] > 0) clusters.centres.row(i) = sums.row(i) / members[i];
  }
}

}  // namespace

Matrix RelativeDistances(const ConstMatrixRef& samples, const Matrix& centres) {
  const RowVector norms = centres.rowwise().squaredNorm().transpose();
  Matrix distances = norms.replicate(samples.rows(), 1);
  Multiply(samples, Matrix(-2 * centres.transpose()), distances, {.accumulate = true});
  return distances;
}

Clusters KMeans(const Matrix& samples, int count, int max_iterations, Random& random) {
  Clusters clusters{SeedCentres(samples, count, random), std::vector<int>(samples.rows(), -1)};
  for (int i = 0; i < max_iterations && Assign(samples, clusters); ++i) {
    MoveCentres(samples, clusters);
  }
  return clusters;
}

}  // namespace symbio
