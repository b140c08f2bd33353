#include "services/detector/search_space.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

constexpr int kSlackCells = 2;          // Root cells of room on each side of a centred root.
constexpr double kRelaxedShare = 0.85;  // Of the best overlap that a box allows.
constexpr double kMaxNegativeOverlap = 0.3;
constexpr int kNegativeLevelsPerOctave = 3;
constexpr int kSmallestNegativesAcross = 4;

// Calls `visit(site, its root's box)` for every site of the grids, in SearchSpace's order.
template <typename Visit>
void ForEachSite(const std::vector<LevelGrid>& grids, const Dpm& dpm, const Visit& visit) {
  const std::vector<cv::Size> roots = RootSizes(dpm);
  for (int level = 0; level < grids.size(); ++level) {
    for (int component = 0; component < roots.size(); ++component) {
      const cv::Size room = grids[level].root_cells - roots[component];
      for (int y = 0; y <= room.height; ++y) {
        for (int x = 0; x <= room.width; ++x) {
          visit(Site{level, component, {x, y}}, grids[level].RootBox({x, y}, roots[component]));
        }
      }
    }
  }
}

template <typename Predicate>
std::vector<Site> SitesWhere(const std::vector<LevelGrid>& grids, const Dpm& dpm,
                             const Predicate& allowed) {
  std::vector<Site> sites;
  ForEachSite(grids, dpm, [&](const Site& site, const Box& root) {
    if (allowed(root)) sites.push_back(site);
  });
  return sites;
}

// `octaves` starts with the image, and gains its halvings as they are needed.
Image Resample(std::vector<Image>& octaves, const LevelGrid& grid, int root_cell_px) {
  const double step = grid.root_cell_px / root_cell_px;
  const int octave = std::max(0, cvRound(std::log2(step)));
  while (octaves.size() <= octave) {
    Image half;
    cv::pyrDown(octaves.back(), half);
    octaves.push_back(half);
  }
  // OpenCV's coordinates count from the centre of the first pixel.
  const cv::Matx23d to_image(step, 0, grid.origin.x + (step - 1) / 2,  //
                             0, step, grid.origin.y + (step - 1) / 2);
  Image resampled;
  cv::warpAffine(octaves[octave], resampled, to_image * std::ldexp(1.0, -octave),
                 grid.root_cells * root_cell_px, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                 cv::BORDER_REPLICATE);
  return resampled;
}

// Computes the levels that hold a site, and renumbers the sites to match.
SearchSpace Compute(const Image& image, const std::vector<LevelGrid>& grids,
                    std::vector<Site> sites, const Dpm& dpm, const v1::DetectorSettings& settings) {
  const int root_cell_px = kPartCellsPerRootCell * settings.cell_size_px();
  SearchSpace space{.sites = std::move(sites)};
  std::vector<Image> octaves = {image};
  int last = -1;
  for (Site& site : space.sites) {
    if (std::exchange(last, site.level) != site.level) {
      const Gradients gradients = ComputeGradients(Resample(octaves, grids[last], root_cell_px));
      space.levels.push_back(
          {grids[last], ComputeHog(gradients, root_cell_px),
           dpm.front().parts.empty() ? HogMap() : ComputeHog(gradients, settings.cell_size_px())});
    }
    site.level = space.levels.size() - 1;
  }
  return space;
}

}  // namespace

Box LevelGrid::RootBox(cv::Point at, cv::Size cells) const {
  return {origin + cv::Point2d(at) * root_cell_px, cv::Size2d(cells) * root_cell_px};
}

int LevelGrid::BinLeft(int column) const {
  return cvRound(origin.x + column * root_cell_px / kBinsPerRootCell);
}

int LevelGrid::BinTop(int row) const {
  return cvRound(origin.y + row * root_cell_px / kBinsPerRootCell);
}

cv::Rect LevelGrid::Pixels(const cv::Rect& bins) const {
  return {cv::Point(BinLeft(bins.x), BinTop(bins.y)),
          cv::Point(BinLeft(bins.br().x), BinTop(bins.br().y))};
}

SearchSpace SpaceAroundBox(const View& view, const Dpm& dpm, const v1::DetectorSettings& settings,
                           OverlapRule rule) {
  const Box box = view.box;
  cv::Size cells;
  double root_area = 0;
  for (const cv::Size root : RootSizes(dpm)) {
    cells = {std::max(cells.width, root.width), std::max(cells.height, root.height)};
    root_area += static_cast<double>(root.area()) / dpm.size();
  }
  cells += cv::Size(2 * kSlackCells, 2 * kSlackCells);

  // The middle level gives a root the box's area, unless the box is a sliver.
  const double area = std::max(box.area(), std::pow(std::max(box.width, box.height), 2) / 8);
  const int reach = cvCeil(settings.levels_per_octave() * -std::log2(settings.min_overlap()) / 2);
  std::vector<LevelGrid> grids;
  for (int i = -reach; i <= reach; ++i) {
    const double cell_px = std::sqrt(area / root_area) *
                           std::exp2(static_cast<double>(i) / settings.levels_per_octave());
    const cv::Point2d extent(cells.width * cell_px, cells.height * cell_px);
    grids.push_back({(box.tl() + box.br() - extent) / 2, cell_px, cells});
  }

  double least = settings.min_overlap();
  if (rule == OverlapRule::kRelaxed) {
    double best = 0;
    ForEachSite(grids, dpm,
                [&](const Site&, const Box& root) { best = std::max(best, Overlap(root, box)); });
    least = std::min(least, kRelaxedShare * best);
  }
  return Compute(
      view.pixels, grids,
      SitesWhere(grids, dpm, [&](const Box& root) { return Overlap(root, box) >= least; }), dpm,
      settings);
}

SearchSpace NegativeSpace(const Scene& scene, const Dpm& dpm,
                          const v1::DetectorSettings& settings) {
  const cv::Size size = scene.pixels.size();
  const int longest = std::max(size.width, size.height);
  const double first_cell_px =
      longest / std::sqrt(settings.root_cells()) / kSmallestNegativesAcross;
  std::vector<LevelGrid> grids;
  for (int i = 0; i < 2 * kNegativeLevelsPerOctave; ++i) {
    const double cell_px =
        first_cell_px * std::exp2(static_cast<double>(i) / kNegativeLevelsPerOctave);
    grids.push_back({{}, cell_px, {cvCeil(size.width / cell_px), cvCeil(size.height / cell_px)}});
  }
  std::vector<Site> sites = SitesWhere(grids, dpm, [&](const Box& root) {
    return std::ranges::all_of(scene.objects, [&](const Box& object) {
      return (root & object).area() <= kMaxNegativeOverlap * std::min(root.area(), object.area());
    });
  });
  if (sites.empty()) {
    sites = SitesWhere(grids, dpm, [&](const Box& root) {
      return std::ranges::all_of(scene.objects, [&](const Box& object) {
        return Overlap(root, object) <= kMaxNegativeOverlap;
      });
    });
  }
  return Compute(scene.pixels, grids, std::move(sites), dpm, settings);
}

}  // namespace symbio
