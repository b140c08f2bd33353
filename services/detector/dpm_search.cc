#include "services/detector/dpm_search.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

// What roots of `cells` cover when their top left corners range over `sites`.
cv::Rect Covered(const cv::Rect& sites, cv::Size cells) { return sites + cells - cv::Size(1, 1); }

cv::Rect Scaled(const cv::Rect& rect, int factor) {
  return {rect.tl() * factor, rect.size() * factor};
}

void AddWeighted(const MapPair& appearance, float weight, MapPair& agreement) {
  for (int side = 0; side < 2; ++side) {
    cv::scaleAdd(agreement[side], weight, appearance[side], agreement[side]);
  }
}

// Rules out every place of a part of `cells` but the one whose centre is nearest to `centre`.
void PinDown(cv::Point2d centre, cv::Size cells, const LevelGrid& grid, MapPair& responses) {
  constexpr float kRuledOut = -1e4F;
  const cv::Point2d corner = (centre - grid.origin) * (kPartCellsPerRootCell / grid.root_cell_px) -
                             cv::Point2d(cells.width, cells.height) / 2;
  for (cv::Mat1f& map : responses) {
    float& kept = map(std::clamp(cvRound(corner.y), 0, map.rows - 1),
                      std::clamp(cvRound(corner.x), 0, map.cols - 1));
    const float response = kept;
    map = kRuledOut;
    kept = response;
  }
}

}  // namespace

Poses MakePoses(const Dpm& dpm) {
  Poses poses;
  for (const Component& component : dpm) poses.push_back({component, component.Mirrored()});
  return poses;
}

MaskBins::MaskBins(const Mask& mask) { cv::integral(mask, integral_, CV_32S); }

cv::Mat1f MaskBins::On(const LevelGrid& grid) const {
  cv::Mat1f bins(grid.root_cells * kBinsPerRootCell);
  std::vector<int> edges(bins.cols + 1);
  for (int x = 0; x <= bins.cols; ++x) edges[x] = grid.BinLeft(x);
  for (int y = 0; y < bins.rows; ++y) {
    const int height = grid.BinTop(y + 1) - grid.BinTop(y);
    const int* top = integral_[std::clamp(grid.BinTop(y), 0, integral_.rows - 1)];
    const int* bottom = integral_[std::clamp(grid.BinTop(y + 1), 0, integral_.rows - 1)];
    const auto left_of = [&](int edge) {
      const int x = std::clamp(edge, 0, integral_.cols - 1);
      return bottom[x] - top[x];
    };
    for (int x = 0; x < bins.cols; ++x) {
      const int area = height * (edges[x + 1] - edges[x]);
      bins(y, x) = area > 0 ? 2.0F * (left_of(edges[x + 1]) - left_of(edges[x])) / area - 1 : 0;
    }
  }
  return bins;
}

cv::Rect RootBins(const Component& component, const Placement& placement) {
  return {placement.site.at * kBinsPerRootCell, component.root.saliency.size()};
}

cv::Rect PartBins(const Component& component, const Placement& placement, int part) {
  return {placement.parts[part] * kBinsPerPartCell,
          component.parts[part].appearance.saliency.size()};
}

DpmSearch::DpmSearch(const Poses& poses, const SearchSpace& space, std::span<const Pin> pins)
    : poses_(poses), space_(space) {
  const cv::Size step(kHogChannels, 1);
  for (int first = 0, end = 0; first < space.sites.size(); first = end) {
    const Site& site = space.sites[first];
    cv::Rect sites;
    for (; end < space.sites.size() && space.sites[end].level == site.level &&
           space.sites[end].component == site.component;
         ++end) {
      sites |= cv::Rect(space.sites[end].at, cv::Size(1, 1));
    }
    const Level& level = space.levels[site.level];
    const auto& [pose, mirrored] = poses[site.component];
    Responses& responses = responses_.emplace_back(first, end, sites);
    responses.root =
        Correlate(level.root_features.Window(Covered(sites, pose.root.filter.cells())).values,
                  {pose.root.filter.values, mirrored.root.filter.values}, step);
    for (int i = 0; i < pose.parts.size(); ++i) {
      responses.parts.push_back(Correlate(
          level.part_features.values,
          {pose.parts[i].appearance.filter.values, mirrored.parts[i].appearance.filter.values},
          step));
      if (const auto pin = std::ranges::find(pins, i, &Pin::part); pin != pins.end()) {
        PinDown(pin->centre, pose.parts[i].appearance.filter.cells(), level.grid,
                responses.parts.back());
      }
    }
  }
}

std::vector<Placement> DpmSearch::Best(int count) const { return Search(responses_, count); }

Placement DpmSearch::BestGiven(const Mask& mask, float alpha) const {
  const MaskBins mask_bins(mask);
  std::vector<Responses> joint = responses_;
  for (int i = 0; i < joint.size(); ++i) {
    const Site& site = space_.sites[joint[i].first_site];
    const auto& [pose, mirrored] = poses_[site.component];
    const cv::Mat1f bins = mask_bins.On(space_.levels[site.level].grid);
    const float weight = 1 / (alpha * pose.root.saliency.total());
    const cv::Rect under_roots =
        Scaled(Covered(joint[i].sites, pose.root.filter.cells()), kBinsPerRootCell);
    joint[i].root = Correlate(bins(under_roots), {pose.root.saliency, mirrored.root.saliency},
                              {kBinsPerRootCell, kBinsPerRootCell});
    AddWeighted(responses_[i].root, weight, joint[i].root);
    for (int j = 0; j < pose.parts.size(); ++j) {
      joint[i].parts[j] = Correlate(
          bins, {pose.parts[j].appearance.saliency, mirrored.parts[j].appearance.saliency},
          {kBinsPerPartCell, kBinsPerPartCell});
      AddWeighted(responses_[i].parts[j], weight, joint[i].parts[j]);
    }
  }
  return Search(joint, 1).front();
}

