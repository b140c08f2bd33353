#include "tools/drawing/model_pictures.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "tools/drawing/colours.h"

namespace symbio {
namespace {

constexpr int kPartCellPx = 24;

// Grey levels for a template, at `cell_px` pixels a cell.
using Painter = cv::Mat1b (*)(const Template&, int cell_px);

cv::Mat1b PaintFilter(const Template& appearance, int cell_px) {
  const HogMap& filter = appearance.filter;
  cv::Mat1f strokes = cv::Mat1f::zeros(filter.cells() * cell_px);
  for (int i = 0; i < kHogOrientations; ++i) {
    // An edge runs across its gradient.
    const double angle = i * std::numbers::pi / kHogOrientations;
    const cv::Point2d centre = cv::Point2d(1, 1) * (cell_px / 2.0);
    const cv::Point2d reach = cv::Point2d(-std::sin(angle), std::cos(angle)) * (0.45 * cell_px);
    cv::Mat1b line = cv::Mat1b::zeros(cell_px, cell_px);
    cv::line(line, centre - reach, centre + reach, 255, 1 + cell_px / 32, cv::LINE_AA);
    const cv::Mat1f stroke = line;
    for (int y = 0; y < filter.cells().height; ++y) {
      for (int x = 0; x < filter.cells().width; ++x) {
        const float* cell = filter.cell(x, y);
        const float weight = cell[i] + cell[kHogOrientations + i] + cell[2 * kHogOrientations + i];
        cv::Mat square = strokes(cv::Rect(x * cell_px, y * cell_px, cell_px, cell_px));
        cv::max(square, cv::Mat(stroke * weight), square);
      }
    }
  }
  cv::Mat1b grey;
  cv::normalize(strokes, grey, 255, 0, cv::NORM_INF, CV_8U);
  return grey;
}

cv::Mat1b PaintSaliency(const Template& appearance, int cell_px) {
  cv::Mat1b grey;
  appearance.saliency.convertTo(grey, CV_8U, 127.5, 127.5);
  cv::resize(grey, grey, appearance.filter.cells() * cell_px, 0, 0, cv::INTER_NEAREST);
  return grey;
}

Image Compose(const Component& component, Painter paint) {
  const cv::Mat1b root = paint(component.root, kPartCellPx * kPartCellsPerRootCell);
  const cv::Point right(root.cols + kPartCellPx, 0);
  cv::Mat1b grey(root.rows, right.x + root.cols, 48);
  root.copyTo(grey(cv::Rect({}, root.size())));
  std::vector<cv::Rect> frames;
  for (const Part& part : component.parts) {
    const cv::Mat1b painted = paint(part.appearance, kPartCellPx);
    painted.copyTo(grey(frames.emplace_back(right + part.anchor * kPartCellPx, painted.size())));
  }
  Image picture;
  cv::cvtColor(grey, picture, cv::COLOR_GRAY2RGB);
  for (int i = 0; i < frames.size(); ++i) cv::rectangle(picture, frames[i], PartColour(i), 2);
  return picture;
}

}  // namespace

Image DrawFilters(const Component& component) { return Compose(component, PaintFilter); }

Image DrawSaliency(const Component& component) { return Compose(component, PaintSaliency); }

}  // namespace symbio
