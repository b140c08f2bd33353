#include "services/detector/part_discovery.h"

#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

HogMap AtPartResolution(const HogMap& root) {
  cv::Mat fine;
  cv::resize(cv::Mat(root.values).reshape(kHogChannels), fine,
             root.cells() * kPartCellsPerRootCell);
  return {fine.reshape(1)};
}

cv::Mat1f Interest(const HogMap& filter, const cv::Mat1f& saliency) {
  cv::Mat1f interest;
  cv::resize(saliency, interest, filter.cells(), 0, 0, cv::INTER_AREA);
  const HogMap positive{cv::max(filter.values, 0)};
  for (int y = 0; y < interest.rows; ++y) {
    for (int x = 0; x < interest.cols; ++x) {
      const double energy = cv::norm(positive.Window({x, y, 1, 1}).values, cv::NORM_L2SQR);
      interest(y, x) = static_cast<float>(energy) * (interest(y, x) + 1) / 2;
    }
  }
  return interest;
}

cv::Rect BestWindow(const cv::Mat1f& interest, int side) {
  cv::Rect best;
  double most = -1;
  for (int y = 0; y + side <= interest.rows; ++y) {
    for (int x = 0; x + side <= interest.cols; ++x) {
      const cv::Rect window(x, y, side, side);
      if (const double covered = cv::sum(interest(window))[0]; covered > most) {
        most = covered;
        best = window;
      }
    }
  }
  return best;
}

}  // namespace

void DiscoverParts(int count, int side_cells, Component& component,
                   const std::map<int, cv::Point2d>& centres) {
  // Covered cells keep a trace of their interest, so that parts differ even once all is covered.
  constexpr double kCoveredShare = 0.05;
  const HogMap fine = AtPartResolution(component.root.filter);
  cv::Mat1f interest = Interest(fine, component.root.saliency);
  for (int i = 0; i < count; ++i) {
    cv::Rect window = BestWindow(interest, side_cells);
    if (const auto given = centres.find(i); given != centres.end()) {
      const auto start = [&](double centre, int room) {
        return std::clamp(cvRound(centre - side_cells / 2.0), 0, room - side_cells);
      };
      window.x = start(given->second.x, interest.cols);
      window.y = start(given->second.y, interest.rows);
    }
    interest(window) *= kCoveredShare;
    Part& part =
        component.parts.emplace_back(Template::Zeros(window.size(), kBinsPerPartCell), window.tl());
    fine.Window(window).values.copyTo(part.appearance.filter.values);
  }
}

}  // namespace symbio
