#pragma once

#include <map>

#include "common/image/codec.h"
#include "common/stages/types.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

struct Crop {
  View view;
  Transform to_photo;  // From the view's coordinates to the photo's.
};

// Cuts views out of one photo (Chai et al., section 4): scaled so that the box's longer side has a
// set length, with a strip of background round it. The photo is decoded no larger than a box
// needs, and a view depends on its own box alone.
class Cropper {
 public:
  Cropper(EncodedImage photo, v1::CropSettings settings)
      : photo_(photo), settings_(std::move(settings)) {}

  // `box` must have been clipped to the photo. It grows to whole pixels.
  absl::StatusOr<Crop> Cut(const Box& box);

 private:
  EncodedImage photo_;
  v1::CropSettings settings_;
  std::map<int, Image> decoded_;  // By shrink factor.
};

}  // namespace symbio
