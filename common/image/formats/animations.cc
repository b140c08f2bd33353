// GIF and WebP, of which libvips reads the first frame.
#include <webp/decode.h>

#include "common/image/formats/format.h"

namespace symbio {
namespace {

vips::VImage LoadGif(std::string_view bytes, int /*shrink*/) { return LoadWithVips(bytes); }

// libvips makes room for the whole picture as it reads the header.
vips::VImage LoadWebp(std::string_view bytes, int /*shrink*/) {
  cv::Size size;
  Require(WebPGetInfo(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &size.width,
                      &size.height) != 0);
  CheckedSize(size.width, size.height);
  return LoadWithVips(bytes);
}

bool IsWholeGif(std::string_view bytes) {
  const auto palette_size = [&](size_t flags_at) {
    const uint8_t flags = bytes.at(flags_at);
    return (flags & 0x80) != 0 ? 6 << (flags & 7) : 0;
  };
  for (size_t at = 13 + palette_size(10);; ++at) {
    const char block = bytes.at(at);
    if (block != ',' && block != '!') return true;  // Neither a frame nor an extension follows.
    at += block == '!' ? 2 : 11 + palette_size(at + 9);
    while (bytes.at(at) != 0) at += 1 + BigEndian(bytes, at, 1);
  }
}

bool IsGif(std::string_view start) {
  return start.starts_with("GIF87a") || start.starts_with("GIF89a");
}

bool IsWebp(std::string_view start) {
  return start.starts_with("RIFF") && start.size() >= 12 && start.substr(8, 4) == "WEBP";
}

bool IsWholeWebp(std::string_view bytes) { return 8 + LittleEndian(bytes, 4, 4) <= bytes.size(); }

}  // namespace

const Format kGif = {"GIF", IsGif, LoadGif, IsWholeGif};
const Format kWebp = {"WebP", IsWebp, LoadWebp, IsWholeWebp};

}  // namespace symbio
