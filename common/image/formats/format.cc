#include "common/image/formats/format.h"

#include <algorithm>
#include <climits>

#include "common/base/limits.h"
#include "common/image/codec.h"

namespace symbio {
namespace {

using vips::VImage;

constexpr int kCachedRows = 8;

struct Source {
  Rows rows;
  int next = 0;
};

// The cache in front of it asks for whole rows.
int FillRegion(VipsRegion* region, void* /*sequence*/, void* context, void* /*unused*/,
               gboolean* /*stop*/) {
  Source& source = *static_cast<Source*>(context);
  try {
    for (int y = region->valid.top; y < VIPS_RECT_BOTTOM(&region->valid); ++y) {
      Require(y == source.next++);
      source.rows.read(y, VIPS_REGION_ADDR(region, 0, y));
    }
    return 0;
  } catch (const std::exception&) {
    return -1;
  }
}

VipsInterpretation InterpretationOf(const Rows& rows) {
  if (rows.colours == 4) return VIPS_INTERPRETATION_CMYK;
  if (rows.colours == 3) return rows.deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  return rows.deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
}

// White shows through where alpha is lacking. It takes no ink.
VImage PremultipliedOnWhite(const VImage& image) {
  const int colours = image.bands() - 1;
  VImage front = image.extract_band(0, VImage::option()->set("n", colours));
  if (image.interpretation() == VIPS_INTERPRETATION_CMYK) return front;
  return (front + image[colours].invert()).cast(image.format());
}

}  // namespace

void Require(bool sound) {
  if (!sound) throw std::runtime_error("the image is damaged");
}

cv::Size CheckedSize(int64_t width, int64_t height) {
  Require(std::min(width, height) > 0);
  const cv::Size size(std::min<int64_t>(width, INT_MAX), std::min<int64_t>(height, INT_MAX));
  if (const absl::Status status = Limits::Get().CheckPixels(size.width, size.height); !status.ok())
    throw Refusal(std::string(status.message()));
  if (std::max(width, height) > kMaxImageSide) {
    throw Refusal(absl::StrCat("the image's ", width, " x ", height,
                               " pixels are past the limit of ", kMaxImageSide, " a side"));
  }
  return size;
}

uint64_t BigEndian(std::string_view bytes, size_t at, int size) {
  uint64_t number = 0;
  for (int i = 0; i < size; ++i) number = number << 8 | static_cast<uint8_t>(bytes.at(at + i));
  return number;
}

uint64_t LittleEndian(std::string_view bytes, size_t at, int size) {
  uint64_t number = 0;
  for (int i = size - 1; i >= 0; --i) number = number << 8 | static_cast<uint8_t>(bytes.at(at + i));
  return number;
}

VImage ImageOf(Rows rows) {
  VipsImage* const raw = vips_image_new();
  VImage image(raw);
  auto* const source = new Source{std::move(rows)};
  g_object_set_data_full(G_OBJECT(raw), "source", source,
                         [](void* owned) { delete static_cast<Source*>(owned); });
  const Rows& kept = source->rows;
  vips_image_init_fields(raw, kept.size.width, kept.size.height, kept.bands(),
                         kept.deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                         InterpretationOf(kept), 1, 1);
  Require(vips_image_pipelinev(raw, VIPS_DEMAND_STYLE_FATSTRIP, nullptr) == 0 &&
          vips_image_generate(raw, nullptr, FillRegion, nullptr, source, nullptr) == 0);
  image.set(VIPS_META_SEQUENTIAL, 1);
  if (!kept.profile.empty())
    vips_image_set_blob_copy(raw, VIPS_META_ICC_NAME, kept.profile.data(), kept.profile.size());
  image = image.sequential(VImage::option()->set("tile_height", kCachedRows));
  return kept.alpha == Alpha::kPremultiplied ? PremultipliedOnWhite(image) : image;
}

VImage LoadWithVips(std::string_view bytes, const std::string& options) {
  return VImage::new_from_buffer(bytes.data(), bytes.size(), options.c_str(),
                                 VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL));
}

}  // namespace symbio