std::vector<Placement> DpmSearch::Search(const std::vector<Responses>& responses, int count) const {
  struct Candidate {
    float value;
    int site;
    int group;
    int side;
  };
  std::vector<Candidate> candidates;
  std::vector<std::array<std::vector<DistanceTransform>, 2>> transforms(responses.size());
  for (int group = 0; group < responses.size(); ++group) {
    const Responses& maps = responses[group];
    const cv::Rect roots(maps.sites.tl() * kPartCellsPerRootCell,
                         maps.sites.size() * kPartCellsPerRootCell - cv::Size(1, 1));
    for (int side = 0; side < 2; ++side) {
      const Component& pose = poses_[space_.sites[maps.first_site].component][side];
      std::vector<DistanceTransform>& moved = transforms[group][side];
      for (int i = 0; i < pose.parts.size(); ++i) {
        moved.emplace_back(maps.parts[i][side], pose.parts[i].deformation,
                           roots + pose.parts[i].anchor);
      }
      for (int site = maps.first_site; site < maps.end_site; ++site) {
        const cv::Point at = space_.sites[site].at;
        float value = pose.bias + maps.root[side](at - maps.sites.tl());
        for (int i = 0; i < moved.size(); ++i) {
          value += moved[i].Value(at * kPartCellsPerRootCell + pose.parts[i].anchor);
        }
        candidates.push_back({value, site, group, side});
      }
    }
  }

  std::vector<Candidate> best(std::min<size_t>(count, candidates.size()));
  std::ranges::partial_sort_copy(candidates, best, std::greater(), &Candidate::value,
                                 &Candidate::value);
  std::vector<Placement> placements;
  for (const Candidate& candidate : best) {
    Placement& placement =
        placements.emplace_back(space_.sites[candidate.site], candidate.side == 1);
    const Component& pose = poses_[placement.site.component][candidate.side];
    for (int i = 0; i < pose.parts.size(); ++i) {
      placement.parts.push_back(transforms[candidate.group][candidate.side][i].Place(
          placement.site.at * kPartCellsPerRootCell + pose.parts[i].anchor));
    }
    placement.score = Score(responses_[candidate.group], placement);
  }
  return placements;
}

float DpmSearch::Score(const Responses& responses, const Placement& placement) const {
  const Component& pose = poses_[placement.site.component][placement.mirrored];
  float score =
      pose.bias + responses.root[placement.mirrored](placement.site.at - responses.sites.tl());
  for (int i = 0; i < pose.parts.size(); ++i) {
    const cv::Point anchor = placement.site.at * kPartCellsPerRootCell + pose.parts[i].anchor;
    score += responses.parts[i][placement.mirrored](placement.parts[i]) -
             pose.parts[i].deformation.Cost(placement.parts[i] - anchor);
  }
  return score;
}

SaliencyMap DpmSearch::Saliency(const Placement& placement) const {
  const Component& pose = poses_[placement.site.component][placement.mirrored];
  const LevelGrid& grid = space_.levels[placement.site.level].grid;
  SaliencyMap map{.values = cv::Mat1f::zeros(grid.root_cells * kBinsPerRootCell)};
  map.values(RootBins(pose, placement)) += pose.root.saliency;
  for (int i = 0; i < pose.parts.size(); ++i) {
    map.values(PartBins(pose, placement, i)) += pose.parts[i].appearance.saliency;
  }
  for (int x = 0; x <= map.values.cols; ++x) map.x_edges.push_back(grid.BinLeft(x));
  for (int y = 0; y <= map.values.rows; ++y) map.y_edges.push_back(grid.BinTop(y));
  for (int y = 0; y < map.values.rows; ++y) {
    for (int x = 0; x < map.values.cols; ++x) {
      const int area =
          (map.x_edges[x + 1] - map.x_edges[x]) * (map.y_edges[y + 1] - map.y_edges[y]);
      map.values(y, x) /= static_cast<float>(std::max(area, 1) * pose.root.saliency.total());
    }
  }
  return map;
}

int64_t DpmSearch::FilterCells() const {
  int64_t cells = 0;
  for (const Responses& maps : responses_) {
    const Component& pose = poses_[space_.sites[maps.first_site].component][0];
    cells += 2 * maps.root[0].total() * pose.root.filter.cells().area();
    for (int i = 0; i < pose.parts.size(); ++i) {
      cells += 2 * maps.parts[i][0].total() * pose.parts[i].appearance.filter.cells().area();
    }
  }
  return cells;
}

PartLayout DpmSearch::Layout(const Placement& placement) const {
  const Component& pose = poses_[placement.site.component][placement.mirrored];
  const LevelGrid& grid = space_.levels[placement.site.level].grid;
  PartLayout layout{placement.site.component, placement.mirrored,
                    grid.Pixels(RootBins(pose, placement))};
  for (int i = 0; i < pose.parts.size(); ++i) {
    layout.parts.push_back(grid.Pixels(PartBins(pose, placement, i)));
  }
  return layout;
}

}  // namespace symbio
