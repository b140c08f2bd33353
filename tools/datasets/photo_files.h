// Finding a data set's files among whatever else lies there.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/files.h"

namespace symbio {

// The commonest first. The last three cannot be decoded, and are here so that a warning names them.
inline constexpr auto kPhotoExtensions =
    std::to_array<std::string_view>({".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".heic",
                                     ".gif", ".heif", ".jfif", ".jpe", ".avif", ".bmp", ".ppm"});

// These ignore letter case.
bool HasExtension(const Path& file, std::span<const std::string_view> extensions);
bool IsNamed(const Path& entry, std::string_view name);

// `folder`/`name`, or if that does not exist, an entry that differs from it only in letter case.
Path EntryOf(const Path& folder, std::string_view name);

// A path from a table, which may have backslashes.
Path PortablePath(std::string name);

// As ListFolder lists them, without those that archivers and file servers add, such as __MACOSX.
// Both are empty if `folder` cannot be listed.
std::vector<Path> EntriesOf(const Path& folder);
std::vector<Path> FoldersIn(const Path& folder);

// The files at any depth below `folder`, outside the folders that EntriesOf leaves out.
absl::StatusOr<std::vector<Path>> ListDataBelow(const Path& folder);

}  // namespace symbio
