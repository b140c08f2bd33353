// The check of a data set before training, and its split. docs/data.md lists the checks.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/datasets/survey.h"

namespace symbio {

struct TrainingPhotos {
  std::vector<SoundPhoto> photos;  // To train on, in the data's order.
  // Sorted fingerprints of the data's photos that are held out, apart from its own test split.
  std::vector<uint64_t> held_out;
};

struct SplitOptions {
  double test_fraction = 0;  // Of each class, in [0, 1]. Unused if the data has a split.
  uint64_t seed = 0;
  int threads = 1;
  // Sorted fingerprints, from a model that is being extended. These photos and their kin keep their
  // side, even if test_fraction is 0, and only the others are drawn. A trained photo that has since
  // become kin to a held-out or test photo is left out, and one that is now in the test split is
  // reported.
  std::vector<uint64_t> held_out_before;
  std::vector<uint64_t> trained_before;
};

// Leaves out every copy of a picture in which nearly the same box has two labels.
void DropContradictions(std::vector<SoundPhoto>& photos, Problems& problems);

// Reads and checks `data`, and warns of all its problems at once. Then fails if a row is
// unreadable, or if fewer than two classes have an object to train on.
absl::StatusOr<TrainingPhotos> ReadTrainingPhotos(const Path& data, const SplitOptions& options);

}  // namespace symbio
