#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "common/base/files.h"
#include "common/image/mask.h"

namespace symbio {

inline constexpr int kMaxImageSide = 200'000;
inline constexpr int kSignatureBytes = 32;

struct Format;

// Whether a file that starts with these bytes, kSignatureBytes or all that it has, is in one of
// EncodedImage's formats.
bool StartsLikeImage(std::string_view start);

// A JPEG, PNG, WebP, TIFF, GIF, BMP or HEIC file whose header has been read, as docs/images.md
// describes. Every fault of the file is INVALID_ARGUMENT. Thread-safe.
class EncodedImage {
 public:
  // `bytes` must outlive the result. Fails past the process's Limits or kMaxImageSide, and for a
  // file that is cut short.
  static absl::StatusOr<EncodedImage> Open(std::string_view bytes);

  // As displayed, after EXIF rotation.
  cv::Size size() const { return size_; }
  // Whether that rotation swaps the stored width and height.
  bool turned() const;

  // The largest factor up to `limit` that Decode can shrink by: a power of two, no larger than the
  // shorter side, and at least 1.
  int ShrinkFor(int limit) const;

  // The picture as displayed, in 8-bit sRGB, with transparency on white. `shrink`, from ShrinkFor,
  // divides both sides, to within a pixel; JPEG then skips most of its work.
  absl::StatusOr<Image> Decode(int shrink = 1) const;

  struct Piece {
    Image pixels;
    cv::Rect area;   // Where they lie in the shrunk picture,
    cv::Size frame;  // whose size this is.
  };

  // The same for the part that `choose` picks, given the shrunk picture's size. Only that part is
  // held in memory. Calls wait while others are decoding the limit's pixels between them.
  absl::StatusOr<Piece> DecodePiece(int shrink,
                                    const std::function<cv::Rect(cv::Size)>& choose) const;

 private:
  EncodedImage() = default;

  std::string_view bytes_;
  const Format* format_ = nullptr;
  cv::Size size_;
  int orientation_ = 1;  // EXIF's, in [1, 8].
};

// Encodes `image` in the format that `suffix` names, as in ".png" or ".jpg[Q=90]".
absl::StatusOr<std::string> EncodeImage(const Image& image, const std::string& suffix);

// Writes `image` in the format that the extension of `file` names, creating its folder.
absl::Status WriteImage(const Path& file, const Image& image);

}  // namespace symbio
