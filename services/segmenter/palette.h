#pragma once

#include <array>
#include <vector>

#include "common/image/mask.h"

namespace symbio {

// Red, green and blue, each as one array.
using Colours = std::array<std::vector<float>, 3>;

// An image as indices into its distinct colours, after keeping `bits` bits of each channel. A
// photo has some 30 times fewer of these than pixels, and the mixtures need look at no more.
struct Palette {
  Palette(const Image& image, int bits);

  int size() const { return counts.size(); }

  cv::Mat1i indices;
  Colours colours;            // The centres of the bins.
  std::vector<float> counts;  // Pixels of each colour.
};

}  // namespace symbio
