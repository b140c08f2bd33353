#pragma once

#include <cstdint>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

// A photo that can be decoded, with its boxes clipped to it.
struct SoundPhoto : Photo {
  uint64_t fingerprint = 0;  // Of the file's bytes.
  cv::Size size;
  // The same for copies of a photo and for photos of one group, which must share a split and a
  // fold. It is the least of their fingerprints.
  uint64_t kin = 0;
};

struct Survey {
  std::vector<SoundPhoto> photos;  // In the order given.
  int photos_skipped = 0;
  int objects_skipped = 0;
};

// Reads every photo. Names in a warning, and leaves out, each one that has a fault or cannot be
// decoded, and each object whose box is not valid.
Survey SurveyPhotos(std::vector<Photo> photos, int threads);

// The fingerprints, sorted, of `fraction` of each class's photos, chosen by `seed`. A photo's class
// is its first object's, and each class keeps at least one photo back for training. Neither the
// photos' names nor their order matter, and copies of one photo stay together.
std::vector<uint64_t> HoldOut(const std::vector<SoundPhoto>& photos, double fraction,
                              uint64_t seed);

}  // namespace symbio
