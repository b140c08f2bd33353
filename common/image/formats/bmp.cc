// BMP, which libvips reads only through ImageMagick. OpenCV's reader cannot judge a file by its
// header, holds the whole picture, and brings in a dozen more libraries.
#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/image/formats/format.h"

namespace symbio {
namespace {

constexpr int kFileHeaderSize = 14;
// The second header's size tells its version.
constexpr int kCoreSize = 12;
constexpr int kInfoSize = 40;
constexpr int kAlphaMaskSize = 56;
constexpr int kOs2Size = 64;
constexpr int kV5Size = 124;
constexpr std::array kHeaderSizes = {kCoreSize,      16,       kInfoSize, 52,
                                     kAlphaMaskSize, kOs2Size, 108,       kV5Size};

enum Compression : uint8_t { kPlain = 0, kRuns8 = 1, kRuns4 = 2, kMasks = 3, kAlphaMasks = 6 };

// The bits of a pixel that hold one channel.
struct Channel {
  uint32_t mask = 0;

  uint8_t Of(uint32_t pixel) const {
    if (mask == 0) return 0;
    const int shift = std::countr_zero(mask);
    const uint64_t value = (pixel & mask) >> shift;
    const uint64_t top = mask >> shift;
    return top == 255 ? value : (value * 255 + top / 2) / top;
  }
};

// The `x`th of the numbers of `bits` bits that are packed in `row`.
uint32_t Unpack(std::string_view row, int64_t x, int bits) {
  if (bits >= 8) return LittleEndian(row, x * bits / 8, bits / 8);
  return LittleEndian(row, x * bits / 8, 1) >> (8 - bits - x * bits % 8) & ((1 << bits) - 1);
}

class BmpReader {
 public:
  explicit BmpReader(std::string_view bytes)
      : header_(bytes.substr(kFileHeaderSize)), header_size_(LittleEndian(header_, 0, 4)) {
    const bool core = header_size_ == kCoreSize;
    const int64_t height = static_cast<int32_t>(core ? Field(6, 2) : Field(8));
    size_ = CheckedSize(static_cast<int32_t>(Field(4, core ? 2 : 4)), std::abs(height));
    top_down_ = height < 0;
    bits_ = Field(core ? 10 : 14, 2);
    compression_ = Field(16);
    CheckKind();
    const size_t start = LittleEndian(bytes, 10, 4);
    Require(start >= kFileHeaderSize + header_size_);
    data_ = bytes.substr(start);
    bits_ <= 8 ? ReadPalette(bytes.substr(0, start).substr(kFileHeaderSize + header_size_))
               : ReadMasks();
  }

  cv::Size size() const { return size_; }
  bool has_alpha() const { return channels_[3].mask != 0; }

  std::string_view Profile() const {
    constexpr uint32_t kEmbedded = 0x4D424544;  // "MBED".
    if (header_size_ < kV5Size || Field(56) != kEmbedded) return "";
    Require(uint64_t{Field(112)} + Field(116) <= header_.size());
    return header_.substr(Field(112), Field(116));
  }

  bool IsWhole() const { return data_.size() >= (HasRuns() ? Field(20) : Stride() * size_.height); }

  void Read(int y, uint8_t* samples) {
    if (y == 0 && HasRuns()) ExpandRuns();
    if (y == 0 && has_alpha()) opaque_ = IsAlphaUnused();
    const std::string_view row = StoredRow(top_down_ ? y : size_.height - 1 - y);
    for (int x = 0; x < size_.width; ++x) {
      const uint32_t value = Unpack(row, x, HasRuns() ? 8 : bits_);
      const uint32_t pixel = bits_ <= 8 ? palette_[value] : value;
      for (int colour = 0; colour < 3; ++colour) *samples++ = channels_[colour].Of(pixel);
      if (has_alpha()) *samples++ = opaque_ ? 255 : channels_[3].Of(pixel);
    }
  }

 private:
  // 0 if this version of the header lacks it.
  uint32_t Field(int at, int size = 4) const {
    return at < header_size_ ? LittleEndian(header_, at, size) : 0;
  }

  bool HasRuns() const { return compression_ == kRuns8 || compression_ == kRuns4; }
  bool HasMasks() const {
    return header_size_ != kOs2Size && (compression_ == kMasks || compression_ == kAlphaMasks);
  }
  size_t Stride() const { return (static_cast<size_t>(size_.width) * bits_ + 31) / 32 * 4; }

