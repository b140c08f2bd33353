#include "services/coordinator/cropper.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace symbio {

absl::StatusOr<Crop> Cropper::Cut(const Box& box) {
  const cv::Size size = photo_.size();
  const int excess = cvFloor(std::max(box.width, box.height) / settings_.box_side_px());
  const int shrink = photo_.ShrinkFor(excess);
  if (!decoded_.contains(shrink)) {
    ASSIGN_OR_RETURN(decoded_[shrink], photo_.Decode(shrink));
  }
  const Image& pixels = decoded_[shrink];
  const cv::Rect frame({}, pixels.size());
  const Transform to_decoded = MapOnto(Box({}, cv::Size2d(size)), frame);

  cv::Rect object = Covering(to_decoded(box));
  object.x = std::min(object.x, frame.width - 1);
  object.y = std::min(object.y, frame.height - 1);
  object &= frame;
  const double scale =
      static_cast<double>(settings_.box_side_px()) / std::max(object.width, object.height);
  const int margin = cvFloor(settings_.margin_px() / scale);
  const cv::Rect area =
      (object - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) & frame;

  const auto scaled = [&](int length) { return cvRound(length * scale); };
  Crop crop;
  crop.view.box = {scaled(object.x - area.x), scaled(object.y - area.y),
                   std::max(1, scaled(object.width)), std::max(1, scaled(object.height))};
  const cv::Size view_size(crop.view.box.br().x + scaled(area.br().x - object.br().x),
                           crop.view.box.br().y + scaled(area.br().y - object.br().y));
  cv::resize(pixels(area), crop.view.pixels, view_size, 0, 0,
             scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  crop.to_photo = MapOnto(crop.view.box, to_decoded.Inverse()(object));
  return crop;
}

}  // namespace symbio
