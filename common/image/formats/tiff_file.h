#pragma once

#include <tiffio.h>

#include <cstdint>
#include <memory>
#include <string_view>

namespace symbio {

// A TIFF file in memory, open in libtiff at its first page.
class TiffFile {
 public:
  // `bytes` must outlive this. Throws if the first page's tags cannot be read.
  explicit TiffFile(std::string_view bytes) : TiffFile(bytes, "rC") {}
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  // Whether the tags and pixels of every page lie inside the file.
  static bool IsWhole(std::string_view bytes);

  TIFF* get() const { return tiff_.get(); }

  // The value of a tag that holds one number, or its default, or else 0.
  template <typename Number>
  Number Tag(uint32_t tag) const {
    Number value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

 private:
  TiffFile(std::string_view bytes, const char* mode);

  std::string_view bytes_;
  uint64_t position_ = 0;
  uint64_t work_ = 0;     // Bytes read, and strips looked at.
  bool overrun_ = false;  // Whether libtiff has tried to read past the end.
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace symbio
