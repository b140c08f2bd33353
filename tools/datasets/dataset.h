// Labelled, boxed photos on disk. docs/training.md describes the layouts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/image/geometry.h"

namespace symbio {

enum class Split : uint8_t { kNone, kTrain, kTest };

struct LabelledObject {
  std::string label;
  Box box;  // As the data gives it: not yet checked against the photo.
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
  std::string group;           // Photos of one group show one individual. Empty for none.
};

// Recognises the layout of CUB-200-2011, Stanford Dogs or PASCAL VOC in `folder`, or in the one
// folder below it that holds such a layout, as after unpacking an archive. Either every photo has a
// split or none has. Photos are not opened. A fault in a file about all photos is an error.
absl::StatusOr<std::vector<Photo>> ReadDataset(const Path& folder);

}  // namespace symbio
