#include "services/detector/hog.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "common/math/kernels.h"
#include "common/math/matrix.h"

namespace symbio {
namespace {

constexpr int kDirections = 2 * kHogOrientations;
constexpr int kFirstEnergy = kDirections + kHogOrientations;
constexpr float kClip = 0.2F;

// A pixel lies between the centres of cells `before` and `before` + 1, counted from a cell of
// padding, and gives the second `share` of its vote.
struct Vote {
  int before;
  float share;
};

Vote VoteOf(int pixel, int cell_size_px) {
  const float position = (pixel + 0.5F) / cell_size_px + 0.5F;
  return {static_cast<int>(position), position - std::floor(position)};
}

// A row for each row of cells, with kDirections numbers a cell and a cell of padding all round.
Matrix Histograms(const Gradients& gradients, cv::Size cells, int cell_size_px) {
  std::vector<Vote> votes(gradients.magnitude.cols);
  for (int x = 0; x < votes.size(); ++x) votes[x] = VoteOf(x, cell_size_px);
  Matrix histograms = Matrix::Zero(cells.height + 2, Eigen::Index{cells.width + 2} * kDirections);
  std::vector<float> line(histograms.cols());
  for (int y = 0; y < gradients.magnitude.rows; ++y) {
    std::ranges::fill(line, 0);
    const float* magnitudes = gradients.magnitude[y];
    const int* directions = gradients.direction[y];
    for (int x = 0; x < votes.size(); ++x) {
      float* bin = &line[votes[x].before * kDirections + directions[x]];
      const float second = magnitudes[x] * votes[x].share;
      bin[0] += magnitudes[x] - second;
      bin[kDirections] += second;
    }
    const Vote vote = VoteOf(y, cell_size_px);
    AddScaled(1 - vote.share, line, Row(histograms, vote.before));
    AddScaled(vote.share, line, Row(histograms, vote.before + 1));
  }
  return histograms;
}

using Bins = Eigen::Array<float, kFirstEnergy + 1, 1>;  // Directions, orientations and a zero.

Bins BinsOf(const Matrix& histograms, int x, int y) {
  Bins bins = Bins::Zero();
  bins.head<kDirections>() =
      histograms.row(y + 1).segment<kDirections>(Eigen::Index{x + 1} * kDirections);
  bins.segment<kHogOrientations>(kDirections) =
      bins.head<kHogOrientations>() + bins.segment<kHogOrientations>(kHogOrientations);
  return bins;
}

// For each corner of a cell, one over the norm of the four cells that meet there.
Matrix CornerScales(const Matrix& histograms, cv::Size cells) {
  Matrix energy(cells.height, cells.width);
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      energy(y, x) = BinsOf(histograms, x, y).segment<kHogOrientations>(kDirections).square().sum();
    }
  }
  Matrix scales(cells.height + 1, cells.width + 1);
  for (int y = 0; y <= cells.height; ++y) {
    const int above = std::max(y - 1, 0);
    const int below = std::min(y, cells.height - 1);
    for (int x = 0; x <= cells.width; ++x) {
      const int left = std::max(x - 1, 0);
      const int right = std::min(x, cells.width - 1);
      scales(y, x) = 1 / std::sqrt(energy(above, left) + energy(above, right) +
                                   energy(below, left) + energy(below, right) + 1e-4F);
    }
  }
  return scales;
}

int MirroredChannel(int channel) {
  if (channel < kDirections) return (kDirections + kHogOrientations - channel) % kDirections;
  if (channel < kFirstEnergy) return kDirections + (kFirstEnergy - channel) % kHogOrientations;
  if (channel < kHogChannels - 1) return kFirstEnergy + ((channel - kFirstEnergy) ^ 1);
  return channel;
}

}  // namespace

HogMap HogMap::Zeros(cv::Size cells) {
  return {cv::Mat1f::zeros(cells.height, cells.width * kHogChannels)};
}

HogMap HogMap::Window(const cv::Rect& cells) const {
  return {
      values(cv::Rect(cells.x * kHogChannels, cells.y, cells.width * kHogChannels, cells.height))};
}

HogMap HogMap::Mirrored() const {
  std::array<int, kHogChannels> channels{};
  for (int i = 0; i < kHogChannels; ++i) channels[i] = MirroredChannel(i);
  const cv::Size size = cells();
  HogMap mirrored = Zeros(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const float* from = cell(size.width - 1 - x, y);
      std::ranges::transform(channels, mirrored.cell(x, y), [&](int i) { return from[i]; });
    }
  }
  return mirrored;
}

HogMap ComputeHog(const Gradients& gradients, int cell_size_px) {
  const cv::Size cells = gradients.magnitude.size() / cell_size_px;
  const Matrix histograms = Histograms(gradients, cells, cell_size_px);
  const Matrix scales = CornerScales(histograms, cells);
  HogMap map = HogMap::Zeros(cells);
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      const Bins bins = BinsOf(histograms, x, y);
      Bins sum = Bins::Zero();
      float* cell = map.cell(x, y);
      for (int corner = 0; corner < 4; ++corner) {
        const Bins clipped = (bins * scales(y + corner / 2, x + corner % 2)).min(kClip);
        sum += 0.5F * clipped;
        cell[kFirstEnergy + corner] =
            clipped.segment<kHogOrientations>(kDirections).sum() / std::sqrt(float{kDirections});
      }
      std::copy_n(sum.data(), kFirstEnergy, cell);
    }
  }
  return map;
}

}  // namespace symbio
