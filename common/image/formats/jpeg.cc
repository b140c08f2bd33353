// JPEG, by libjpeg. libvips' reader takes only 8 bits, and paints grey where a scan ends early.
#include <cstdio>  // Before jpeglib.h, which needs it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <memory>
#include <span>

#include "common/image/formats/format.h"

namespace symbio {
namespace {

constexpr int kMaxWarnings = 100;
constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kProfileMarker = JPEG_APP0 + 2;

// Most warnings, such as of stray bytes between segments, are harmless. The picture's end amid its
// rows is not. Some cameras end their data a few bits early, so the last row of blocks is excused.
void OnMessage(j_common_ptr common, int level) {
  if (level >= 0) return;
  const auto& info = *reinterpret_cast<j_decompress_ptr>(common);
  const int code = info.err->msg_code;
  const bool early_end = code == JWRN_HIT_MARKER && info.unread_marker == JPEG_EOI &&
                         info.input_iMCU_row + 1 < info.total_iMCU_rows;
  Require(++info.err->num_warnings < kMaxWarnings && code != JWRN_JPEG_EOF && !early_end);
}

class JpegReader {
 public:
  JpegReader() {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr) { Require(false); };
    errors_.emit_message = OnMessage;
    jpeg_create_decompress(&info_);
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info_); }

  const jpeg_decompress_struct& ReadHeader(std::string_view bytes, int shrink) {
    jpeg_mem_src(&info_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    for (const int marker : {kExifMarker, kProfileMarker})
      jpeg_save_markers(&info_, marker, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    info_.scale_num = 1;
    info_.scale_denom = shrink;
    jpeg_calc_output_dimensions(&info_);
    return info_;
  }

  std::string Profile() {
    JOCTET* data = nullptr;
    unsigned size = 0;
    if (jpeg_read_icc_profile(&info_, &data, &size) == FALSE) return "";
    const std::unique_ptr<JOCTET, decltype(&free)> owner(data, free);
    return {data, data + size};
  }

  std::string_view Exif() const {
    for (const auto* marker = info_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (marker->marker == kExifMarker && data.starts_with("Exif")) return data;
    }
    return "";
  }

  void Read(int y, uint8_t* row) {
    if (y == 0) jpeg_start_decompress(&info_);
    const size_t count = size_t{info_.output_width} * info_.output_components;
    if (info_.data_precision <= 8) {
      jpeg_read_scanlines(&info_, &row, 1);
      return Finish(std::span(row, count));
    }
    auto* deep = reinterpret_cast<uint16_t*>(row);
    auto* twelve = reinterpret_cast<J12SAMPLE*>(row);
    info_.data_precision <= 12 ? jpeg12_read_scanlines(&info_, &twelve, 1)
                               : jpeg16_read_scanlines(&info_, &deep, 1);
    Finish(std::span(deep, count));
  }

 private:
  // Stretches the samples over their type's range. Inks are stored inverted, as Photoshop does.
  template <typename Sample>
  void Finish(std::span<Sample> samples) const {
    constexpr int kBits = 8 * sizeof(Sample);
    if (info_.data_precision != kBits) {
      for (Sample& sample : samples)
        sample = To16Bits(sample, (1 << info_.data_precision) - 1) >> (16 - kBits);
    }
    if (info_.out_color_space != JCS_CMYK) return;
    for (Sample& sample : samples) sample = ~sample;
  }

  jpeg_error_mgr errors_{};
  jpeg_decompress_struct info_{};
};

vips::VImage Load(std::string_view bytes, int shrink) {
  const auto reader = std::make_shared<JpegReader>();
  const jpeg_decompress_struct& info = reader->ReadHeader(bytes, shrink);
  const cv::Size stored = CheckedSize(info.image_width, info.image_height);
  Require(info.out_color_space != JCS_UNKNOWN);
  vips::VImage image = ImageOf({.size = cv::Size(info.output_width, info.output_height),
                                .colours = info.output_components,
                                .deep = info.data_precision > 8,
                                .profile = reader->Profile(),
                                .read = [reader](int y, uint8_t* row) { reader->Read(y, row); }});
  // libvips finds the orientation in it.
  if (const std::string_view exif = reader->Exif(); !exif.empty())
    vips_image_set_blob_copy(image.get_image(), VIPS_META_EXIF_NAME, exif.data(), exif.size());
  // libjpeg rounds the sides up, and does not shrink a lossless file.
  if (image.width() == stored.width) return image;
  return image.extract_area(0, 0, stored.width / shrink, stored.height / shrink);
}

// Whether the marker that ends a JPEG follows its first scan. Thumbnails, in the segments before,
// have such markers too.
bool IsWhole(std::string_view bytes) {
  constexpr int kStartOfScan = 0xDA;
  for (size_t at = 2;;) {
    at = bytes.find('\xFF', at);
    if (at == std::string_view::npos) return false;
    const int marker = BigEndian(bytes, at + 1, 1);
    if (marker == kStartOfScan) return bytes.substr(at).rfind("\xFF\xD9") != std::string_view::npos;
    const bool has_length =
        marker > 1 && marker != 0xFF && (marker < JPEG_RST0 || marker > JPEG_EOI);
    at += has_length ? 2 + BigEndian(bytes, at + 2, 2) : 1;
  }
}

}  // namespace

const Format kJpeg = {"JPEG", [](std::string_view start) { return start.starts_with("\xFF\xD8"); },
                      Load, IsWhole};

}  // namespace symbio
