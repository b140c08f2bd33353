#include "common/image/codec.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <opencv2/core.hpp>
#include <vips/vips8>

#include "common/base/limits.h"

#undef Rect  // An old name of libvips', which would hide OpenCV's.

namespace symbio {
namespace {

using vips::VImage;

struct Format {
  const char* loader;  // The class in libvips.
  std::string_view name;
};

constexpr std::string_view kJpeg = "JPEG";
constexpr std::array<Format, 6> kFormats = {{{"VipsForeignLoadJpegBuffer", kJpeg},
                                             {"VipsForeignLoadPngBuffer", "PNG"},
                                             {"VipsForeignLoadWebpBuffer", "WebP"},
                                             {"VipsForeignLoadTiffBuffer", "TIFF"},
                                             {"VipsForeignLoadNsgifBuffer", "GIF"},
                                             {"VipsForeignLoadHeifBuffer", "HEIC"}}};
constexpr int kMaxJpegShrink = 8;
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
    for (const Format& format : kFormats) vips_operation_block_set(format.loader, FALSE);
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {},
        nullptr);
  });
}

// libvips keeps its error text in one buffer for all threads, so it may be another request's.
absl::Status Damaged(std::string_view format) {
  vips_error_clear();
  return InvalidArgument("the image cannot be decoded: its ", format,
                         " data is damaged or cut short");
}

VImage Load(std::string_view bytes, int jpeg_shrink) {
  vips::VOption* options =
      VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL)->set("fail_on", VIPS_FAIL_ON_ERROR);
  if (jpeg_shrink > 1) options->set("shrink", jpeg_shrink);
  return VImage::new_from_buffer(bytes.data(), bytes.size(), "", options);
}

// A transform costs more than the decoding, and most embedded profiles are sRGB's own.
bool NeedsProfileTransform(const VImage& image) {
  if (image.get_typeof(VIPS_META_ICC_NAME) == 0) return false;
  size_t size = 0;
  const void* profile = image.get_blob(VIPS_META_ICC_NAME, &size);
  return std::string_view(static_cast<const char*>(profile), size).find("sRGB") ==
             std::string_view::npos &&
         vips_icc_is_compatible_profile(image.get_image(), profile, size) != 0;
}

// Without a profile, inks are read as the complements of light, as most programs show them.
VImage InksToSrgb(const VImage& inks) {
  const VImage light = 1 - inks / vips_image_get_format_max(inks.format());
  return (255 * light.extract_band(0, VImage::option()->set("n", 3)) * light[3] + 0.5)
      .cast(VIPS_FORMAT_UCHAR)
      .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
}

VImage ToSrgb(VImage image) {
  if (NeedsProfileTransform(image)) {
    image = image.icc_transform("srgb", VImage::option()->set("embedded", true));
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
// the rows below `area` are decoded too, since only that shows a file to be cut short.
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

// Whether the marker that ends a JPEG follows its first scan. Thumbnails, in the segments before,
// have such markers too. The decoder would miss a cut in rows that shrinking rounds away.
bool HasJpegEnd(std::string_view bytes) {
  constexpr uint8_t kStartOfScan = 0xDA;
  const auto byte = [&](size_t at) { return static_cast<uint8_t>(bytes[at]); };
  for (size_t at = 2;
       (at = bytes.find('\xFF', at)) != std::string_view::npos && at + 4 <= bytes.size();) {
    const uint8_t marker = byte(at + 1);
    if (marker == kStartOfScan) return bytes.substr(at).rfind("\xFF\xD9") != std::string_view::npos;
    const bool has_length = marker > 1 && marker != 0xFF && (marker < 0xD0 || marker > 0xD9);
    at += has_length ? 2 + (byte(at + 2) << 8 | byte(at + 3)) : 1;
  }
  return false;
}

bool SwapsSides(int orientation) { return orientation >= 5; }

// Where `area` of the displayed picture, of size `frame`, lies in the stored one. Undoes Orient.
cv::Rect Stored(cv::Rect area, cv::Size frame, int orientation) {
  const int flip = (orientation - 1) % 4;
  if (flip == 1 || flip == 2) area.x = frame.width - area.br().x;
  if (flip >= 2) area.y = frame.height - area.br().y;
  return SwapsSides(orientation) ? cv::Rect(area.y, area.x, area.height, area.width) : area;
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

absl::StatusOr<EncodedImage> EncodedImage::Open(std::string_view bytes) {
  if (bytes.empty()) return InvalidArgument("the image is empty");
  StartVips();
  const char* loader = vips_foreign_find_load_buffer(bytes.data(), bytes.size());
  const auto* format = std::ranges::find_if(kFormats, [&](const Format& candidate) {
    return loader != nullptr && std::strcmp(loader, candidate.loader) == 0;
  });
  if (format == kFormats.end()) {
    vips_error_clear();
    return InvalidArgument(
        "the image cannot be decoded: it is not JPEG, PNG, WebP, TIFF, GIF or HEIC");
  }
  EncodedImage image;
  image.bytes_ = bytes;
  image.format_ = format->name;
  try {
    const VImage header = Load(bytes, 1);
    image.size_ = {header.width(), header.height()};
    image.orientation_ = vips_image_get_orientation(header.get_image());
    if (header.format() != VIPS_FORMAT_UCHAR && header.format() != VIPS_FORMAT_USHORT) {
      return InvalidArgument(
          "the image's samples have no set range; save it with 8 or 16 unsigned bits a channel");
    }
  } catch (const vips::VError&) {
    return Damaged(format->name);
  }
  if (SwapsSides(image.orientation_)) std::swap(image.size_.width, image.size_.height);
  RETURN_IF_ERROR(Limits::Get().CheckPixels(image.size_.width, image.size_.height));
  if (std::max(image.size_.width, image.size_.height) > kMaxImageSide) {
    return InvalidArgument("the image's ", image.size_.width, " x ", image.size_.height,
                           " pixels are past the limit of ", kMaxImageSide, " a side");
  }
  if (format->name == kJpeg && !HasJpegEnd(bytes)) return Damaged(kJpeg);
  return image;
}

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
  const int on_load = format_ == kJpeg ? std::min(shrink, kMaxJpegShrink) : 1;
  try {
    VImage image = Load(bytes_, on_load);
    // JPEG has no transparency, so it can shrink first. The rest must flatten first.
    if (format_ != kJpeg) image = ToSrgb(image);
    if (const int rest = shrink / on_load; rest > 1) {
      // Rounding up reads the last row, where a file that is cut short shows itself.
      image = image.shrink(rest, rest, VImage::option()->set("ceil", true));
    }
    if (format_ == kJpeg) image = ToSrgb(image);
    Piece piece{.frame = {image.width(), image.height()}};
    if (SwapsSides(orientation_)) std::swap(piece.frame.width, piece.frame.height);
    piece.area = choose(piece.frame);
    piece.pixels = Orient(
        Pull(image, Stored(piece.area, piece.frame, orientation_), format_ != kJpeg), orientation_);
    return piece;
  } catch (const vips::VError&) {
    return Damaged(format_);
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
