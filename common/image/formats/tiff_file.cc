#include "common/image/formats/tiff_file.h"

#include <algorithm>

#include "common/image/formats/format.h"

namespace symbio {

TiffFile::TiffFile(std::string_view bytes, const char* mode) : bytes_(bytes) {
  const auto read = [](thandle_t handle, void* to, tmsize_t size) -> tmsize_t {
    TiffFile& file = *static_cast<TiffFile*>(handle);
    const size_t count = file.bytes_.copy(static_cast<char*>(to), size,
                                          std::min(file.position_, file.bytes_.size()));
    file.position_ += count;
    file.work_ += count;
    file.overrun_ |= count != size;
    return static_cast<tmsize_t>(count);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    TiffFile& file = *static_cast<TiffFile*>(handle);
    if (from != SEEK_CUR) file.position_ = from == SEEK_END ? file.bytes_.size() : 0;
    return file.position_ += offset;
  };
  const auto size = [](thandle_t handle) -> toff_t {
    return static_cast<TiffFile*>(handle)->bytes_.size();
  };
  const auto map = [](thandle_t handle, void** start, toff_t* length) {
    const std::string_view all = static_cast<TiffFile*>(handle)->bytes_;
    *start = const_cast<char*>(all.data());
    *length = all.size();
    return 1;
  };
  // What matters shows in the results of calls; the rest is about tags that are passed over.
  const auto quiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), quiet, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), quiet, nullptr);
  // A codec may hold a copy of a strip, but has no use for much more.
  constexpr tmsize_t kSpareBytes = 256 << 20;
  TIFFOpenOptionsSetMaxCumulatedMemAlloc(options.get(), 2 * std::ssize(bytes) + kSpareBytes);
  tiff_.reset(TIFFClientOpenExt(
      "", mode, this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
      [](thandle_t) { return 0; }, size, map, [](thandle_t, void*, toff_t) {}, options.get()));
  Require(tiff_ != nullptr);
}

bool TiffFile::IsWhole(std::string_view bytes) {
  TiffFile file(bytes, "rmc");  // Not mapped, so that every read is seen.
  TIFF* const tiff = file.get();
  // Only pages that share their tags can take more work than this.
  const uint64_t enough = 4 * bytes.size();
  do {
    const uint32_t count =
        TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; i < count && ++file.work_ < enough; ++i) {
      const uint64_t start = TIFFGetStrileOffset(tiff, i);
      if (start > bytes.size() || TIFFGetStrileByteCount(tiff, i) > bytes.size() - start)
        return false;
    }
  } while (file.work_ < enough && TIFFReadDirectory(tiff) != 0);
  return !file.overrun_;
}

}  // namespace symbio
