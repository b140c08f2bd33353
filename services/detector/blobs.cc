#include "services/detector/blobs.h"

#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

// A blob is what reaches this share of the map's peak, and this chance.
constexpr double kPeakShare = 0.5;
constexpr double kLeastChance = 0.1;
constexpr int kLeastCells = 6;

struct Components {
  Components(const cv::Mat1f& chances, double threshold) {
    cv::Mat centres;
    cv::connectedComponentsWithStats(chances > threshold, labels, statistics, centres);
  }

  cv::Rect Bounds(int label) const {
    return {statistics(label, cv::CC_STAT_LEFT), statistics(label, cv::CC_STAT_TOP),
            statistics(label, cv::CC_STAT_WIDTH), statistics(label, cv::CC_STAT_HEIGHT)};
  }

  cv::Mat1i labels;
  cv::Mat1i statistics;
};

}  // namespace

Blobs::Blobs(const cv::Mat1f& chances) {
  const double threshold = std::max(kLeastChance, kPeakShare * cv::norm(chances, cv::NORM_INF));
  const Components found(chances, threshold);
  const std::array wider = {Components(chances, threshold / 2), Components(chances, threshold / 5)};
  const double all_mass = cv::sum(chances)[0];
  std::vector<float> columns;
  const auto add = [&](std::initializer_list<double> values) {
    columns.insert(columns.end(), values.begin(), values.end());
  };
  for (int label = 1; label < found.statistics.rows; ++label) {
    const double area = found.statistics(label, cv::CC_STAT_AREA);
    if (area < kLeastCells) continue;
    const cv::Rect rect = found.Bounds(label);
    const Box& box = bounds.emplace_back(rect);
    cv::Mat1f own = cv::Mat1f::zeros(rect.size());
    chances(rect).copyTo(own, found.labels(rect) == label);
    double peak = 0;
    cv::Point summit;
    cv::minMaxLoc(own, nullptr, &peak, nullptr, &summit);
    const cv::Moments moments = cv::moments(own);
    add({area, box.width, box.height, box.width / box.height, area / box.area(), peak,
         moments.m00 / area, moments.m00 / all_mass, moments.m10 / moments.m00 / box.width,
         moments.m01 / moments.m00 / box.height, moments.nu11, moments.nu20, moments.nu02,
         moments.m00});
    for (const Box outer :
         {wider[0].Bounds(wider[0].labels(rect.tl() + summit)),
          wider[1].Bounds(wider[1].labels(rect.tl() + summit)), cv::Rect({}, chances.size())}) {
      add({(box.x - outer.x) / box.width, (box.y - outer.y) / box.height,
           (outer.br().x - box.br().x) / box.width, (outer.br().y - box.br().y) / box.height});
    }
  }
  measures = Matrix::Map(columns.data(), bounds.size(), kMeasures).transpose();
}

}  // namespace symbio
