#pragma once

#include <span>
#include <vector>

#include "common/image/mask.h"
#include "services/segmenter/grid_max_flow.h"

namespace symbio {

// The mean of |colour difference|^2 over pairs of the 8 neighbours, or rather over those that start
// in one of every `row_step` rows. Positive.
float MeanContrast(const Image& image, int row_step = 1);

// Labels some of an image's pixels so as to minimise their own costs plus GrabCut's smoothness
// term: two of the 8 neighbours with different labels cost
//
//   smoothness x exp(-|colour difference|^2 / (2 x mean_contrast)) / their distance.
//
// Costs are rounded to 1/1024.
class GridCut {
 public:
  // The foreground of `open` is to be labelled; other pixels keep their value in `labels`.
  GridCut(const Image& image, const Mask& open, const Mask& labels, float smoothness,
          float mean_contrast);

  // The pixels to be labelled, row by row.
  const std::vector<cv::Point>& pixels() const { return flow_.points(); }

  // `gains` says, for each of pixels(), how much less it costs as foreground than as background.
  // Writes their best labels into `labels`. Later calls start from the last one's flow.
  void Solve(std::span<const float> gains, Mask& labels);

 private:
  float max_gain_;  // A larger gain decides its pixel whatever the neighbours are.
  GridMaxFlow flow_;
  std::vector<int> gains_;  // As last given to the flow.
};

}  // namespace symbio
