#include "tools/batch/file_kinds.h"

#include <re2/re2.h>

#include <algorithm>

#include "tools/datasets/photo_files.h"

namespace symbio {

bool IsTar(const Path& file) {
  static const RE2 kEndings(R"((?i)\.(tar(\.(gz|bz2|xz|zst))?|tgz)$)", RE2::Latin1);
  return RE2::PartialMatch(file.native(), kEndings);
}

bool HasPhotoExtension(const Path& file) { return HasExtension(file, kPhotoExtensions); }

bool IsStray(const Path& path) {
  return std::ranges::any_of(path, [](const Path& part) {
    return IsClutter(part) || (part.native().starts_with('.') && part != "." && part != "..");
  });
}

}  // namespace symbio
