// Finding a data set's files among whatever else lies there.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/files.h"

namespace symbio {

// The commonest first. The last cannot be decoded, and is here so that a warning names it.
inline constexpr auto kPhotoExtensions = std::to_array<std::string_view>(
    {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".heic", ".gif", ".heif", ".jfif", ".jpe",
     ".avif", ".bmp", ".hif", ".ppm"});

// These ignore letter case.
bool HasExtension(const Path& file, std::span<const std::string_view> extensions);
bool IsNamed(const Path& entry, std::string_view name);

// Whether archivers, file servers or file browsers add entries of this name.
bool IsClutter(const Path& entry);

// Up to `size` bytes from the start of `file`. Empty if it cannot be read.
std::string StartOf(const Path& file, int64_t size);

// Whether `file` has a photo's extension, or else starts like one and is not a camera's raw file
// or a leftover copy.
bool IsPhoto(const Path& file);
// The same, given the file's first kSignatureBytes.
bool IsPhoto(const Path& name, std::string_view start);

// What a photo shares with its annotation file: its name, composed, without any extension.
std::string BareName(const Path& file);

// `folder`/`name`, or if that does not exist, an entry that differs from it only in letter case.
Path EntryOf(const Path& folder, std::string_view name);

// A path from a table, which may have backslashes.
Path PortablePath(std::string name);

// As ListFolder lists them, without those that archivers and file browsers add, such as __MACOSX
// and Thumbs.db. Both are empty if `folder` cannot be listed.
std::vector<Path> EntriesOf(const Path& folder);
std::vector<Path> FoldersIn(const Path& folder);

// The files at any depth below `folder`, without what EntriesOf leaves out.
absl::StatusOr<std::vector<Path>> ListDataBelow(const Path& folder);

}  // namespace symbio
