#include "common/image/codec.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <opencv2/core.hpp>

#include "common/base/limits.h"
#include "common/image/formats/format.h"
#include "common/image/profiles.h"

namespace symbio {
namespace {

using vips::VImage;

constexpr std::array kFormats = {&kJpeg, &kPng, &kWebp, &kTiff, &kGif, &kBmp, &kHeic};
constexpr int kMaxShrinkOnLoad = 8;
constexpr int kStripRows = 16;

// A share, while it lives, of the pixels that the process may be decoding at once. Most decoders
// hold a whole picture, and a server decodes many.
class PixelAllowance {
 public:
  explicit PixelAllowance(int64_t pixels) : pixels_(pixels) {
    const std::scoped_lock in_turn(queue_);  // So that small photos cannot starve a large one.
    for (int64_t taken = taken_; taken + pixels > Limits::Get().pixels(); taken = taken_)
      taken_.wait(taken);
    taken_ += pixels;
  }

  ~PixelAllowance() {
    taken_ -= pixels_;
    taken_.notify_one();
  }

 private:
  static inline std::mutex queue_;
  static inline std::atomic<int64_t> taken_ = 0;
  int64_t pixels_;
};

void StartVips() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (VIPS_INIT("symbio") != 0) vips_error_exit(nullptr);
    vips_concurrency_set(1);
    vips_cache_set_max(0);
    vips_operation_block_set("VipsForeignLoad", TRUE);
    for (const char* format : {"Png", "Webp", "Tiff", "Nsgif"})
      vips_operation_block_set(absl::StrCat("VipsForeignLoad", format, "Buffer").c_str(), FALSE);
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {},
        nullptr);
  });
}

const Format* FormatOf(std::string_view start) {
  const auto* found = std::ranges::find_if(
      kFormats, [&](const Format* format) { return format->recognises(start); });
  return found == kFormats.end() ? nullptr : *found;
}

// libvips keeps its error text in one buffer for all threads, so it may be another request's.
absl::Status ErrorOf(const std::exception& error, const Format& format) {
  vips_error_clear();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return absl::InternalError("there is not enough memory to decode the image");
  if (dynamic_cast<const Refusal*>(&error) != nullptr) return InvalidArgument(error.what());
  return InvalidArgument("the image cannot be decoded: its ", format.name,
                         " data is damaged or cut short");
}

// A transform costs more than the decoding, and most embedded profiles are sRGB's own.
bool NeedsProfileTransform(const VImage& image) {
  if (image.get_typeof(VIPS_META_ICC_NAME) == 0) return false;
  size_t size = 0;
  const void* profile = image.get_blob(VIPS_META_ICC_NAME, &size);
  const int colours = image.bands() - (image.has_alpha() ? 1 : 0);
  return vips_band_format_isuint(image.format()) != 0 &&
         ChangesColours({static_cast<const char*>(profile), size}, colours);
}

VImage Marked(const VImage& image, VipsInterpretation interpretation) {
  return image.copy(VImage::option()->set("interpretation", interpretation));
}

// Without a profile, inks are read as the complements of light, as most programs show them.
VImage InksToSrgb(const VImage& inks) {
  const VImage light = 1 - inks / vips_image_get_format_max(inks.format());
  VImage colours = 255 * light.extract_band(0, VImage::option()->set("n", 3)) * light[3];
  if (inks.has_alpha()) colours = colours.bandjoin(255 * (1 - light[4]));
  return Marked((colours + 0.5).cast(VIPS_FORMAT_UCHAR), VIPS_INTERPRETATION_sRGB);
}

VImage ToSrgb(VImage image) {
  // libvips' own way from 8-bit Lab is coarse, and dithers.
  if (image.coding() == VIPS_CODING_LABQ) image = image.LabQ2LabS();
  if (NeedsProfileTransform(image)) {
    const int depth = image.format() == VIPS_FORMAT_USHORT ? 16 : 8;
    image =
        image.icc_transform("srgb", VImage::option()->set("embedded", true)->set("depth", depth));
  } else if (image.interpretation() == VIPS_INTERPRETATION_CMYK) {
    image = InksToSrgb(image);
  }
  if (image.interpretation() != VIPS_INTERPRETATION_sRGB) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.has_alpha()) image = image.flatten(VImage::option()->set("background", 255.0));
  if (image.bands() != 3) image = image.extract_band(0, VImage::option()->set("n", 3));
  return image.format() == VIPS_FORMAT_UCHAR ? image : image.cast(VIPS_FORMAT_UCHAR);
}

// Pulls the pixels strip by strip, which keeps the work on the calling thread. With `to_the_end`,
// the rows below `area` are decoded too, since only that shows their damage.
Image Pull(const VImage& image, const cv::Rect& area, bool to_the_end) {
  Image pixels(area.size());
  const vips::VRegion region = image.region();
  const int end = to_the_end ? image.height() : area.br().y;
  for (int top = 0; top < end; top += kStripRows) {
    const cv::Rect strip(area.x, top, area.width, std::min(kStripRows, end - top));
    region.prepare(strip.x, strip.y, strip.width, strip.height);
    const cv::Rect kept = strip & area;
    for (int y = kept.y; y < kept.br().y; ++y)
      std::memcpy(pixels.ptr(y - area.y), region.addr(area.x, y), pixels.step);
  }
  return pixels;
}

bool SwapsSides(int orientation) { return orientation >= 5; }

