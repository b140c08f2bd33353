// What EncodedImage asks of each file format, and what their readers share. Like libvips, whose
// images they make, the readers throw; EncodedImage catches.
#pragma once

#include <cstdint>
#include <functional>
#include <opencv2/core/types.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vips/vips8>

// Old names of libvips', which would hide OpenCV's and libjpeg's.
#undef Rect
#undef error_exit

namespace symbio {

struct Format {
  std::string_view name;
  // Whether a file with this start, of kSignatureBytes if it has so many, is of the format.
  bool (*recognises)(std::string_view start);
  // Reads only the header. The rows are decoded as they are asked for, from the top down, and
  // `bytes` must outlive that. It may divide both sides by `shrink`, rounding down, or ignore it.
  vips::VImage (*load)(std::string_view bytes, int shrink);
  // Whether the file reaches the end that its structure promises. Decodes nothing.
  bool (*is_whole)(std::string_view bytes);
};

extern const Format kBmp, kGif, kHeic, kJpeg, kPng, kTiff, kWebp;

// An error whose text is for the user. Any other exception means that the file is damaged.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws unless `sound`.
void Require(bool sound);

// Throws for an empty picture, and a Refusal past the process's Limits or kMaxImageSide.
cv::Size CheckedSize(int64_t width, int64_t height);

// The unsigned number in `size` bytes at `at`. Throws if they are not all there.
uint64_t BigEndian(std::string_view bytes, size_t at, int size);
uint64_t LittleEndian(std::string_view bytes, size_t at, int size);

// `sample`, from 0 to `top`, as one from 0 to 65535.
inline uint16_t To16Bits(uint32_t sample, uint32_t top) { return (sample * 65535 + top / 2) / top; }

enum class Alpha : uint8_t { kNone, kStraight, kPremultiplied };

// A picture from a reader that libvips lacks.
struct Rows {
  cv::Size size;
  int colours = 3;  // Grey, RGB or CMYK.
  Alpha alpha = Alpha::kNone;
  bool deep = false;    // Whether samples have 16 bits, not 8.
  std::string profile;  // ICC's, if there is one.
  // Fills `samples` with row `y`, alpha last in each pixel, or throws. Rows are asked for in order.
  std::function<void(int y, uint8_t* samples)> read;

  int bands() const { return colours + (alpha == Alpha::kNone ? 0 : 1); }
};

vips::VImage ImageOf(Rows rows);

// Format::load by libvips' own reader, with its `options`.
vips::VImage LoadWithVips(std::string_view bytes, const std::string& options = "fail_on=error");

}  // namespace symbio
