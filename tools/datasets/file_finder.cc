#include "tools/datasets/file_finder.h"

#include <glib.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "common/base/lines.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

using GlibText = std::unique_ptr<char, decltype(&g_free)>;

std::string Folded(const std::string& name) {
  if (!CheckUtf8(name).ok()) return name;
  return Composed(GlibText(g_utf8_casefold(name.c_str(), -1), g_free).get());
}

bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

std::string Composed(std::string_view text) {
  std::string plain(text);
  if (std::ranges::all_of(text, absl::ascii_isascii) || !CheckUtf8(text).ok()) return plain;
  return GlibText(g_utf8_normalize(plain.c_str(), -1, G_NORMALIZE_NFC), g_free).get();
}

Path FileFinder::Find(const Path& path) {
  if (Exists(path)) return path;
  Path found;
  for (const Path& name : path) {
    const Path entry = Exists(found / name) ? name : EntryLike(found.empty() ? "." : found, name);
    if (entry.empty()) return path;
    found /= entry;
  }
  return found;
}

Path FileFinder::FindPhoto(const Path& file) {
  Path found = Find(file);
  if (HasExtension(file, kPhotoExtensions) || IsFile(found)) return found;
  for (const std::string_view extension : kPhotoExtensions) {
    found = Find(absl::StrCat(file.native(), extension));
    if (IsFile(found)) return found;
  }
  return file;
}

Path FileFinder::EntryLike(const Path& folder, const std::string& name) {
  if (room_ <= 0 && !folders_.contains(folder)) return {};
  const auto [index, added] = folders_.try_emplace(folder);
  if (added) {
    auto& names = index->second;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end;
         !error && entry != end && names.size() < room_; entry.increment(error))
      names.emplace(Folded(entry->path().filename()), entry->path().filename());
    if (names.size() >= room_) names.clear();
    room_ -= 1 + names.size();
  }
  const auto [first, last] = index->second.equal_range(Folded(name));
  for (auto entry = first; entry != last; ++entry) {
    if (Composed(entry->second) == Composed(name)) return entry->second;
  }
  return std::distance(first, last) == 1 ? Path(first->second) : Path();
}

}  // namespace symbio
