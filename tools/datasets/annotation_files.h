// What COCO and CSV share: a file, or one for each split, that lists photos by name.
#pragma once

#include <map>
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

using SplitFiles = std::map<SplitName, Path>;

// `data` if it is a file. Otherwise, of those that FindAnnotationFiles lists, the ones whose name
// or folder names a split, and one without a split unless another is for training.
absl::StatusOr<SplitFiles> ChooseAnnotationFiles(const Path& data, const AnnotationFormat& format);

// Reads `files`, and looks for the photos of each. A photo's split is that of its row, or else of
// its file, or else of its path.
absl::StatusOr<std::vector<Photo>> ReadAnnotationFiles(const SplitFiles& files,
                                                       const AnnotationFormat& format,
                                                       Problems& problems);

}  // namespace symbio
