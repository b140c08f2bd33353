#include "tools/datasets/photo_files.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/image/codec.h"
#include "tools/datasets/file_finder.h"

namespace symbio {
namespace {

// These start like photos. What decodes from a raw file is at best its thumbnail.
constexpr auto kLookalikeExtensions = std::to_array<std::string_view>(
    {".3fr", ".arw", ".cr2", ".dng", ".erf", ".iiq", ".nef", ".nrw", ".pef", ".srw", ".thm", ".bak",
     ".crdownload", ".jpg_original", ".part", ".tmp"});

}  // namespace

bool HasExtension(const Path& file, std::span<const std::string_view> extensions) {
  const Path own = file.extension();
  return std::ranges::any_of(extensions, [&](std::string_view extension) {
    return absl::EqualsIgnoreCase(own.native(), extension);
  });
}

bool IsNamed(const Path& entry, std::string_view name) {
  return absl::EqualsIgnoreCase(entry.filename().native(), name);
}

bool IsClutter(const Path& entry) {
  constexpr std::array kNames = {"__MACOSX",  "@eaDir",      "$RECYCLE.BIN",
                                 "Thumbs.db", "desktop.ini", "Icon\r"};
  return std::ranges::any_of(kNames, [&](const char* name) { return IsNamed(entry, name); });
}

std::string StartOf(const Path& file, int64_t size) {
  const absl::StatusOr<File> open = File::Open(file);
  if (!open.ok()) return "";
  std::string bytes(std::min(size, open->Size().value_or(0)), '\0');
  return open->Read(0, std::as_writable_bytes(std::span(bytes))).ok() ? bytes : "";
}

bool IsPhoto(const Path& name, std::string_view start) {
  return HasExtension(name, kPhotoExtensions) ||
         (!HasExtension(name, kLookalikeExtensions) && StartsLikeImage(start));
}

bool IsPhoto(const Path& file) {
  return HasExtension(file, kPhotoExtensions) || IsPhoto(file, StartOf(file, kSignatureBytes));
}

std::string BareName(const Path& file) {
  // What follows the dot in "2024.05.17" is no extension.
  const bool has_extension = std::ranges::any_of(file.extension().native(), absl::ascii_isalpha);
  return Composed((has_extension ? file.stem() : file.filename()).native());
}

Path EntryOf(const Path& folder, std::string_view name) {
  Path exact = folder / name;
  if (IsFile(exact) || IsFolder(exact)) return exact;
  for (const Path& entry : EntriesOf(folder)) {
    if (IsNamed(entry, name)) return entry;
  }
  return exact;
}

Path PortablePath(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return Path(std::move(name)).lexically_normal();
}

std::vector<Path> EntriesOf(const Path& folder) {
  std::vector<Path> entries = ListFolder(folder).value_or(std::vector<Path>());
  std::erase_if(entries, IsClutter);
  return entries;
}

std::vector<Path> FoldersIn(const Path& folder) {
  std::vector<Path> entries = EntriesOf(folder);
  std::erase_if(entries, [](const Path& entry) { return !IsFolder(entry); });
  return entries;
}

absl::StatusOr<std::vector<Path>> ListDataBelow(const Path& folder) {
  ASSIGN_OR_RETURN(std::vector<Path> files, ListFilesBelow(folder));
  std::erase_if(files, [&](const Path& file) {
    return std::ranges::any_of(file.lexically_relative(folder), IsClutter);
  });
  return files;
}

}  // namespace symbio
