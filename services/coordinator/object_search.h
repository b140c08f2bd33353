// Looking for objects in a photo that has no boxes.
#pragma once

#include <functional>
#include <vector>

#include "services/coordinator/cropper.h"

namespace symbio {

// The longer side of the view of a photo that the detector searches.
inline constexpr int kSearchSidePx = 256;

// The whole photo, scaled so that its longer side is `side_px`.
absl::StatusOr<Crop> CutWhole(const EncodedImage& photo, int side_px);

using Detect = std::function<absl::StatusOr<std::vector<Detection>>(const View&)>;

// What `detect` finds, in the photo's coordinates.
absl::StatusOr<std::vector<Detection>> SearchPhoto(const EncodedImage& photo, const Detect& detect);

}  // namespace symbio
