#include "tools/datasets/true_mask.h"

#include <png.h>

#include <array>
#include <opencv2/core.hpp>

#include "common/image/codec.h"

namespace symbio {
namespace {

constexpr int kVoid = 255;

// Other decoders turn a palette's indices into its colours.
absl::StatusOr<cv::Mat1b> ReadIndices(const std::string& bytes) {
  png_image png{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0)
    return InvalidArgument(png.message);
  const bool palette = (png.format & PNG_FORMAT_FLAG_COLORMAP) != 0;
  if (!palette && png.format != PNG_FORMAT_GRAY) {
    png_image_free(&png);
    return InvalidArgument("an instance mask must be a PNG with a palette, or 8-bit grey");
  }
  cv::Mat1b indices(png.height, png.width);
  std::array<uint8_t, 1024> colours{};
  if (png_image_finish_read(&png, nullptr, indices.data, 0, colours.data()) == 0)
    return InvalidArgument(png.message);
  return indices;
}

absl::StatusOr<TrueMask> Decode(const std::string& bytes, int index) {
  ASSIGN_OR_RETURN(const EncodedImage encoded, EncodedImage::Open(bytes));
  if (index > 0) {
    ASSIGN_OR_RETURN(const cv::Mat1b indices, ReadIndices(bytes));
    return TrueMask{(indices == index) & 1, (indices != kVoid) & 1};
  }
  // CUB's grey level is the share of its annotators who marked the pixel.
  ASSIGN_OR_RETURN(const Image pixels, encoded.Decode());
  cv::Mat1b grey;
  cv::extractChannel(pixels, grey, 1);
  double brightest = 0;
  cv::minMaxLoc(grey, nullptr, &brightest);
  return TrueMask{(grey > brightest / 2) & 1, Mask::ones(grey.size())};
}

}  // namespace

absl::StatusOr<TrueMask> TrueMask::Read(const Photo& photo, const LabelledObject& object) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(photo.mask));
  return About(photo.mask.string(), Decode(bytes, object.mask_index));
}

double TrueMask::Overlap(const Mask& mask) const {
  const double either = cv::countNonZero((mask & known) | object);
  return either > 0 ? cv::countNonZero(mask & object) / either : 1;
}

}  // namespace symbio
