#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/stages/types.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// A training object with the regions that would be encoded on it.
struct RegionSample {
  View view;
  std::vector<Region> regions;
};

struct VocabularyTrainingSet {
  std::vector<std::string> regions;  // The foreground's name, then every part's.
  int objects = 0;                   // At least one.
  std::function<absl::StatusOr<RegionSample>(int)> load;  // Called from several threads.
  v1::EncoderSettings settings;
  uint64_t seed = 0;
  int threads = 1;
};

// Learns a PCA for each kind of patch, and each region's mixtures and Lab words from descriptors
// sampled in that region. The parts divide their share of the vocabulary evenly.
absl::StatusOr<v1::EncoderModel> TrainVocabularies(const VocabularyTrainingSet& data);

}  // namespace symbio
