// What COCO and CSV share: a file, or one for each split, that lists photos by name.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tools/datasets/split_names.h"

namespace symbio {

struct AnnotationFormat {
  std::span<const std::string_view> extensions;
  // Whether a file that starts with these bytes is of the format.
  bool (*recognises)(std::string_view start);
  // Gives each photo's `file` as it is written.
  absl::StatusOr<std::vector<ListedPhoto>> (*read)(const Path& file, Problems& problems);
};

// The files of the format in `root`, in its annotations/, and in its folders that name splits.
std::vector<Path> FindAnnotationFiles(const Path& root, const AnnotationFormat& format);

// Reads `data` if it is a file, and otherwise those that FindAnnotationFiles lists: the ones whose
// name or folder names a split, or else the only one. Then looks for the photos of each.
absl::StatusOr<std::vector<Photo>> ReadAnnotationFiles(const Path& data,
                                                       const AnnotationFormat& format,
                                                       Problems& problems);

}  // namespace symbio
