// The names that data sets give their splits, and which of those is tested on.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

// In order of how strictly a photo is kept from training.
enum class SplitName : uint8_t { kNone, kTrain, kValidation, kTest };

// Reads a name such as "Train", "test2017", "seg_train" or "Test Data", whose other words could
// describe any data. kNone for any other text, such as "Test tube".
SplitName ParseSplitName(std::string_view text);

// The split that a word of `text` names, whatever its other words. kNone if they disagree.
SplitName SplitWordIn(std::string_view text);

// Those of the folders' `names` that are splits: the ones that ParseSplitName reads, and the ones
// that differ from another only in their split, as birds_train does from birds_test.
std::map<std::string, SplitName> SplitFolders(const std::set<std::string>& names);

struct ListedPhoto {
  Photo photo;
  SplitName split_name = SplitName::kNone;
  bool split_implied = false;  // Whether the data says only which splits it is not in.
};

// The split that the folders in each photo's `file` name, below `root` unless that is empty. A lone
// such folder that holds all of one class and nothing else, as "train" may, is not a split.
std::vector<SplitName> SplitsOfPaths(const std::vector<ListedPhoto>& listed, const Path& root = {});

// The test split is the photos named test or, if none of those has a label, the ones named
// validation, and the other named ones are for training. Those passed over for their lack of labels
// are dropped. If that leaves no test split, no photo has a split. Beside labelled photos with a
// split's name, those without one are dropped and added to `problems`.
std::vector<Photo> AssignSplits(std::vector<ListedPhoto> listed, Problems& problems);

}  // namespace symbio
