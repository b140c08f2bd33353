// Learns how far to trust the SVMs' scores.
#pragma once

#include <span>
#include <vector>

#include "common/math/matrix.h"
#include "common/stages/types.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// Scores from SVMs that did not train on the objects, a row each.
struct UnseenScores {
  Matrix scores;
  std::vector<Evidence> evidence;
  std::vector<int> labels;

  UnseenScores Rows(const std::vector<int>& rows) const;
};

// For each label, what to add to its scores so that labels with few `examples` are not crowded out:
// the multiple of -log(examples) that gives `known` the best mean accuracy.
RowVector BalancingShifts(const UnseenScores& known, std::span<const int> examples);

// Sets the model's calibration, confidence and threshold. `background` has the part model's scores
// where there is no object, and may be empty. The threshold makes at most `unknown_share` of the
// right answers unknown, before any discount for a doubtful box.
void FitDoubt(const UnseenScores& known, std::span<const float> background, float unknown_share,
              v1::ClassifierModel& model);

}  // namespace symbio
