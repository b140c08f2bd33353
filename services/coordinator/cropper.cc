#include "services/coordinator/cropper.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace symbio {

std::vector<Pin> Crop::Pins(const PartPoints& points) const {
  std::vector<Pin> pins;
  for (const auto& [part, point] : points) {
    const Box at = to_photo.Inverse()({point, cv::Size2d()});
    pins.push_back({part,
                    {cvRound(std::clamp<double>(at.x, 0, view.pixels.cols)),
                     cvRound(std::clamp<double>(at.y, 0, view.pixels.rows))}});
  }
  return pins;
}

int Cropper::ShrinkFor(const Box& box) const {
  return photo_.ShrinkFor(cvFloor(std::max(box.width, box.height) / settings_.box_side_px()));
}

Cropper::Outline Cropper::OutlineOf(const Box& box, cv::Size decoded) const {
  const cv::Rect frame({}, decoded);
  cv::Rect object = Covering(MapOnto(Box({}, cv::Size2d(photo_.size())), frame)(box));
  object.x = std::min(object.x, frame.width - 1);
  object.y = std::min(object.y, frame.height - 1);
  object &= frame;
  const double scale =
      static_cast<double>(settings_.box_side_px()) / std::max(object.width, object.height);
  const int margin = cvFloor(settings_.margin_px() / scale);
  return {object, Grown(object, margin) & frame, scale};
}

absl::StatusOr<Crop> Cropper::Cut(int index) {
  const int shrink = ShrinkFor(boxes_[index]);
  const auto needed = [&](cv::Size decoded) {
    cv::Rect all;
    for (const Box& box : boxes_) {
      if (ShrinkFor(box) == shrink) all |= OutlineOf(box, decoded).area;
    }
    return all;
  };
  if (!decoded_.contains(shrink)) {
    ASSIGN_OR_RETURN(decoded_[shrink], photo_.DecodePiece(shrink, needed));
  }
  const EncodedImage::Piece& piece = decoded_[shrink];
  const auto [object, area, scale] = OutlineOf(boxes_[index], piece.frame);

  const auto scaled = [&](int length) { return cvRound(length * scale); };
  Crop crop;
  crop.view.box = {scaled(object.x - area.x), scaled(object.y - area.y),
                   std::max(1, scaled(object.width)), std::max(1, scaled(object.height))};
  const cv::Size view_size(crop.view.box.br().x + scaled(area.br().x - object.br().x),
                           crop.view.box.br().y + scaled(area.br().y - object.br().y));
  cv::resize(piece.pixels(area - piece.area.tl()), crop.view.pixels, view_size, 0, 0,
             scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  crop.to_photo = MapOnto(crop.view.box, MapOnto(Box({}, cv::Size2d(piece.frame)),
                                                 Box({}, cv::Size2d(photo_.size())))(object));
  return crop;
}

}  // namespace symbio
