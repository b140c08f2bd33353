// TIFF. Grey, RGB and CMYK samples are read here, as libvips takes only some of their depths and
// layouts, and sees transparency in any extra channel. It reads the other kinds.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <opencv2/core.hpp>

#include "absl/strings/str_cat.h"
#include "common/image/formats/format.h"
#include "common/image/formats/tiff_file.h"

namespace symbio {
namespace {

constexpr uint32_t kMaxStripRows = 128;  // Taller strips are read a row at a time.
// What one row of tiles may take: a share for each pixel of the picture, and some to spare.
constexpr double kBlockBytesPerPixel = 16;
constexpr double kSpareBlockBytes = 64 << 20;

// 0 for a kind that is left to libvips.
int ColoursOf(const TiffFile& file) {
  const auto compression = file.Tag<uint16_t>(TIFFTAG_COMPRESSION);
  if (compression == COMPRESSION_OJPEG || TIFFIsCODECConfigured(compression) == 0) return 0;
  switch (file.Tag<uint16_t>(TIFFTAG_PHOTOMETRIC)) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
      return 1;
    case PHOTOMETRIC_RGB:
      return 3;
    case PHOTOMETRIC_SEPARATED:
      return 4;
    default:
      return 0;
  }
}

// An extra channel that is marked as unspecified is a selection or a spot colour. Some programs
// write alpha with no mark at all.
Alpha AlphaOf(const TiffFile& file) {
  if (file.Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) <= ColoursOf(file)) return Alpha::kNone;
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) == 0 || count == 0)
    return Alpha::kStraight;
  if (kinds[0] == EXTRASAMPLE_ASSOCALPHA) return Alpha::kPremultiplied;
  return kinds[0] == EXTRASAMPLE_UNASSALPHA ? Alpha::kStraight : Alpha::kNone;
}

struct SampleType {
  int bits;
  int format;

  bool floating() const { return format == SAMPLEFORMAT_IEEEFP; }
  bool is_signed() const { return format == SAMPLEFORMAT_INT; }
  double top() const { return std::exp2(is_signed() ? bits - 1 : bits) - 1; }

  void Check() const {
    if (floating() ? bits == 16 || bits == 32 || bits == 64
                   : bits >= 1 && bits <= 32 && format <= SAMPLEFORMAT_VOID)
      return;
    throw Refusal(absl::StrCat("the image cannot be decoded: TIFF with ", bits,
                               "-bit samples of format ", format,
                               " is not supported; save it with 8 or 16 bits a channel"));
  }

  // libtiff puts whole bytes in the machine's order. Other depths are packed from the high bit.
  double At(const uint8_t* row, size_t index) const {
    static_assert(std::endian::native == std::endian::little);
    const size_t first = index * bits;
    uint64_t word = 0;
    if (bits % 8 == 0) {
      for (int i = 0; i < bits / 8; ++i) word |= uint64_t{row[first / 8 + i]} << 8 * i;
    } else {
      for (size_t i = first / 8; i < (first + bits + 7) / 8; ++i) word = word << 8 | row[i];
      word = word >> (-(first + bits) % 8) & ((uint64_t{1} << bits) - 1);
    }
    if (!floating()) {
      const bool negative = is_signed() && word >> (bits - 1) != 0;
      return negative ? 0 : static_cast<double>(word);
    }
    if (bits == 16) return static_cast<float>(cv::hfloatFromBits(word));
    return bits == 32 ? std::bit_cast<float, uint32_t>(word) : std::bit_cast<double>(word);
  }
};