// Where `area` of the displayed picture, of size `frame`, lies in the stored one. Undoes Orient.
cv::Rect Stored(cv::Rect area, cv::Size frame, int orientation) {
  const int flip = (orientation - 1) % 4;
  if (flip == 1 || flip == 2) area.x = frame.width - area.br().x;
  if (flip >= 2) area.y = frame.height - area.br().y;
  return SwapsSides(orientation) ? cv::Rect(area.y, area.x, area.height, area.width) : area;
}

// Averages the same pixels, in the same order, as if `stored` had been turned upright first. Sides
// are rounded up.
VImage Shrunk(VImage stored, int shrink, int orientation) {
  if (shrink == 1) return stored;
  const bool swapped = SwapsSides(orientation);
  const cv::Size size = swapped ? cv::Size(stored.height(), stored.width())
                                : cv::Size(stored.width(), stored.height());
  const auto padded = [&](int side) { return (side + shrink - 1) / shrink * shrink; };
  const cv::Rect place = Stored({{}, size}, {padded(size.width), padded(size.height)}, orientation);
  if (place.tl() != cv::Point()) {
    stored = stored.embed(place.x, place.y, place.br().x, place.br().y,
                          VImage::option()->set("extend", VIPS_EXTEND_COPY));
  }
  const auto up = [] { return VImage::option()->set("ceil", true); };
  return swapped ? stored.shrinkh(shrink, up()).shrinkv(shrink, up())
                 : stored.shrinkv(shrink, up()).shrinkh(shrink, up());
}

Image Orient(const Image& stored, int orientation) {
  Image upright = SwapsSides(orientation) ? Image(stored.t()) : stored;
  // After any transposition, EXIF's orientations go: as it is, left to right, both, top to bottom.
  constexpr std::array kFlipCodes = {1, -1, 0};
  if (const int flip = (orientation - 1) % 4; flip > 0) {
    cv::flip(upright, upright, kFlipCodes[flip - 1]);
  }
  return upright;
}

}  // namespace

bool StartsLikeImage(std::string_view start) { return FormatOf(start) != nullptr; }

absl::StatusOr<EncodedImage> EncodedImage::Open(std::string_view bytes) {
  if (bytes.empty()) return InvalidArgument("the image is empty");
  StartVips();
  EncodedImage image;
  image.bytes_ = bytes;
  image.format_ = FormatOf(bytes);
  if (image.format_ == nullptr) {
    return InvalidArgument(
        "the image cannot be decoded: it is not JPEG, PNG, WebP, TIFF, GIF, BMP or HEIC");
  }
  try {
    const VImage header = image.format_->load(bytes, 1);
    image.size_ = CheckedSize(header.width(), header.height());
    image.orientation_ = vips_image_get_orientation(header.get_image());
    Require(image.format_->is_whole(bytes));
  } catch (const std::exception& error) {
    return ErrorOf(error, *image.format_);
  }
  if (image.turned()) std::swap(image.size_.width, image.size_.height);
  return image;
}

bool EncodedImage::turned() const { return SwapsSides(orientation_); }

int EncodedImage::ShrinkFor(int limit) const {
  return std::bit_floor<unsigned>(std::clamp(limit, 1, std::min(size_.width, size_.height)));
}

absl::StatusOr<Image> EncodedImage::Decode(int shrink) const {
  ASSIGN_OR_RETURN(const Piece piece,
                   DecodePiece(shrink, [](cv::Size frame) { return cv::Rect({}, frame); }));
  return piece.pixels;
}

absl::StatusOr<EncodedImage::Piece> EncodedImage::DecodePiece(
    int shrink, const std::function<cv::Rect(cv::Size)>& choose) const {
  const PixelAllowance allowance(int64_t{size_.width} * size_.height);
  try {
    const int on_load = std::min(shrink, kMaxShrinkOnLoad);
    VImage image = format_->load(bytes_, on_load);
    // Only lossy JPEG shrinks on load. It has no transparency, so its colours can wait.
    image = image.width() < (turned() ? size_.height : size_.width)
                ? ToSrgb(Shrunk(image, shrink / on_load, 1))
                : Shrunk(ToSrgb(image), shrink, orientation_);
    Piece piece{.frame = {image.width(), image.height()}};
    if (turned()) std::swap(piece.frame.width, piece.frame.height);
    piece.area = choose(piece.frame);
    piece.pixels =
        Orient(Pull(image, Stored(piece.area, piece.frame, orientation_), format_ != &kJpeg),
               orientation_);
    return piece;
  } catch (const std::exception& error) {
    return ErrorOf(error, *format_);
  }
}

absl::StatusOr<std::string> EncodeImage(const Image& image, const std::string& suffix) {
  StartVips();
  const Image pixels = image.isContinuous() ? image : image.clone();
  void* buffer = nullptr;
  size_t size = 0;
  try {
    VImage::new_from_memory(pixels.data, pixels.total() * 3, pixels.cols, pixels.rows, 3,
                            VIPS_FORMAT_UCHAR)
        .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB))
        .write_to_buffer(suffix.c_str(), &buffer, &size);
  } catch (const vips::VError& error) {
    return absl::InternalError(absl::StrCat("cannot encode as ", suffix, ": ", error.what()));
  }
  const std::unique_ptr<void, decltype(&g_free)> owner(buffer, g_free);
  return std::string(static_cast<const char*>(buffer), size);
}

absl::Status WriteImage(const Path& file, const Image& image) {
  ASSIGN_OR_RETURN(const std::string bytes, EncodeImage(image, file.extension()));
  RETURN_IF_ERROR(CreateFolders(file.parent_path()));
  return WriteFile(file, bytes);
}

}  // namespace symbio
