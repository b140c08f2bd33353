#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "common/base/files.h"

namespace symbio {

// `text` in Unicode's composed form (NFC), as most systems write it. macOS takes the accents apart
// in file names. Text that is not UTF-8 stays as it is.
std::string Composed(std::string_view text);

// Finds the files that annotations name, as macOS and Windows would: whatever the letter case and
// the form of the accents. Lists each folder at most once. Not thread-safe.
class FileFinder {
 public:
  // In a folder that would take it past `max_names` in memory, names must be exact.
  explicit FileFinder(int64_t max_names = INT64_MAX) : room_(max_names) {}

  // `path` itself if it exists, or if no file or several could be meant.
  Path Find(const Path& path);
  // The same for a name from a table, which may leave out the extension.
  Path FindPhoto(const Path& file);

 private:
  // Empty unless just one entry fits.
  Path EntryLike(const Path& folder, const std::string& name);

  int64_t room_;
  // Names, by their folded form.
  std::map<Path, std::multimap<std::string, std::string>> folders_;
};

}  // namespace symbio
