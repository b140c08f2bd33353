// Labelled photos on disk. docs/data.md describes the layouts.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/image/geometry.h"
#include "tools/datasets/problems.h"

namespace symbio {

enum class Split : uint8_t { kNone, kTrain, kTest };

struct LabelledObject {
  std::string label;  // Non-empty UTF-8, unless its photo has a fault.
  Box box;            // As the data gives it: not yet scaled to the photo, or checked against it.
  // The object's index in its photo's mask. 0 if the mask is a grey picture of this object alone.
  int mask_index = 0;
  // False if the data gives only a label. SurveyPhotos then makes `box` the whole photo.
  bool boxed = true;
  // Its annotated points that are visible, by name in lower case.
  std::map<std::string, cv::Point2d> points;
};

struct Photo {
  Path file;
  Split split = Split::kNone;
  std::vector<LabelledObject> objects;
  std::vector<Box> difficult;  // Objects that count neither for nor against.
  Path mask;                   // Empty if the data has none for this photo.
  absl::Status fault;          // Why its annotation cannot be used, if so.
  // The individuals that it shows. Letter case does not tell them apart.
  std::set<std::string> groups;
  // The size of the picture that the boxes were drawn on. Empty if the data does not state it.
  cv::Size2d stated_size;
  bool normalised = false;  // Whether the boxes are in fractions of the photo's sides.
};

// Recognises the layout in the folder `data`, or in the one folder below it that holds a layout, as
// after unpacking an archive. `data` may also be a CSV or COCO file. There is at least one photo,
// and either every photo has a split or none has. Photos are not opened. A fault in a file about
// all photos is an error, and so are unreadable rows, which are listed in a warning. Says on
// standard error what was read.
absl::StatusOr<std::vector<Photo>> ReadDataset(const Path& data);

// The same, but unreadable rows are added to `problems` and passed over.
absl::StatusOr<std::vector<Photo>> ReadDataset(const Path& data, Problems& problems);

}  // namespace symbio