// Reads a row of blocks at a time. A block is a tile, a strip or one row, of one plane.
class TiffReader {
 public:
  TiffReader(std::shared_ptr<const TiffFile> file, const Rows& shape)
      : file_(std::move(file)),
        shape_(shape),
        type_{file_->Tag<uint16_t>(TIFFTAG_BITSPERSAMPLE),
              file_->Tag<uint16_t>(TIFFTAG_SAMPLEFORMAT)},
        samples_(file_->Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        planar_(file_->Tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE),
        inverted_(file_->Tag<uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE),
        tiled_(TIFFIsTiled(file_->get()) != 0) {
    type_.Check();
    Require(samples_ >= shape.bands());
    const uint32_t rows =
        std::min<uint32_t>(file_->Tag<uint32_t>(TIFFTAG_ROWSPERSTRIP), shape.size.height);
    by_row_ = !tiled_ && !planar_ && rows > kMaxStripRows;
    block_ = tiled_ ? CheckedSize(file_->Tag<uint32_t>(TIFFTAG_TILEWIDTH),
                                  file_->Tag<uint32_t>(TIFFTAG_TILELENGTH))
                    : CheckedSize(shape.size.width, by_row_ ? 1 : rows);
    row_bytes_ = (size_t{1} * block_.width * (planar_ ? 1 : samples_) * type_.bits + 7) / 8;
    across_ = (shape.size.width + block_.width - 1) / block_.width;
    Require(static_cast<double>(BlockStart(planes(), 0)) <=
            kBlockBytesPerPixel * shape.size.width * shape.size.height + kSpareBlockBytes);
    as_stored_ = !planar_ && !inverted_ && samples_ == shape.bands() && HasSetRange() &&
                 (type_.bits == 8 || type_.bits == 16);
  }

  bool deep() const { return !as_stored_ || type_.bits == 16; }

  void Read(int y, uint8_t* row) {
    if (as_stored_) return Copy(y, row);
    if (y == 0) scale_ = 65535 / White();
    auto* samples = reinterpret_cast<uint16_t*>(row);
    ForEachSample(y, [&](int band, double value) {
      const uint16_t sample = value > 0 ? cvRound(std::min(value * scale_, 65535.0)) : 0;
      *samples++ = inverted_ && band == 0 ? ~sample : sample;
    });
  }

 private:
  bool HasSetRange() const { return !type_.floating() && !type_.is_signed() && type_.bits < 32; }
  int planes() const { return planar_ ? shape_.bands() : 1; }
  size_t BlockStart(size_t plane, int column) const {
    return (plane * across_ + column) * block_.height * row_bytes_;
  }
  const uint8_t* RowOf(int plane, int column, int y) const {
    return blocks_.get() + BlockStart(plane, column) + y % block_.height * row_bytes_;
  }

  void LoadBlocks(int y) {
    const int top = y - y % block_.height;
    if (std::exchange(top_, top) == top) return;
    if (blocks_ == nullptr) blocks_.reset(static_cast<uint8_t*>(malloc(BlockStart(planes(), 0))));
    Require(blocks_ != nullptr);
    TIFF* const tiff = file_->get();
    if (by_row_) return Require(TIFFReadScanline(tiff, blocks_.get(), y) == 1);
    const int rows = tiled_ ? block_.height : std::min(block_.height, shape_.size.height - top);
    const auto size = static_cast<tmsize_t>(rows * row_bytes_);
    for (int plane = 0; plane < planes(); ++plane) {
      for (int column = 0; column < across_; ++column) {
        uint8_t* const to = blocks_.get() + BlockStart(plane, column);
        const uint32_t number = tiled_ ? TIFFComputeTile(tiff, column * block_.width, y, 0, plane)
                                       : TIFFComputeStrip(tiff, y, plane);
        Require((tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number, to, size) ==
                size);
      }
    }
  }

  void Copy(int y, uint8_t* row) {
    LoadBlocks(y);
    const size_t size = row_bytes_ / block_.width * shape_.size.width;
    for (int column = 0; column < across_; ++column) {
      const size_t at = column * row_bytes_;
      std::memcpy(row + at, RowOf(0, column, y), std::min(row_bytes_, size - at));
    }
  }

  template <typename Visit>
  void ForEachSample(int y, const Visit& visit) {
    LoadBlocks(y);
    const size_t plane_bytes = BlockStart(1, 0);
    for (int column = 0; column < across_; ++column) {
      const uint8_t* const row = RowOf(0, column, y);
      const size_t width = std::min(block_.width, shape_.size.width - column * block_.width);
      for (size_t x = 0; x < width; ++x) {
        for (int band = 0; band < shape_.bands(); ++band) {
          visit(band, planar_ ? type_.At(row + band * plane_bytes, x)
                              : type_.At(row, x * samples_ + band));
        }
      }
    }
  }

  // Programs fill floating-point, signed and 32-bit samples up to 1, 255 or 65535, and do not say
  // which. The brightest sample tells, though highlights and sharpening overshoot.
  double White() {
    if (HasSetRange()) return type_.top();
    if (type_.floating() && !shape_.profile.empty()) return 1;
    double brightest = 0;
    for (int y = 0; y < shape_.size.height; ++y) {
      ForEachSample(y, [&](int /*band*/, double value) {
        if (std::isfinite(value)) brightest = std::max(brightest, value);
      });
    }
    if (type_.floating() && brightest <= 16) return 1;
    for (const double white : {255, 65535}) {
      if (brightest <= 2 * white) return std::min(white, type_.floating() ? white : type_.top());
    }
    return type_.floating() ? brightest : type_.top();
  }

  std::shared_ptr<const TiffFile> file_;
  Rows shape_;
  SampleType type_;
  int samples_;  // In a pixel, with those that are passed over.
  bool planar_;
  bool inverted_;
  bool tiled_;
  bool by_row_;
  bool as_stored_;  // Whether the rows need no conversion.
  cv::Size block_;
  size_t row_bytes_;  // Of a block.
  int across_;
  // Not cleared, so that a false header costs no memory.
  std::unique_ptr<uint8_t, decltype(&free)> blocks_{nullptr, free};
  int top_ = -1;  // The first row in blocks_.
  double scale_ = 1;
};

vips::VImage LoadOtherKind(std::string_view bytes, const TiffFile& file) {
  // libvips allows libtiff 50 MB, which one strip of a large file may need by itself.
  constexpr size_t kLargeBytes = 32 << 20;
  constexpr int kMaxSamples = 5;
  Require(file.Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) <= kMaxSamples);
  // To libvips a damaged tile is only a warning. With strips, so is an unknown tag.
  return LoadWithVips(bytes,
                      absl::StrCat("fail_on=", TIFFIsTiled(file.get()) != 0 ? "warning" : "error",
                                   bytes.size() > kLargeBytes ? ",unlimited" : ""));
}

