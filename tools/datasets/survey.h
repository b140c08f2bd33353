#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

// A photo that can be decoded, with its boxes in its displayed pixels and clipped to it.
struct SoundPhoto : Photo {
  uint64_t fingerprint = 0;  // Of the file's bytes.
  cv::Size size;
  // The same for copies of a photo and for photos of one group, which must share a split and a
  // fold. It is the least of their fingerprints.
  uint64_t kin = 0;
  bool turned = false;  // Whether its orientation swaps the stored width and height.
};

struct Survey {
  std::vector<SoundPhoto> photos;  // In the order given.
  int photos_skipped = 0;
  int objects_skipped = 0;
};

// Reads every photo. Leaves out each one that has a fault, cannot be decoded or is not the picture
// that its boxes were drawn on, and each object whose box is not valid, and reports them in a
// warning.
Survey SurveyPhotos(std::vector<Photo> photos, int threads);

// The same, but adds to `problems` instead of warning. Photos of the test split are checked by the
// size in their headers, and not decoded. One that fails there keeps its kin, but has no object.
Survey SurveyForTraining(std::vector<Photo> photos, int threads, Problems& problems);

// Like SurveyPhotos, but photos of the training split serve only to find kin. They have no object,
// and are left out quietly if they have no group or cannot be read.
Survey SurveyForTesting(std::vector<Photo> photos, int threads);

// SurveyPhotos of the files at any depth below `folder`, without objects. Fails if none is a photo.
absl::StatusOr<Survey> SurveyFolder(const Path& folder, int threads);

// The kin, sorted, of those of `photos` whose fingerprints are in the sorted `fingerprints`.
std::vector<uint64_t> KinOf(const std::vector<SoundPhoto>& photos,
                            std::span<const uint64_t> fingerprints);

// The fingerprints, sorted, of about `fraction` of each class's photos, chosen by `seed`. A photo
// is drawn with the class of its first object, kin stay together, and each label keeps at least one
// photo for training. Neither the photos' names nor their order matter. Photos whose kin is in
// `kept_kin`, which is sorted, stay in training and take no part in the draw.
std::vector<uint64_t> HoldOut(const std::vector<SoundPhoto>& photos, double fraction, uint64_t seed,
                              const std::vector<uint64_t>& kept_kin = {});

}  // namespace symbio
