// How a model did on each object of a test split. No mask and no pixel is kept.
#pragma once

#include <optional>
#include <vector>

#include "common/math/matrix.h"
#include "tools/evaluation/answers.h"
#include "tools/evaluation/test_split.h"

namespace symbio {

struct EvaluationOptions {
  Path data;
  Path unknown;  // Empty, or a folder of photos that show none of the model's labels.
  BoxOptions boxes;
  int threads = 1;
};

struct Outcome {
  int photo = 0;   // In Outcomes::photos.
  int object = 0;  // In that photo's objects.
  int label = kStranger;
  int answer = 0;         // The model's best label,
  float probability = 0;  // and its probability.
  float confidence = 0;
  bool unknown = false;
  // With the true box, if there is one and the model was not told it.
  std::optional<double> box_overlap;
  std::optional<double> mask_overlap;

  bool right() const { return answer == label; }
};

struct Outcomes {
  std::vector<SoundPhoto> photos;
  std::vector<Outcome> scored;  // The objects with a label of the model's, photo by photo.
  Matrix scores;                // The SVMs' margins, with a row for each of `scored`.
  std::vector<Outcome> strangers;
  // As in v1::Evaluation.
  int images = 0;
  int images_trained_on = 0;
  int images_skipped = 0;
  int objects_skipped = 0;
};

// Classifies each object of the data's test split, and each photo of `options.unknown`. Warns about
// everything that is not scored, and if the model trained on kin of photos that are. Fails if
// nothing can be scored. The result is the same at any thread count.
absl::StatusOr<Outcomes> CollectOutcomes(const LocalModel& model, const EvaluationOptions& options);

}  // namespace symbio
