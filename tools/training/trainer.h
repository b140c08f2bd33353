#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/base/files.h"
#include "common/model/model_store.h"

namespace symbio {

struct TrainingOptions {
  Path data;
  Path model;      // The model's folder, which gains a version.
  Path negatives;  // Empty takes the negatives from outside the boxes.
  // Where finished stages are kept. Empty keeps them inside `model` until training succeeds.
  Path cache;
  // A model whose detector and vocabularies are kept. The data must have all of its labels, and the
  // settings may differ from its own only as CheckKeptSettings allows.
  std::optional<ModelVersion> from;
  std::string profile;
  v1::Settings settings;  // Valid.
  uint64_t seed = 0;
  int threads = 1;
};

// Learns a model (Chai et al., section 3.2), and returns the new version's folder. The same data,
// settings and seed give the same files at any thread count.
absl::StatusOr<Path> Train(const TrainingOptions& options);

}  // namespace symbio
