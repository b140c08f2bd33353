// The off-the-shelf chain: OpenCV's grabCut, VLFeat's dense SIFT and Fisher vector, Lab LLC and
// linear SVMs, on the foreground alone. Its PCA and LLC use Symbio's fast matrix products.
#pragma once

#include <span>

#include "common/learning/gmm.h"
#include "common/learning/pca.h"
#include "tests/bench/measure.h"

namespace symbio {

// cv::grabCut from the box, for 5 iterations.
Mask OpenCvGrabCut(const View& view);

struct ChainTimes {
  double decode_ms = 0;
  double grab_cut_ms = 0;
  double fisher_ms = 0;  // With SIFT and PCA.
  double llc_ms = 0;
  double svm_ms = 0;
};

struct ChainResult {
  View view;
  Region foreground;
  std::vector<float> fisher;
};

struct Chain {
  // Learns the vocabularies, on which the cost of encoding depends. The SVMs' weights are random.
  static absl::StatusOr<Chain> Learn(std::span<const Sample> samples, int classes);

  absl::StatusOr<ChainResult> Classify(const Sample& sample, ChainTimes& times) const;

  v1::FisherSettings settings;
  Pca pca;
  Gmm gmm;
  Matrix words;
  Matrix weights;
};

}  // namespace symbio
