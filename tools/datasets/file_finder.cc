#include "tools/datasets/file_finder.h"

#include <glib.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "common/base/lines.h"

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

Path FileFinder::EntryLike(const Path& folder, const std::string& name) {
  const auto [index, added] = folders_.try_emplace(folder);
  if (added) {
    for (const Path& entry : ListFolder(folder).value_or(std::vector<Path>()))
      index->second.emplace(Folded(entry.filename()), entry.filename());
  }
  const auto [first, last] = index->second.equal_range(Folded(name));
  for (auto entry = first; entry != last; ++entry) {
    if (Composed(entry->second.native()) == Composed(name)) return entry->second;
  }
  return std::distance(first, last) == 1 ? first->second : Path();
}

}  // namespace symbio
