#include "services/segmenter/grab_cut.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

// A first guess needs this share of the box's area on each side to learn colours from.
constexpr double kLeastGuessShare = 0.1;
// Refinement estimates the view's contrast from a sample of its rows.
constexpr int kContrastRowStep = 8;

int BlocksFor(int pixels, int block_px) { return (pixels + block_px - 1) / block_px; }

}  // namespace

GrabCut::GrabCut(const View& view, const v1::SegmenterSettings& settings)
    : view_(view),
      settings_(settings),
      block_px_(settings.coarsening()),
      box_blocks_(BlocksFor(view.box.x, block_px_), BlocksFor(view.box.y, block_px_),
                  BlocksFor(view.box.width, block_px_), BlocksFor(view.box.height, block_px_)),
      origin_(view.box.tl() - box_blocks_.tl() * block_px_),
      palette_(view.pixels, settings.colour_bits()),
      labels_(Mask::zeros(BlocksFor(view.pixels.rows - origin_.y, block_px_),
                          BlocksFor(view.pixels.cols - origin_.x, block_px_))),
      cut_(CutOfBlocks()),
      foreground_counts_(palette_.size()),
      colour_gains_(palette_.size()) {}

GridCut GrabCut::CutOfBlocks() const {
  Image blocks;
  cv::copyMakeBorder(view_.pixels, blocks, -origin_.y,
                     labels_.rows * block_px_ + origin_.y - view_.pixels.rows, -origin_.x,
                     labels_.cols * block_px_ + origin_.x - view_.pixels.cols,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  cv::resize(blocks, blocks, labels_.size(), 0, 0, cv::INTER_AREA);
  // A block's side stands for that many pairs of pixels.
  return GridCut(blocks, RectMask(labels_.size(), box_blocks_), labels_,
                 settings_.smoothness() * block_px_, MeanContrast(blocks));
}

cv::Rect GrabCut::PixelsOf(cv::Point block) const {
  const cv::Point corner = origin_ + block * block_px_;
  return {corner.x, corner.y, std::min(block_px_, view_.box.br().x - corner.x),
          std::min(block_px_, view_.box.br().y - corner.y)};
}

Mask GrabCut::Expand(const Mask& blocks) const {
  Mask pixels;
  cv::resize(blocks, pixels, {}, block_px_, block_px_, cv::INTER_NEAREST);
  Mask mask = Mask::zeros(view_.pixels.size());
  pixels(cv::Rect({}, view_.box.size())).copyTo(mask(view_.box));
  return mask;
}

float GrabCut::PriorScale() const { return 2 * view_.box.area() / settings_.beta(); }

// What the prior favours if that is plausible; else the box, or if the view has too little
// background round the box, the ellipse inside it.
Mask GrabCut::FirstGuess(const cv::Mat1f& prior) const {
  const double least = kLeastGuessShare * box_blocks_.area();
  const auto plausible = [&](const Mask& guess) {
    const int foreground = cv::countNonZero(guess);
    return foreground >= least && guess.total() - foreground >= least;
  };
  Mask guess = Mask::zeros(labels_.size());
  Mask inside = guess(box_blocks_);
  inside.setTo(1, prior > 0);
  if (plausible(guess)) return guess;
  inside = 1;
  if (plausible(guess)) return guess;
  inside = 0;
  const cv::Size2f size = inside.size();
  cv::ellipse(inside, cv::RotatedRect({(size.width - 1) / 2, (size.height - 1) / 2}, size, 0), 1,
              cv::FILLED);
  return guess;
}

void GrabCut::Relabel(const Mask& labels) {
  for (const cv::Point block : cut_.pixels()) {
    const float change = labels(block) - labels_(block);
    if (change == 0) continue;
    const cv::Rect pixels = PixelsOf(block);
    for (int y = pixels.y; y < pixels.br().y; ++y) {
      for (const int colour : std::span(&palette_.indices(y, pixels.x), pixels.width)) {
        foreground_counts_[colour] += change;
      }
    }
  }
  labels_ = labels;
}

void GrabCut::FitColours() {
  std::vector<float> background_counts(palette_.size());
  std::ranges::transform(palette_.counts, foreground_counts_, background_counts.begin(),
                         std::minus());
  for (int label = 0; label < 2; ++label) {
    const std::vector<float>& counts = label == 0 ? background_counts : foreground_counts_;
    if (mixtures_.size() > label) {
      mixtures_[label].Refit(counts);
    } else {
      const bool unseen = std::ranges::max(counts) == 0;
      mixtures_.emplace_back(palette_.colours, unseen ? palette_.counts : counts,
                             settings_.gaussians());
    }
  }
  std::ranges::transform(mixtures_[0].costs(), mixtures_[1].costs(), colour_gains_.begin(),
                         std::minus());
}

absl::StatusOr<Mask> GrabCut::Segment(const SaliencyMap& prior, Turn turn) {
  const cv::Mat1f painted =
      prior.Paint({view_.box.tl(), box_blocks_.size() * block_px_}, block_px_);
  if (mixtures_.empty()) Relabel(FirstGuess(painted));
  FitColours();

  const float prior_scale = PriorScale();
  std::vector<float> gains;
  gains.reserve(cut_.pixels().size());
  for (const cv::Point block : cut_.pixels()) {
    const cv::Rect pixels = PixelsOf(block);
    float gain = prior_scale * pixels.area() * painted(block - box_blocks_.tl());
    for (int y = pixels.y; y < pixels.br().y; ++y) {
      for (const int colour : std::span(&palette_.indices(y, pixels.x), pixels.width)) {
        gain += colour_gains_[colour];
      }
    }
    gains.push_back(gain);
  }
  Mask labels = labels_.clone();
  cut_.Solve(gains, labels);
  Relabel(labels);
  return turn == Turn::kLast && block_px_ > 1 ? Refine(prior) : Expand(labels_(box_blocks_));
}

Mask GrabCut::Refine(const SaliencyMap& prior) const {
  Mask mask = Expand(labels_(box_blocks_));
  Mask boundary;
  cv::morphologyEx(labels_, boundary, cv::MORPH_GRADIENT, cv::Mat());
  GridCut cut(view_.pixels, Expand(boundary(box_blocks_)), mask, settings_.smoothness(),
              MeanContrast(view_.pixels, kContrastRowStep));
  const cv::Mat1f painted = prior.Paint(view_.box);
  const float prior_scale = PriorScale();
  std::vector<float> gains;
  gains.reserve(cut.pixels().size());
  for (const cv::Point pixel : cut.pixels()) {
    gains.push_back(colour_gains_[palette_.indices(pixel)] +
                    prior_scale * painted(pixel - view_.box.tl()));
  }
  cut.Solve(gains, mask);
  return mask;
}

}  // namespace symbio
