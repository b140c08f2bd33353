// Which of a data set's photos and objects a model is tested on.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "symbio/v1/model.pb.h"
#include "tools/datasets/survey.h"

namespace symbio {

// The number of a label that the model lacks.
inline constexpr int kStranger = -1;

// A model's labels by their place in its manifest. Letter case is ignored.
class LabelNumbers {
 public:
  explicit LabelNumbers(const v1::Manifest& manifest);

  int operator()(const std::string& label) const;

 private:
  std::map<std::string, int> numbers_;
};

// Whether a photo with the same bytes was in the model's training split.
bool TrainedOn(const v1::SplitRecord& split, const SoundPhoto& photo);

// The kin, sorted, of those of `photos` that the model trained on.
std::vector<uint64_t> TrainedKin(const v1::SplitRecord& split,
                                 const std::vector<SoundPhoto>& photos);

// Keeps the photos that are in the data's test split and have an object. For data without a split,
// that is the photos outside TrainedKin if the model held some of them out, and otherwise all.
// Photos under two classes are skipped with a warning.
Survey KeepTestPhotos(Survey survey, const v1::SplitRecord& split);

// The photos that KeepTestPhotos keeps.
std::vector<SoundPhoto> TestPhotos(std::vector<SoundPhoto> photos, const v1::SplitRecord& split);

// Warns once for each label of `photos` that the model lacks, and returns how many objects have
// one. Fails if all do.
absl::StatusOr<int> CountStrangers(const std::vector<SoundPhoto>& photos,
                                   const LabelNumbers& labels);

}  // namespace symbio
