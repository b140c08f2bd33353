#pragma once

#include <vector>

#include "common/stages/stages.h"
#include "services/segmenter/colour_mixture.h"
#include "services/segmenter/grid_cut.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

// GrabCut (Rother et al., 2004) on one object, with the prior of Chai et al., eq. 13. Everything
// outside the box is background. With `coarsening` 1, each round minimises exactly
//
//   beta / (the box's area) x (sum of -log p(colour | label) + smoothness term) - sum of f x prior
//
// over the labels f. With more, rounds label square blocks of pixels, and the last labels the
// pixels next to their boundary. The view's pixels must outlive this.
class GrabCut : public SegmentSession {
 public:
  GrabCut(const View& view, const v1::SegmenterSettings& settings);

  absl::StatusOr<Mask> Segment(const SaliencyMap& prior, Turn turn) override;

  // The background's, then the foreground's. Empty before the first round.
  const std::vector<ColourMixture>& mixtures() const { return mixtures_; }

 private:
  GridCut CutOfBlocks() const;
  // The pixels of the box in a block.
  cv::Rect PixelsOf(cv::Point block) const;
  // Blocks of the box, given as such, as a mask of the view.
  Mask Expand(const Mask& blocks) const;
  Mask FirstGuess(const cv::Mat1f& prior) const;
  void Relabel(const Mask& labels);
  void FitColours();
  Mask Refine(const SaliencyMap& prior) const;
  // Turns the prior's values into nats in favour of the foreground.
  float PriorScale() const;

  View view_;
  v1::SegmenterSettings settings_;
  int block_px_;
  cv::Rect box_blocks_;  // Within the grid of blocks, which covers the view.
  cv::Point origin_;     // The grid's top left corner, in pixels of the view.
  Palette palette_;
  Mask labels_;  // By block.
  GridCut cut_;
  std::vector<float> foreground_counts_;
  std::vector<ColourMixture> mixtures_;
  std::vector<float> colour_gains_;  // log p(colour | foreground) - log p(colour | background).
};

}  // namespace symbio
