#pragma once

#include "symbio/v1/training.pb.h"
#include "tools/local/local_model.h"

namespace symbio {

// Classifies each boxed object of the data's test split. For data without a split, that is the
// photos that the model did not train on if it held some of them out, and otherwise all. Warns
// about everything that is left out, and if the model trained on photos that are scored.
absl::StatusOr<v1::Evaluation> Evaluate(const Path& data, const LocalModel& model, int threads);

}  // namespace symbio
