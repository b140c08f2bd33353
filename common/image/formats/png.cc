// PNG, by libvips, which of the chunks that describe colour reads only iCCP.
#include <map>

#include "common/image/formats/format.h"
#include "common/image/profiles.h"

namespace symbio {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1A\n";
constexpr double kFixedPointOne = 100'000;

// Visits each chunk's type and data, up to the first of type `last`. Throws if the file ends first.
template <typename Visit>
void ForEachChunk(std::string_view bytes, std::string_view last, const Visit& visit) {
  for (size_t at = kSignature.size(); bytes.substr(at + 4, 4) != last;) {
    const size_t size = BigEndian(bytes, at, 4);
    visit(bytes.substr(at + 4, 4), bytes.substr(at + 8, size));
    at += size + 12;
  }
}

// The profile that the chunks other than iCCP amount to. The first of cICP, iCCP, sRGB, and gAMA
// with cHRM counts.
std::string ProfileOf(std::string_view bytes, bool grey) {
  std::map<std::string_view, std::string_view> chunks;
  ForEachChunk(bytes, "IDAT", [&](std::string_view type, std::string_view data) {
    for (const std::string_view wanted : {"cICP", "iCCP", "sRGB", "gAMA", "cHRM"}) {
      if (type == wanted) chunks.emplace(type, data);
    }
  });
  if (const std::string_view codes = chunks["cICP"]; codes.size() == 4)
    return ProfileOfCodePoints(grey, BigEndian(codes, 0, 1), BigEndian(codes, 1, 1));
  if (chunks.contains("iCCP") || chunks.contains("sRGB")) return "";
  Chromaticities points = kSrgbChromaticities;
  if (const std::string_view stated = chunks["cHRM"]; stated.size() == 4 * points.size()) {
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = static_cast<double>(BigEndian(stated, 4 * i, 4)) / kFixedPointOne;
  }
  const uint32_t inverse = chunks["gAMA"].size() == 4 ? BigEndian(chunks["gAMA"], 0, 4) : 0;
  return ProfileOfGamma(grey, points, inverse > 0 ? kFixedPointOne / inverse : kSrgbGamma);
}

vips::VImage Load(std::string_view bytes, int /*shrink*/) {
  vips::VImage image = LoadWithVips(bytes);
  if (const std::string profile = ProfileOf(bytes, image.bands() < 3); !profile.empty())
    vips_image_set_blob_copy(image.get_image(), VIPS_META_ICC_NAME, profile.data(), profile.size());
  return image;
}

bool IsWhole(std::string_view bytes) {
  size_t size = kSignature.size() + 12;
  ForEachChunk(bytes, "IEND",
               [&](std::string_view /*type*/, std::string_view data) { size += data.size() + 12; });
  return size <= bytes.size();
}

}  // namespace

const Format kPng = {"PNG", [](std::string_view start) { return start.starts_with(kSignature); },
                     Load, IsWhole};

}  // namespace symbio
