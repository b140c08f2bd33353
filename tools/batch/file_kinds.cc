#include "tools/batch/file_kinds.h"

#include <re2/re2.h>

#include <algorithm>

#include "tools/datasets/photo_files.h"

namespace symbio {

absl::StatusOr<std::string> StartOf(const Path& file) {
  ASSIGN_OR_RETURN(const File opened, File::Open(file));
  ASSIGN_OR_RETURN(const int64_t size, opened.Size());
  std::string start(std::min<int64_t>(size, kStartBytes), '\0');
  RETURN_IF_ERROR(opened.Read(0, std::as_writable_bytes(std::span(start))));
  return start;
}

bool StartsLikePhoto(std::string_view start) {
  static const RE2 kSignatures(
      R"((?s)^(\xFF\xD8\xFF|\x89PNG|RIFF....WEBP|II[*+]\x00|MM\x00[*+]|GIF8[79]a|BM....\x00{4})"
      R"(|....ftyp(he[iv].|m[is]f1|avi[fs])))",
      RE2::Latin1);
  return RE2::PartialMatch(start, kSignatures);
}

bool IsTar(const Path& file) {
  static const RE2 kEndings(R"((?i)\.(tar(\.(gz|bz2|xz|zst))?|tgz)$)", RE2::Latin1);
  return RE2::PartialMatch(file.native(), kEndings);
}

bool HasPhotoExtension(const Path& file) { return HasExtension(file, kPhotoExtensions); }

bool IsStray(const Path& path) {
  static const RE2 kStray(R"((?is)(\..+|__MACOSX|@eaDir|\$RECYCLE\.BIN))", RE2::Latin1);
  return std::ranges::any_of(
      path, [](const Path& part) { return part != ".." && RE2::FullMatch(part.native(), kStray); });
}

}  // namespace symbio