vips::VImage Load(std::string_view bytes, int /*shrink*/) {
  const auto file = std::make_shared<TiffFile>(bytes);
  Rows rows{.size = CheckedSize(file->Tag<uint32_t>(TIFFTAG_IMAGEWIDTH),
                                file->Tag<uint32_t>(TIFFTAG_IMAGELENGTH)),
            .colours = ColoursOf(*file),
            .alpha = AlphaOf(*file)};
  if (rows.colours == 0) return LoadOtherKind(bytes, *file);
  uint32_t profile_size = 0;
  const char* profile = nullptr;
  if (TIFFGetField(file->get(), TIFFTAG_ICCPROFILE, &profile_size, &profile) != 0)
    rows.profile.assign(profile, profile_size);
  const auto reader = std::make_shared<TiffReader>(file, rows);
  rows.deep = reader->deep();
  rows.read = [reader](int y, uint8_t* row) { reader->Read(y, row); };
  vips::VImage image = ImageOf(std::move(rows));
  image.set(VIPS_META_ORIENTATION, file->Tag<uint16_t>(TIFFTAG_ORIENTATION));
  return image;
}

bool IsTiff(std::string_view start) {
  const bool little = start.starts_with("II");
  if (start.size() < 4 || !(little || start.starts_with("MM"))) return false;
  const uint64_t version = (little ? LittleEndian : BigEndian)(start, 2, 2);
  return version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG;
}

}  // namespace

const Format kTiff = {"TIFF", IsTiff, Load, TiffFile::IsWhole};

}  // namespace symbio
