#include "services/coordinator/object_search.h"

namespace symbio {

absl::StatusOr<Crop> CutWhole(const EncodedImage& photo, int side_px) {
  v1::CropSettings settings;
  settings.set_box_side_px(side_px);
  return Cropper(photo, settings, {Box({}, cv::Size2d(photo.size()))}).Cut(0);
}

absl::StatusOr<std::vector<Detection>> SearchPhoto(const EncodedImage& photo,
                                                   const Detect& detect) {
  ASSIGN_OR_RETURN(const Crop whole, CutWhole(photo, kSearchSidePx));
  ASSIGN_OR_RETURN(std::vector<Detection> found, detect(whole.view));
  for (Detection& object : found) {
    object.box = whole.to_photo(object.box) & Box({}, cv::Size2d(photo.size()));
  }
  std::erase_if(found, [](const Detection& object) { return object.box.empty(); });
  return found;
}

}  // namespace symbio
