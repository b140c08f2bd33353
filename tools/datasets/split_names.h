// The names that data sets give their splits, and which of those is tested on.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

enum class SplitName : uint8_t { kNone, kTrain, kValidation, kTest };

// Reads a name such as "Train", "valid" or "test2017". kNone for any other text.
SplitName ParseSplitName(std::string_view text);

// That of the first folder of `path` that names a split.
SplitName SplitNameIn(const Path& path);

struct ListedPhoto {
  Photo photo;
  SplitName split_name = SplitName::kNone;
};

// The test split is the photos named test or, if none of those has a label, the ones named
// validation, and all others are for training. Those passed over for their lack of labels are
// dropped. If that leaves no test split, no photo has a split.
std::vector<Photo> AssignSplits(std::vector<ListedPhoto> listed);

}  // namespace symbio
