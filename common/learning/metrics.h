// Measures of a classifier. `scores` has a row for each sample and a column for each class. Means
// are over the classes that occur in `labels`, which must not be empty.
#pragma once

#include <span>
#include <vector>

#include "common/math/matrix.h"

namespace symbio {

// The class of the sample's best score; the first of several.
int BestClass(const Matrix& scores, int sample);

// The mean over classes of the share of their samples whose best score is their own class's.
double MeanAccuracy(const Matrix& scores, std::span<const int> labels);

// The mean over classes of the area under the precision-recall curve, without interpolation.
// Samples with equal scores are retrieved together.
double MeanAveragePrecision(const Matrix& scores, std::span<const int> labels);

// The area under the ROC curve: the chance that a positive scores above a negative, with ties
// counting half. Neither list may be empty.
double AreaUnderRoc(std::span<const float> positives, std::vector<float> negatives);

struct Forecast {
  float probability = 0;  // In [0, 1].
  bool right = false;
};

struct ReliabilityBin {
  int count = 0;
  double probability = 0;  // The mean of its forecasts',
  double accuracy = 0;     // and the share of them that are right.
};

// Those of `bins` equal ranges of probability that hold a forecast, rising. A range includes its
// upper end, and the first also 0.
std::vector<ReliabilityBin> ReliabilityBins(std::span<const Forecast> forecasts, int bins);

// The mean over forecasts of the gap between their bin's probability and accuracy (Guo et al.,
// 2017). `bins` must not be empty.
double ExpectedCalibrationError(std::span<const ReliabilityBin> bins);

}  // namespace symbio
