// The two measures of Chai et al. `scores` has a row for each sample and a column for each class.
// Means are over the classes that occur in `labels`, which must not be empty.
#pragma once

#include <span>

#include "common/math/matrix.h"

namespace symbio {

// The mean over classes of the share of their samples whose best score is their own class's.
double MeanAccuracy(const Matrix& scores, std::span<const int> labels);

// The mean over classes of the area under the precision-recall curve, without interpolation.
// Samples with equal scores are retrieved together.
double MeanAveragePrecision(const Matrix& scores, std::span<const int> labels);

}  // namespace symbio
