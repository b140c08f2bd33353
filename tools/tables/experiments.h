// Trains and tests variants of a model on one data set. All that is finished stays in a work
// folder, and is found again by its data and settings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/tables/family.h"
#include "tools/training/stage_cache.h"

namespace symbio {

struct ExperimentOptions {
  Path data;
  Path work;
  std::string profile;  // For the manifests.
  // All that will be tested. Those of one family are trained and scored together.
  std::vector<v1::Settings> variants;
  int threads = 1;
};

// Each list has an entry, and `scores` a row, for each test object with a label of the model's.
struct Trial {
  Matrix scores;
  std::vector<int> labels;
  std::vector<int> photos;
  std::vector<PlacedObject> placed;
};

class Experiments {
 public:
  // Reads every photo. Fails while another process has the work folder open.
  static absl::StatusOr<Experiments> Open(ExperimentOptions options);

  // Of both splits.
  const std::vector<SoundPhoto>& photos() const { return photos_; }

  // How one of the options' variants does on the test split.
  absl::StatusOr<Trial> Test(const v1::Settings& variant) const;

  // Where it puts the parts on a seeded sample of at most `limit` of its training objects that have
  // a box and annotated points.
  absl::StatusOr<std::vector<PlacedObject>> PlaceTrainingSample(const v1::Settings& variant,
                                                                int limit) const;

 private:
  Experiments(ExperimentOptions options, StageCache results, std::vector<SoundPhoto> photos);

  // Trains the variant unless that has been done.
  absl::StatusOr<ModelVersion> ModelOf(const v1::Settings& variant) const;
  // The models of the options' variants that are in the family of `variant`.
  absl::StatusOr<std::vector<ModelVersion>> FamilyOf(const v1::Settings& variant) const;
  // Stores each member's scores and placements, unless they are stored. Then returns the member
  // `wanted`'s, as the only one.
  absl::StatusOr<FamilyScores> TestFamily(std::span<const ModelVersion> members,
                                          const ModelVersion& wanted,
                                          std::span<const ObjectInPhoto> objects) const;
  // The matrix that is stored for `model` under `name`, or else that of `compute`, now stored.
  absl::StatusOr<Matrix> Stored(std::string_view name, const ModelVersion& model,
                                const std::function<absl::StatusOr<Matrix>()>& compute) const;

  ExperimentOptions options_;
  StageCache results_;
  std::vector<SoundPhoto> photos_;
  std::string data_digest_;
};

}  // namespace symbio
