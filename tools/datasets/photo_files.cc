#include "tools/datasets/photo_files.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace symbio {
namespace {

bool IsClutter(const Path& entry) {
  return IsNamed(entry, "__MACOSX") || IsNamed(entry, "@eaDir") || IsNamed(entry, "$RECYCLE.BIN");
}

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
