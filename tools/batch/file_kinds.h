// Telling photos and tar files from whatever else lies in a folder or an archive, by name.
#pragma once

#include "common/base/files.h"

namespace symbio {

bool IsTar(const Path& file);
bool HasPhotoExtension(const Path& file);
// Whether any part of `path` is hidden, or is a folder that archivers and file servers add.
bool IsStray(const Path& path);

}  // namespace symbio
