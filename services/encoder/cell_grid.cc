#include "services/encoder/cell_grid.h"

#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace symbio {
namespace {

constexpr double kCellsPerBlur = 6;   // A cell's side over the blur's deviation.
constexpr double kWindowCells = 1.5;  // The deviation of SIFT's Gaussian window.
constexpr int kColourMeans = kCellChannels / 2;

// From a patch's centre to the centre of its first cell.
int Reach(int cell_px) { return (kPatchSideCells - 1) * cell_px / 2; }

std::vector<float> Triangle(int cell_px) {
  std::vector<float> taps;
  for (int i = 1 - cell_px; i < cell_px; ++i) {
    taps.push_back(static_cast<float>(cell_px - std::abs(i)) / (cell_px * cell_px));
  }
  return taps;
}

// Each cell counts by the mean of the Gaussian window over its pixels.
std::array<float, kPatchCells> WindowWeights(int cell_px) {
  std::array<double, kPatchSideCells> means{};
  for (int cell = 0; cell < kPatchSideCells; ++cell) {
    for (int i = 1 - cell_px; i < cell_px; ++i) {
      const double from_centre =
          cell - (kPatchSideCells - 1) / 2.0 + static_cast<double>(i) / cell_px;
      means[cell] += std::exp(-std::pow(from_centre / kWindowCells, 2) / 2) / (2 * cell_px - 1);
    }
  }
  std::array<float, kPatchCells> weights{};
  for (int i = 0; i < kPatchCells; ++i) {
    weights[i] = static_cast<float>(means[i / kPatchSideCells] * means[i % kPatchSideCells]);
  }
  return weights;
}

// The pixels of `area`, blurred if `blur` is positive. The image's edge repeats beyond it.
cv::Mat Cut(const cv::Mat& image, const cv::Rect& area, double blur) {
  const cv::Rect inside = area & cv::Rect({}, image.size());
  cv::Mat cut;
  if (blur > 0) {
    cv::GaussianBlur(image(inside), cut, {}, blur, blur, cv::BORDER_REPLICATE);
  } else {
    cut = image(inside);
  }
  if (inside == area) return cut;
  cv::Mat padded;
  cv::copyMakeBorder(cut, padded, inside.y - area.y, area.br().y - inside.br().y, inside.x - area.x,
                     area.br().x - inside.br().x, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  return padded;
}

using Means = Eigen::Array<float, kColourMeans, 1>;

// L, a, b and chroma, then their squares.
void ColourChannels(const cv::Vec3b* lab, int count, float* channels) {
  // OpenCV stretches L to [0, 255]. This undoes that, and brings all to about unit range.
  constexpr float kLightness = 1.0F / 255;
  constexpr float kOpponent = 1.0F / 100;
  for (int i = 0; i < count; ++i, channels += kCellChannels) {
    const float a = (lab[i][1] - 128) * kOpponent;
    const float b = (lab[i][2] - 128) * kOpponent;
    const Means values((lab[i][0] - 128) * kLightness, a, b, std::sqrt(a * a + b * b));
    Means::Map(channels) = values;
    Means::Map(channels + kColourMeans) = values.square();
  }
}

void SquaresToDeviations(std::span<float> cells) {
  for (float* cell = cells.data(); cell != cells.data() + cells.size(); cell += kCellChannels) {
    auto squares = Means::Map(cell + kColourMeans);
    squares = (squares - Means::Map(cell).square()).max(0).sqrt();
  }
}

}  // namespace

cv::Mat PatchSource(PatchKind kind, const Image& image) {
  cv::Mat source;
  cv::cvtColor(image, source, kind == PatchKind::kSift ? cv::COLOR_RGB2GRAY : cv::COLOR_RGB2Lab);
  if (kind == PatchKind::kSift) source.convertTo(source, CV_32F, 1.0 / 255);
  return source;
}

cv::Rect CellGrid::ValidCentres(cv::Size image, int cell_px) {
  const int span = (kPatchSideCells - 1) * cell_px;
  return {Reach(cell_px), Reach(cell_px), image.width - span, image.height - span};
}

CellGrid::CellGrid(PatchKind kind, const cv::Mat& source, int cell_px, int step_px,
                   const cv::Rect& centres)
    : kind_(kind),
      pitch_px_(std::gcd(cell_px, step_px)),
      cell_pitches_(cell_px / pitch_px_),
      step_pitches_(step_px / pitch_px_),
      weights_(WindowWeights(cell_px)) {
  const auto cells_for = [&](int length) {
    return (length - 1) / step_px * step_pitches_ + (kPatchSideCells - 1) * cell_pitches_ + 1;
  };
  const cv::Size grid(cells_for(centres.width), cells_for(centres.height));
  const std::vector<float> taps = Triangle(cell_px);
  const int window = taps.size();
  const int lead = Reach(cell_px) + cell_px - 1;
  const cv::Rect area(centres.x - lead, centres.y - lead, (grid.width - 1) * pitch_px_ + window,
                      (grid.height - 1) * pitch_px_ + window);
  const cv::Mat pixels =
      kind == PatchKind::kSift
          ? Cut(source, area - cv::Point(1, 1) + cv::Size(2, 2), cell_px / kCellsPerBlur)
          : Cut(source, area, 0);

  // Rows stream through a ring that is one window high, and so stays in the cache.
  cells_.resize(grid.height, Eigen::Index{grid.width} * kCellChannels);
  Matrix ring(window, cells_.cols());
  Matrix channels(area.width, kCellChannels);
  std::vector<const float*> rows(window);
  for (int y = 0; y < area.height; ++y) {
    if (kind == PatchKind::kSift) {
      OrientationChannels(pixels.ptr<float>(y), pixels.step1(), area.width, channels.data());
    } else {
      ColourChannels(pixels.ptr<cv::Vec3b>(y), area.width, channels.data());
    }
    PoolAlongRow(channels.data(), taps, pitch_px_, grid.width, Row(ring, y % window).data());
    const int top = y + 1 - window;
    if (top < 0 || top % pitch_px_ != 0) continue;
    for (int i = 0; i < window; ++i) rows[i] = Row(ring, (top + i) % window).data();
    PoolRows(rows.data(), taps, Row(cells_, top / pitch_px_));
  }
  if (kind == PatchKind::kColour) SquaresToDeviations(Values(cells_));
}

void CellGrid::Describe(cv::Point index, float* descriptor) const {
  const cv::Point cell = index * step_pitches_;
  const float* first = &cells_(cell.y, Eigen::Index{cell.x} * kCellChannels);
  const size_t x_stride = static_cast<size_t>(cell_pitches_) * kCellChannels;
  const size_t y_stride = cell_pitches_ * cells_.cols();
  if (kind_ == PatchKind::kSift) {
    GatherRootSift(first, x_stride, y_stride, weights_, descriptor);
  } else {
    GatherPatch(first, x_stride, y_stride, descriptor);
  }
}

}  // namespace symbio
