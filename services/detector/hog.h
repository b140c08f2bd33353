// The 31-channel histogram of oriented gradients of Felzenszwalb et al. (2010, section 6).
#pragma once

#include "services/detector/gradients.h"

namespace symbio {

// 18 directions, 9 orientations, 4 gradient energies, and a zero that fills the vector registers.
inline constexpr int kHogChannels = 32;

// A grid of HOG cells, or a filter over such a grid. Copies share their values.
struct HogMap {
  cv::Mat1f values;  // A row for each row of cells, with kHogChannels numbers a cell.

  static HogMap Zeros(cv::Size cells);

  cv::Size cells() const { return {values.cols / kHogChannels, values.rows}; }
  const float* cell(int x, int y) const { return &values(y, x * kHogChannels); }
  float* cell(int x, int y) { return &values(y, x * kHogChannels); }

  HogMap Window(const cv::Rect& cells) const;
  // The map of the left-right mirror image.
  HogMap Mirrored() const;
};

// The image's sides must be multiples of `cell_size_px`.
HogMap ComputeHog(const Gradients& gradients, int cell_size_px);

}  // namespace symbio
