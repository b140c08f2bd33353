#pragma once

#include <map>
#include <vector>

#include "common/image/codec.h"
#include "common/stages/types.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

// The centres of some parts in a photo, by their index.
using PartPoints = std::map<int, cv::Point2d>;

struct Crop {
  View view;
  Transform to_photo;  // From the view's coordinates to the photo's.

  // A point outside the view moves to its edge.
  std::vector<Pin> Pins(const PartPoints& points) const;
};

// Cuts views out of one photo (Chai et al., section 4): scaled so that the box's longer side has a
// set length, with a strip of background round it. No more of the photo is decoded than the boxes
// need, and a view depends on its own box alone.
class Cropper {
 public:
  // `boxes` must have been clipped to the photo. They grow to whole pixels.
  Cropper(EncodedImage photo, v1::CropSettings settings, std::vector<Box> boxes)
      : photo_(photo), settings_(std::move(settings)), boxes_(std::move(boxes)) {}

  absl::StatusOr<Crop> Cut(int index);

 private:
  // In pixels of the photo as it is decoded.
  struct Outline {
    cv::Rect object;
    cv::Rect area;  // With the margin.
    double scale;
  };

  int ShrinkFor(const Box& box) const;
  Outline OutlineOf(const Box& box, cv::Size decoded) const;

  EncodedImage photo_;
  v1::CropSettings settings_;
  std::vector<Box> boxes_;
  std::map<int, EncodedImage::Piece> decoded_;  // By shrink factor.
};

}  // namespace symbio
