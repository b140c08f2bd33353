#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "common/stages/types.h"
#include "services/encoder/cell_grid.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

inline constexpr int kPositionLength = 2;

// Regions that are all described from one image: the view, or its mirror image.
struct RegionGroup {
  Image pixels;
  // In the coordinates of `pixels`, with windows that are clipped to them and to the masks.
  std::vector<Region> regions;
  std::vector<int> indices;      // Where each was in the list given.
  std::vector<cv::Rect> frames;  // Their windows before clipping.

  // Where `pixel` lies in a region's frame, from -0.5 to 0.5.
  std::array<float, kPositionLength> PositionIn(int region, cv::Point pixel) const;
};

std::vector<RegionGroup> GroupBySide(const Image& pixels, std::span<const Region> regions);

struct Patch {
  cv::Point centre;
  uint64_t holders;  // A bit for every region that holds it.
};

// Receives a batch of descriptors, a row for each patch.
using PatchConsumer = std::function<void(const ConstMatrixRef&, std::span<const Patch>)>;

// Describes each patch that is centred in one of the group's regions, once, and no other. Centres
// are the pixels whose coordinates are multiples of the step. They come scale by scale, row by row.
void ScanPatches(PatchKind kind, const v1::FisherSettings& settings, const RegionGroup& group,
                 const PatchConsumer& consume);

}  // namespace symbio
