// HEIC and AVIF, by libheif. libvips' reader either refuses the largest phones' photos or lifts
// every limit, and passes over colours that are given by code points.
#include <libheif/heif.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "common/image/formats/format.h"
#include "common/image/profiles.h"

namespace symbio {
namespace {

constexpr int kMaxItems = 20'000;  // Each tile is one.
// A coded picture may be padded, or cropped for display.
constexpr uint64_t kCodedPixelsPerPixel = 2;
constexpr uint64_t kSparePixels = 1 << 24;
constexpr uint64_t kMaxBytesPerPixel = 8;

template <typename Object, auto kRelease>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { kRelease(object); })>;

void Check(const heif_error& error) { Require(error.code == heif_error_Ok); }

class HeicReader {
 public:
  explicit HeicReader(std::string_view bytes) {
    static const heif_error kStarted = heif_init(nullptr);
    Check(kStarted);
    context_.reset(heif_context_alloc());
    heif_context_set_max_decoding_threads(context_.get(), 0);
    heif_security_limits& limits = *heif_context_get_security_limits(context_.get());
    limits.max_items = kMaxItems;
    limits.max_image_size_pixels = 0;  // Until CheckedSize has had its say.
    Check(heif_context_read_from_memory_without_copy(context_.get(), bytes.data(), bytes.size(),
                                                     nullptr));
    heif_image_handle* handle = nullptr;
    Check(heif_context_get_primary_image_handle(context_.get(), &handle));
    handle_.reset(handle);
    // libheif turns the picture as the container says. EXIF's orientation only repeats that.
    shape_.size =
        CheckedSize(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));
    limits.max_image_size_pixels =
        kCodedPixelsPerPixel * shape_.size.width * shape_.size.height + kSparePixels;
    limits.max_memory_block_size = kMaxBytesPerPixel * limits.max_image_size_pixels;
    shape_.deep = heif_image_handle_get_luma_bits_per_pixel(handle) > 8;
    if (heif_image_handle_has_alpha_channel(handle) != 0) {
      const bool premultiplied = heif_image_handle_is_premultiplied_alpha(handle) != 0;
      shape_.alpha = premultiplied ? Alpha::kPremultiplied : Alpha::kStraight;
    }
    shape_.profile = Profile();
  }

  const Rows& shape() const { return shape_; }

  void Read(int y, uint8_t* row) {
    if (image_ == nullptr) Decode();
    int stride = 0;
    const uint8_t* plane =
        heif_image_get_plane_readonly(image_.get(), heif_channel_interleaved, &stride);
    const size_t count = static_cast<size_t>(shape_.size.width) * shape_.bands();
    const int bits = heif_image_get_bits_per_pixel_range(image_.get(), heif_channel_interleaved);
    const size_t size = shape_.deep ? 2 * count : count;
    Require(plane != nullptr && size <= stride && bits >= 8 && bits <= 16);
    std::memcpy(row, plane + int64_t{y} * stride, size);
    if (!shape_.deep) return;
    auto* samples = reinterpret_cast<uint16_t*>(row);
    for (size_t i = 0; i < count; ++i) samples[i] = To16Bits(samples[i], (1 << bits) - 1);
  }

 private:
  std::string Profile() const {
    std::string profile(heif_image_handle_get_raw_color_profile_size(handle_.get()), '\0');
    if (!profile.empty()) {
      Check(heif_image_handle_get_raw_color_profile(handle_.get(), profile.data()));
      return profile;
    }
    heif_color_profile_nclx* codes = nullptr;
    if (heif_image_handle_get_nclx_color_profile(handle_.get(), &codes).code != heif_error_Ok)
      return "";
    const Owned<heif_color_profile_nclx, heif_nclx_color_profile_free> owner(codes);
    return ProfileOfCodePoints(false, codes->color_primaries, codes->transfer_characteristics);
  }

  void Decode() {
    constexpr std::array kLayouts = {heif_chroma_interleaved_RGB, heif_chroma_interleaved_RGBA,
                                     heif_chroma_interleaved_RRGGBB_LE,
                                     heif_chroma_interleaved_RRGGBBAA_LE};
    heif_image* image = nullptr;
    Check(heif_decode_image(handle_.get(), &image, heif_colorspace_RGB,
                            kLayouts.at((shape_.deep ? 2 : 0) + shape_.bands() - 3), nullptr));
    image_.reset(image);
    Require(cv::Size(heif_image_get_width(image, heif_channel_interleaved),
                     heif_image_get_height(image, heif_channel_interleaved)) == shape_.size);
  }

  Owned<heif_context, heif_context_free> context_;
  Owned<heif_image_handle, heif_image_handle_release> handle_;
  Owned<heif_image, heif_image_release> image_;
  Rows shape_;
};

vips::VImage Load(std::string_view bytes, int /*shrink*/) {
  const auto reader = std::make_shared<HeicReader>(bytes);
  Rows rows = reader->shape();
  rows.read = [reader](int y, uint8_t* row) { reader->Read(y, row); };
  return ImageOf(std::move(rows));
}

bool IsHeic(std::string_view start) {
  constexpr std::array kBrands = {"heic", "heix", "heim", "heis", "hevc", "hevm",
                                  "hevs", "mif1", "msf1", "avif", "avis"};
  return start.size() >= 12 && start.substr(4, 4) == "ftyp" &&
         std::ranges::count(kBrands, start.substr(8, 4)) > 0;
}

// Whether the boxes that hold the picture end inside the file. A video may follow them.
bool IsWhole(std::string_view bytes) {
  while (bytes.size() >= 8) {
    uint64_t size = BigEndian(bytes, 0, 4);
    if (size == 1) size = BigEndian(bytes, 8, 8);
    if (size > bytes.size()) return bytes.substr(4, 4) != "meta" && bytes.substr(4, 4) != "mdat";
    if (size < 8) break;  // It runs to the end, wherever that is.
    bytes.remove_prefix(size);
  }
  return true;
}

}  // namespace

const Format kHeic = {"HEIC", IsHeic, Load, IsWhole};

}  // namespace symbio
