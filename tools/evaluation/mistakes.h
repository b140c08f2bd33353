#pragma once

#include <string>
#include <vector>

#include "tools/evaluation/outcomes.h"

namespace symbio {

struct Mistake {
  Outcome outcome;
  std::string jpeg;  // A thumbnail of the object, with the answer's box, mask and parts.
};

// At most `limit` of the wrong answers, the most confident first. They are classified again, so
// `model` and `options` must be those that gave `outcomes`.
absl::StatusOr<std::vector<Mistake>> WorstMistakes(const LocalModel& model,
                                                   const EvaluationOptions& options,
                                                   const Outcomes& outcomes, int limit);

}  // namespace symbio
