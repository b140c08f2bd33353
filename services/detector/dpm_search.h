#pragma once

#include <array>
#include <vector>

#include "services/detector/correlation.h"
#include "services/detector/search_space.h"

namespace symbio {

// Each component, then its mirror image.
using Poses = std::vector<std::array<Component, 2>>;
Poses MakePoses(const Dpm& dpm);

struct Placement {
  Site site;
  bool mirrored = false;
  std::vector<cv::Point> parts;  // In the level's part cells.
  float score = 0;               // The SVM margin, without the mask's term.
};

// The mean of a mask, as +1 for foreground and -1 for background, in each saliency bin of a
// level. Everything outside the mask is background.
class MaskBins {
 public:
  explicit MaskBins(const Mask& mask);
  cv::Mat1f On(const LevelGrid& grid) const;

 private:
  cv::Mat1i integral_;
};

// The bins under a placed root and under a placed part.
cv::Rect RootBins(const Component& component, const Placement& placement);
cv::Rect PartBins(const Component& component, const Placement& placement, int part);

// Finds the best placements in one search space. It computes the filters' responses once, so that
// a search under another mask costs little. The poses and the space must outlive it.
class DpmSearch {
 public:
  // A pinned part may lie only in the cell of each level that is nearest to its pin.
  DpmSearch(const Poses& poses, const SearchSpace& space, std::span<const Pin> pins = {});

  // The `count` placements of highest score, best first, with one for each site and pose at most.
  std::vector<Placement> Best(int count) const;

  // The placement that maximises alpha x score + (the sum over the templates of the dot product
  // of saliency and mask bins) / (the root's number of bins): Chai et al., eqs. 4 and 7. The
  // space must have a site.
  Placement BestGiven(const Mask& mask, float alpha) const;

  // The saliency maps of `placement` on the image, by the exact adjoint of MaskBins (eq. 12).
  SaliencyMap Saliency(const Placement& placement) const;

  PartLayout Layout(const Placement& placement) const;

  // How many times a filter's cell has met a cell of features: the constructor's work.
  int64_t FilterCells() const;

 private:
  // One component's responses on one level.
  struct Responses {
    int first_site;
    int end_site;
    cv::Rect sites;  // Bounds them, in root cells. `root` covers only this.
    MapPair root;
    std::vector<MapPair> parts;
  };

  std::vector<Placement> Search(const std::vector<Responses>& responses, int count) const;
  float Score(const Responses& responses, const Placement& placement) const;

  const Poses& poses_;
  const SearchSpace& space_;
  std::vector<Responses> responses_;
};

}  // namespace symbio
