// Telling photos and tar files from whatever else lies in a folder or an archive.
#pragma once

#include <string>
#include <string_view>

#include "common/base/files.h"

namespace symbio {

inline constexpr int kStartBytes = 16;

// Up to kStartBytes of a regular file.
absl::StatusOr<std::string> StartOf(const Path& file);
bool StartsLikePhoto(std::string_view start);

// These go by the name alone.
bool IsTar(const Path& file);
bool HasPhotoExtension(const Path& file);
// Whether any part of `path` is hidden, or is a folder that archivers and file servers add.
bool IsStray(const Path& path);

}  // namespace symbio