  void CheckKind() const {
    const bool plain = std::ranges::count(std::array{1, 2, 4, 8, 16, 24, 32}, bits_) > 0;
    if ((compression_ == kPlain && plain) || (compression_ == kRuns8 && bits_ == 8) ||
        (compression_ == kRuns4 && bits_ == 4) || (HasMasks() && (bits_ == 16 || bits_ == 32)))
      return;
    throw Refusal(absl::StrCat("the image cannot be decoded: BMP with ", bits_,
                               " bits a pixel and compression ", compression_,
                               " is not supported; save it as PNG"));
  }

  // Colours that it lacks are black.
  void ReadPalette(std::string_view entries) {
    const int size = header_size_ == kCoreSize ? 3 : 4;
    Require(entries.size() >= size);
    for (size_t i = 0; i < std::min(palette_.size(), entries.size() / size); ++i)
      palette_[i] = LittleEndian(entries, i * size, 3);
  }

  // They lie at the same place whether the header holds them or they follow it.
  void ReadMasks() {
    if (!HasMasks()) {
      if (bits_ == 16) channels_ = {{{0x7C00}, {0x3E0}, {0x1F}}};
      if (bits_ == 32 && header_size_ != kOs2Size) channels_[3].mask = Field(52) & 0xFF000000;
      return;
    }
    const int count = compression_ == kAlphaMasks || header_size_ >= kAlphaMaskSize ? 4 : 3;
    for (int i = 0; i < count; ++i) channels_[i].mask = LittleEndian(header_, kInfoSize + 4 * i, 4);
  }

  std::string_view StoredRow(size_t y) const {
    return HasRuns() ? std::string_view(indices_).substr(y * size_.width)
                     : data_.substr(y * Stride());
  }

  // Many programs declare alpha and leave it all zero.
  bool IsAlphaUnused() const {
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 0; x < size_.width; ++x) {
        if ((Unpack(StoredRow(y), x, bits_) & channels_[3].mask) != 0) return false;
      }
    }
    return true;
  }

  // Pixels that the runs skip have the first colour, and those past a row's end are dropped.
  void ExpandRuns() {
    indices_.assign(static_cast<size_t>(size_.width) * size_.height, '\0');
    int64_t x = 0;
    int64_t y = 0;
    const auto paint = [&](int count, std::string_view packed, int period) {
      for (int i = 0; i < count && x < size_.width; ++i, ++x)
        indices_[y * size_.width + x] = static_cast<char>(Unpack(packed, i % period, bits_));
    };
    for (size_t at = 0; y < size_.height;) {
      const int count = LittleEndian(data_, at, 1);
      const int code = LittleEndian(data_, at + 1, 1);
      at += 2;
      if (count > 0) {
        paint(count, data_.substr(at - 1), 8 / bits_);
      } else if (code == 0) {  // The end of a row.
        x = 0;
        ++y;
      } else if (code == 1) {  // The end of the picture.
        return;
      } else if (code == 2) {  // A jump.
        x += static_cast<uint8_t>(data_.at(at++));
        y += static_cast<uint8_t>(data_.at(at++));
      } else {  // So many pixels as they are, padded to 16 bits.
        paint(code, data_.substr(at), code);
        at += size_t{2} * ((code * bits_ + 15) / 16);
      }
    }
  }

  std::string_view header_;  // From the second header on.
  int header_size_;
  std::string_view data_;
  cv::Size size_;
  bool top_down_ = false;
  int bits_ = 0;
  uint32_t compression_ = kPlain;
  std::array<uint32_t, 256> palette_{};
  std::array<Channel, 4> channels_ = {{{0xFF0000}, {0xFF00}, {0xFF}}};  // Red, green, blue, alpha.
  bool opaque_ = false;
  std::string indices_;  // What the runs expand to, a byte for each pixel.
};

vips::VImage Load(std::string_view bytes, int /*shrink*/) {
  const auto reader = std::make_shared<BmpReader>(bytes);
  return ImageOf({.size = reader->size(),
                  .alpha = reader->has_alpha() ? Alpha::kStraight : Alpha::kNone,
                  .profile = std::string(reader->Profile()),
                  .read = [reader](int y, uint8_t* row) { reader->Read(y, row); }});
}

bool IsBmp(std::string_view start) {
  return start.starts_with("BM") && start.size() >= kFileHeaderSize + 4 &&
         std::ranges::count(kHeaderSizes, LittleEndian(start, kFileHeaderSize, 4)) > 0;
}

bool IsWhole(std::string_view bytes) { return BmpReader(bytes).IsWhole(); }

}  // namespace

const Format kBmp = {"BMP", IsBmp, Load, IsWhole};

}  // namespace symbio
