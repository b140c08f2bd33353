#include "tools/datasets/split_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>

namespace symbio {

SplitName ParseSplitName(std::string_view text) {
  static const RE2 kName(
      R"((?i)(?:(train|training|trainval)|(val|valid|validation)|test|testing)(?:[ _-]?(?:\d{4}|set))?)");
  std::string_view train;
  std::string_view validation;
  if (!RE2::FullMatch(text, kName, &train, &validation)) return SplitName::kNone;
  if (!train.empty()) return SplitName::kTrain;
  return validation.empty() ? SplitName::kTest : SplitName::kValidation;
}

SplitName SplitNameIn(const Path& path) {
  for (const Path& folder : path.parent_path()) {
    if (const SplitName name = ParseSplitName(folder.native()); name != SplitName::kNone)
      return name;
  }
  return SplitName::kNone;
}

std::vector<Photo> AssignSplits(std::vector<ListedPhoto> listed) {
  const auto labelled = [&](SplitName name) {
    return std::ranges::any_of(listed, [&](const ListedPhoto& entry) {
      return entry.split_name == name &&
             std::ranges::any_of(entry.photo.objects, [](const LabelledObject& object) {
               return !object.label.empty();
             });
    });
  };
  const SplitName tested = labelled(SplitName::kTest) ? SplitName::kTest : SplitName::kValidation;
  const bool has_split = labelled(tested);
  std::vector<Photo> photos;
  for (auto& [photo, name] : listed) {
    if (has_split && name == tested) {
      photo.split = Split::kTest;
    } else if (name == tested || name == SplitName::kTest) {
      continue;
    } else {
      photo.split = has_split ? Split::kTrain : Split::kNone;
    }
    photos.push_back(std::move(photo));
  }
  return photos;
}

}  // namespace symbio
