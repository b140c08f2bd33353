#include "tools/evaluation/test_split.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/base/text.h"
#include "tools/datasets/training_photos.h"

namespace symbio {

LabelNumbers::LabelNumbers(const v1::Manifest& manifest) {
  for (int i = 0; i < manifest.labels_size(); ++i)
    numbers_.emplace(absl::AsciiStrToLower(manifest.labels(i)), i);
}

int LabelNumbers::operator()(const std::string& label) const {
  const auto found = numbers_.find(absl::AsciiStrToLower(label));
  return found == numbers_.end() ? kStranger : found->second;
}

bool TrainedOn(const v1::SplitRecord& split, const SoundPhoto& photo) {
  return std::ranges::binary_search(split.trained(), photo.fingerprint);
}

std::vector<uint64_t> TrainedKin(const v1::SplitRecord& split,
                                 const std::vector<SoundPhoto>& photos) {
  return KinOf(photos, {split.trained().data(), static_cast<size_t>(split.trained_size())});
}

Survey KeepTestPhotos(Survey survey, const v1::SplitRecord& split) {
  std::vector<SoundPhoto>& photos = survey.photos;
  const std::vector<uint64_t> trained_kin = TrainedKin(split, photos);
  const bool held_out = std::ranges::any_of(photos, [&](const SoundPhoto& photo) {
    return photo.split == Split::kNone &&
           std::ranges::binary_search(split.held_out(), photo.fingerprint);
  });
  int relatives = 0;
  std::erase_if(photos, [&](const SoundPhoto& photo) {
    if (photo.split == Split::kTrain || photo.objects.empty()) return true;
    const bool seen = held_out && std::ranges::binary_search(trained_kin, photo.kin);
    relatives += seen && !TrainedOn(split, photo);
    return seen;
  });
  if (relatives > 0)
    WarnSkipped(InvalidArgument(relatives, " photos of groups that the model trained on"));
  Problems problems;
  const int before = photos.size();
  DropContradictions(photos, problems);
  problems.Report();
  survey.photos_skipped += before - photos.size();
  return survey;
}

std::vector<SoundPhoto> TestPhotos(std::vector<SoundPhoto> photos, const v1::SplitRecord& split) {
  return KeepTestPhotos({std::move(photos)}, split).photos;
}

absl::StatusOr<int> CountStrangers(const std::vector<SoundPhoto>& photos,
                                   const LabelNumbers& labels) {
  std::map<std::string, int> lacking;
  bool any_known = false;
  for (const SoundPhoto& photo : photos) {
    for (const LabelledObject& object : photo.objects) {
      if (labels(object.label) == kStranger) {
        ++lacking[object.label];
      } else {
        any_known = true;
      }
    }
  }
  int strangers = 0;
  for (const auto& [label, count] : lacking) {
    WarnSkipped(InvalidArgument(count, " objects labelled '", label, "', which the model lacks"));
    strangers += count;
  }
  if (!any_known)
    return InvalidArgument("the test split has no usable object with a label of the model's");
  return strangers;
}

}  // namespace symbio
