#include "services/encoder/dense_patches.h"

#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

constexpr int kBatchRows = 192;

template <typename Pixels>
Pixels Flipped(const Pixels& original) {
  Pixels flipped;
  cv::flip(original, flipped, 1);
  return flipped;
}

// For each point of the lattice, a bit for every region that holds it.
using Membership = Eigen::Matrix<uint64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The lattice's points inside `area`, as indices.
cv::Rect LatticeIn(const cv::Rect& area, int step) {
  if (area.empty()) return {};
  const auto up = [&](cv::Point point) {
    return cv::Point((point.x + step - 1) / step, (point.y + step - 1) / step);
  };
  return {up(area.tl()), up(area.br())};
}

}  // namespace

std::array<float, kPositionLength> RegionGroup::PositionIn(int region, cv::Point pixel) const {
  const cv::Rect2f frame = frames[region];
  return {(pixel.x - frame.x) / frame.width - 0.5F, (pixel.y - frame.y) / frame.height - 0.5F};
}

std::vector<RegionGroup> GroupBySide(const Image& pixels, std::span<const Region> regions) {
  std::vector<RegionGroup> groups;
  for (const bool mirrored : {false, true}) {
    RegionGroup group;
    for (int i = 0; i < regions.size(); ++i) {
      if (regions[i].mirrored != mirrored) continue;
      Region& region = group.regions.emplace_back(regions[i]);
      group.indices.push_back(i);
      cv::Rect& frame = group.frames.emplace_back(region.window);
      region.window &=
          region.mask.empty() ? cv::Rect({}, pixels.size()) : cv::boundingRect(region.mask);
      if (!mirrored) continue;
      frame.x = pixels.cols - frame.br().x;
      region.window.x = pixels.cols - region.window.br().x;
      if (!region.mask.empty()) region.mask = Flipped(region.mask);
    }
    if (group.regions.empty()) continue;
    group.pixels = mirrored ? Flipped(pixels) : pixels;
    groups.push_back(std::move(group));
  }
  return groups;
}

void ScanPatches(PatchKind kind, const v1::FisherSettings& settings, const RegionGroup& group,
                 const PatchConsumer& consume) {
  const int step = settings.step_px();
  const cv::Rect lattice = LatticeIn({{}, group.pixels.size()}, step);
  Membership membership = Membership::Zero(lattice.height, lattice.width);
  cv::Rect wanted;
  for (int i = 0; i < group.regions.size(); ++i) {
    const Region& region = group.regions[i];
    const cv::Rect points = LatticeIn(region.window, step);
    wanted |= points;
    for (int y = points.y; y < points.br().y; ++y) {
      for (int x = points.x; x < points.br().x; ++x) {
        const bool held = region.mask.empty() || region.mask(y * step, x * step) != 0;
        membership(y, x) |= uint64_t{held} << i;
      }
    }
  }

  const cv::Mat source = PatchSource(kind, group.pixels);
  Matrix descriptors(kBatchRows, kDescriptorLength);
  std::vector<Patch> patches;
  const auto flush = [&] {
    if (!patches.empty()) consume(descriptors.topRows(patches.size()), patches);
    patches.clear();
  };
  for (const int cell_px : settings.cell_sizes_px()) {
    const cv::Rect points =
        wanted & LatticeIn(CellGrid::ValidCentres(source.size(), cell_px), step);
    if (points.empty()) continue;
    const CellGrid grid(kind, source, cell_px, step, {points.tl() * step, points.size() * step});
    for (int y = 0; y < points.height; ++y) {
      for (int x = 0; x < points.width; ++x) {
        const uint64_t regions = membership(points.y + y, points.x + x);
        if (regions == 0) continue;
        grid.Describe({x, y}, Row(descriptors, patches.size()).data());
        patches.push_back({(points.tl() + cv::Point(x, y)) * step, regions});
        if (patches.size() == kBatchRows) flush();
      }
    }
  }
  flush();
}

}  // namespace symbio
