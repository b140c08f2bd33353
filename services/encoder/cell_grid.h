#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "common/image/mask.h"
#include "common/math/matrix.h"
#include "services/encoder/patch_kernels.h"

namespace symbio {

enum class PatchKind : uint8_t {
  kSift,    // Each cell is a histogram of 8 gradient directions.
  kColour,  // Each cell is the mean and the deviation of L, a, b and chroma.
};

// What patches of `kind` are computed from: grey levels, or Lab.
cv::Mat PatchSource(PatchKind kind, const Image& image);

// The cells of one size that a lattice of patches needs. A patch is 4 x 4 cells, and a cell pools
// the pixels round its centre under a triangular window, so neighbouring patches share their cells.
class CellGrid {
 public:
  // The centres of the patches whose cells all have their centres in an image of size `image`.
  static cv::Rect ValidCentres(cv::Size image, int cell_px);

  // Prepares the patches centred at centres.tl() + multiples of `step_px`, within `centres`, which
  // must be valid and not empty.
  CellGrid(PatchKind kind, const cv::Mat& source, int cell_px, int step_px,
           const cv::Rect& centres);

  // Writes kDescriptorLength numbers for the patch that is `index` steps from the first.
  void Describe(cv::Point index, float* descriptor) const;

 private:
  PatchKind kind_;
  int pitch_px_;  // Between neighbouring cells of the grid.
  int cell_pitches_;
  int step_pitches_;
  std::array<float, kPatchCells> weights_;
  Matrix cells_;
};

}  // namespace symbio
