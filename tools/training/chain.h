// Runs the stages of training in order, each stored under all that it depends on.
#pragma once

#include <optional>

#include "symbio/v1/training.pb.h"
#include "tools/training/stage_cache.h"
#include "tools/training/training_set.h"

namespace symbio {

// What a signature depends on, beside the settings.
struct Describers {
  v1::DetectorModel detector;
  v1::EncoderModel encoder;
};

struct TrainedModel : Describers {
  v1::TrainedClassifier classifier;
};

struct ChainInputs {
  const TrainingSet& negatives;  // Empty, or photos that show none of the objects.
  const StageCache& cache;
  std::optional<Describers> kept;  // Taken in place of learning them.
};

// `data`, with a box found for each object that has none.
absl::StatusOr<TrainingSet> WithAllBoxes(const TrainingSet& data, const v1::Settings& settings,
                                         const ChainInputs& inputs);

absl::StatusOr<TrainedModel> RunChain(const TrainingSet& data, const v1::Settings& settings,
                                      const ChainInputs& inputs);

// The cross-validated mean accuracy with boxes. It trains no finder, and keeps no signatures.
absl::StatusOr<float> TryChain(const TrainingSet& data, v1::Settings settings,
                               const ChainInputs& inputs);

}  // namespace symbio
