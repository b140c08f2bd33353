#include "common/image/mask.h"

#include <cstring>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "symbio/v1/geometry.pb.h"

namespace symbio {

Mask RectMask(cv::Size size, const cv::Rect& rect) {
  Mask mask = Mask::zeros(size);
  mask(rect) = 1;
  return mask;
}

void ToMessage(const Mask& mask, v1::Mask& message) {
  message.set_width(mask.cols);
  message.set_height(mask.rows);
  message.clear_runs();
  const Mask cells = mask.isContinuous() ? mask : mask.clone();
  const uint8_t* const end = cells.data + cells.total();
  int value = 0;
  for (const uint8_t* start = cells.data; start != end; value ^= 1) {
    const auto* next = static_cast<const uint8_t*>(std::memchr(start, value ^ 1, end - start));
    if (next == nullptr) next = end;
    message.add_runs(next - start);
    start = next;
  }
}

absl::StatusOr<Mask> FromMessage(const v1::Mask& message) {
  const cv::Size size(message.width(), message.height());
  if (size.empty() || size.width > kMaxViewSide || size.height > kMaxViewSide) {
    return InvalidArgument("a mask's sides must be in [1, ", kMaxViewSide, "], not ", size.width,
                           " x ", size.height);
  }
  const int64_t total = std::accumulate(message.runs().begin(), message.runs().end(), int64_t{0});
  if (total != size.area()) {
    return InvalidArgument("the runs of a mask of ", size.area(), " cells sum to ", total);
  }
  Mask mask(size);
  uint8_t* cell = mask.data;
  for (int run = 0; run < message.runs_size(); ++run) {
    cell = std::fill_n(cell, message.runs(run), static_cast<uint8_t>(run % 2));
  }
  return mask;
}

Mask PlaceMask(const Mask& mask, const Box& extent, cv::Size size) {
  const Transform map = MapOnto(extent, Box(0, 0, mask.cols, mask.rows));
  // OpenCV's coordinates count from the centre of the first pixel.
  const cv::Matx23d inverse(map.scale.x, 0, map.shift.x + (map.scale.x - 1) / 2,  //
                            0, map.scale.y, map.shift.y + (map.scale.y - 1) / 2);
  Mask placed;
  cv::warpAffine(mask, placed, inverse, size, cv::INTER_NEAREST | cv::WARP_INVERSE_MAP);
  return placed;
}

}  // namespace symbio
