#include "common/learning/kmeans.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr Eigen::Index kChunkRows = 256;
constexpr int kSeedCandidatesPerCentre = 32;
constexpr int kSeedAttempts = 3;  // Keeping the best makes a seed in a taken cluster rare.

Matrix SeedCentres(const Matrix& samples, int count, Random& random) {
  const Matrix candidates =
      samples(SampleIndices(samples.rows(), count * kSeedCandidatesPerCentre, random),
              Eigen::placeholders::all);
  Matrix centres(count, samples.cols());
  Eigen::VectorXf odds = Eigen::VectorXf::Ones(candidates.rows());
  for (int i = 0; i < count; ++i) {
    if (odds.sum() <= 0) odds.setOnes();
    std::discrete_distribution draw(odds.begin(), odds.end());
    Eigen::VectorXf best;
    for (int attempt = 0; attempt < kSeedAttempts; ++attempt) {
      const auto seed = candidates.row(draw(random));
      Eigen::VectorXf distances = (candidates.rowwise() - seed).rowwise().squaredNorm();
      if (i > 0) distances = distances.cwiseMin(odds);
      if (attempt > 0 && distances.sum() >= best.sum()) continue;
      best = distances;
      centres.row(i) = seed;
    }
    odds = best;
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
