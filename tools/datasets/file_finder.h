#pragma once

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
  // `path` itself if it exists, or if no file or several could be meant.
  Path Find(const Path& path);

 private:
  // Empty unless just one entry fits.
  Path EntryLike(const Path& folder, const std::string& name);

  std::map<Path, std::multimap<std::string, Path>> folders_;  // Names, by their folded form.
};

}  // namespace symbio
