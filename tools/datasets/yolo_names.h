// The files that name the classes of YOLO's labels, and perhaps the splits.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/datasets/split_names.h"

namespace symbio {

struct YoloNames {
  Path file;                              // Empty if the data has none.
  std::map<int64_t, std::string> labels;  // By class number.
  bool has_key_points = false;            // If so, what follows a row's box is not a polygon.
  // The folders and lists of photos that a YAML file gives each split, as they are written.
  std::multimap<SplitName, std::string> sources;
};

// Whether it is called data.yaml, classes.txt, obj.names or the like.
bool IsYoloNamesFile(const Path& file);

// Reads those of `files` that name classes: the YAML ones or, without any, the lists. Fails if
// they disagree.
absl::StatusOr<YoloNames> ReadYoloNames(const std::vector<Path>& files);

}  // namespace symbio
