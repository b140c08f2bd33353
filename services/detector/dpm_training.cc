#include "services/detector/dpm_training.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/math/matrix.h"
#include "services/detector/latent_svm.h"
#include "services/detector/part_discovery.h"

namespace symbio {
namespace {

constexpr int kMiningPassesPerRound = 2;
constexpr int kPowerIterations = 30;
constexpr double kMaxRootAspect = 4;

using FeatureLists = std::vector<std::vector<std::vector<float>>>;

double Aspect(const View* object) { return cv::Size2d(object->box.size()).aspectRatio(); }

// Equal shares of the objects, from the tallest boxes to the widest. None is empty.
std::vector<std::vector<const View*>> GroupByAspect(std::span<const View> objects, int count) {
  std::vector<const View*> sorted;
  for (const View& object : objects) sorted.push_back(&object);
  std::ranges::stable_sort(sorted, {}, Aspect);
  std::vector<std::vector<const View*>> groups;
  for (int i = 0; i < count; ++i) {
    const int first = i * sorted.size() / count;
    const int end = std::max<int>(first + 1, (i + 1) * sorted.size() / count);
    groups.emplace_back(sorted.begin() + first, sorted.begin() + end);
  }
  return groups;
}

cv::Size RootCells(double aspect, const v1::DetectorSettings& settings) {
  aspect = std::clamp(aspect, 1 / kMaxRootAspect, kMaxRootAspect);
  const int least = (settings.part_side_cells() + 1) / kPartCellsPerRootCell;
  return {std::max(least, cvRound(std::sqrt(settings.root_cells() * aspect))),
          std::max(least, cvRound(std::sqrt(settings.root_cells() / aspect)))};
}

HogMap StretchedHog(const View& object, cv::Size cells, const v1::DetectorSettings& settings) {
  const int cell_px = kPartCellsPerRootCell * settings.cell_size_px();
  Image stretched;
  cv::resize(object.pixels(object.box), stretched, cells * cell_px, 0, 0, cv::INTER_AREA);
  return ComputeHog(ComputeGradients(stretched), cell_px);
}

// Mirrors some of `maps` so that all face one way. What mirroring changes in a map varies most
// along the direction that tells left from right, so the sign along that direction decides.
void FaceOneWay(std::vector<HogMap>& maps) {
  Matrix asymmetry(maps.size(), maps.front().values.total());
  for (int i = 0; i < maps.size(); ++i) {
    const cv::Mat1f difference = maps[i].values - maps[i].Mirrored().values;
    std::copy_n(difference[0], difference.total(), Row(asymmetry, i).data());
  }
  Matrix facing = Matrix::Ones(maps.size(), 1);
  for (int i = 0; i < kPowerIterations; ++i) {
    facing = Product(asymmetry, Product(asymmetry, facing, {.transpose_a = true})).normalized();
  }
  for (int i = 0; i < maps.size(); ++i) {
    if (facing(i, 0) < 0) maps[i] = maps[i].Mirrored();
  }
}

// A faint filter that only has to rank the first negatives: all of them score above -1.
HogMap FirstFilter(const std::vector<HogMap>& maps) {
  HogMap filter = HogMap::Zeros(maps.front().cells());
  for (const HogMap& map : maps) filter.values += map.values;
  cv::normalize(filter.values - cv::mean(filter.values), filter.values, 0.01);
  return filter;
}

std::span<const Pin> PinsOf(const DpmTrainingSet& data, int object) {
  return data.pins.empty() ? std::span<const Pin>() : data.pins[object];
}

// For each component, where its pinned parts' pins lie on its root on average, in part cells.
std::vector<std::map<int, cv::Point2d>> MeanPins(const DpmTrainingSet& data, const Dpm& roots) {
  const Poses poses = MakePoses(roots);
  std::vector<PartLayout> layouts(data.pins.size());
  ParallelFor(layouts.size(), data.threads, [&](int i) {
    if (data.pins[i].empty()) return;
    const SearchSpace space =
        SpaceAroundBox(data.objects[i], roots, data.settings, OverlapRule::kRelaxed);
    const DpmSearch search(poses, space);
    layouts[i] = search.Layout(search.Best(1).front());
  });
  std::vector<std::map<int, cv::Point2d>> means(roots.size());
  std::map<std::pair<int, int>, int> counts;
  for (int i = 0; i < layouts.size(); ++i) {
    const auto& [component, mirrored, root, parts] = layouts[i];
    const cv::Size2d cells = roots[component].root.filter.cells() * kPartCellsPerRootCell;
    for (const auto& [part, centre] : data.pins[i]) {
      cv::Point2d at = MapOnto(root, Box({}, cells))(Box(centre, centre)).tl();
      if (mirrored) at.x = cells.width - at.x;
      cv::Point2d& mean = means[component][part];
      mean += (at - mean) / ++counts[{component, part}];
    }
  }
  return means;
}

// Each object's best placement that overlaps its box enough, by component.
FeatureLists LatentPositives(const DpmTrainingSet& data, const Dpm& dpm, OverlapRule rule) {
  const Poses poses = MakePoses(dpm);
  std::vector<std::optional<std::pair<int, std::vector<float>>>> found(data.objects.size());
  ParallelFor(found.size(), data.threads, [&](int i) {
    const SearchSpace space = SpaceAroundBox(data.objects[i], dpm, data.settings, rule);
    for (const Placement& best : DpmSearch(poses, space, PinsOf(data, i)).Best(1)) {
      found[i].emplace(best.site.component, PlacementFeatures(poses, space, best));
    }
  });
  FeatureLists positives(dpm.size());
  for (auto& positive : found) {
    if (positive) positives[positive->first].push_back(std::move(positive->second));
  }
  return positives;
}

void FitPositives(FeatureLists positives, LatentSvm& svm, Dpm& dpm, Progress& progress) {
  svm.SetPositives(std::move(positives));
  for (int pass = 0; pass < kMiningPassesPerRound; ++pass) svm.MineAndFit(dpm);
  progress.Advance();
}

void RunLatentRounds(const DpmTrainingSet& data, LatentSvm& svm, Dpm& dpm, Progress& progress) {
  for (int round = 0; round < data.settings.latent_rounds(); ++round) {
    FeatureLists positives = LatentPositives(data, dpm, OverlapRule::kStrict);
    if (std::ranges::all_of(positives, [](const auto& list) { return list.empty(); })) {
      positives = LatentPositives(data, dpm, OverlapRule::kRelaxed);  // No box has a root's shape.
    }
    FitPositives(std::move(positives), svm, dpm, progress);
  }
}

// Sets each template's saliency to the mean of the masks under it.
void AverageSaliency(const DpmTrainingSet& data, Dpm& dpm) {
  struct Cutouts {
    int component = 0;
    std::vector<cv::Mat1f> bins;  // Under the root, then under each part.
  };
  const Poses poses = MakePoses(dpm);
  std::vector<Cutouts> cutouts(data.objects.size());
  ParallelFor(cutouts.size(), data.threads, [&](int i) {
    const SearchSpace space =
        SpaceAroundBox(data.objects[i], dpm, data.settings, OverlapRule::kRelaxed);
    const Placement best = DpmSearch(poses, space, PinsOf(data, i)).Best(1).front();
    const Component& component = dpm[best.site.component];
    const cv::Mat1f bins = MaskBins(data.masks[i]).On(space.levels[best.site.level].grid);
    const auto cut = [&](const cv::Rect& window) {
      cutouts[i].bins.push_back(best.mirrored ? MirroredBins(bins(window)) : bins(window));
    };
    cutouts[i].component = best.site.component;
    cut(RootBins(component, best));
    for (int part = 0; part < component.parts.size(); ++part) cut(PartBins(component, best, part));
  });
  for (int c = 0; c < dpm.size(); ++c) {
    const double count = std::ranges::count(cutouts, c, &Cutouts::component);
    for (int t = 0; t <= dpm[c].parts.size(); ++t) {
      cv::Mat1f& saliency = t == 0 ? dpm[c].root.saliency : dpm[c].parts[t - 1].appearance.saliency;
      cv::Mat1f mean = cv::Mat1f::zeros(saliency.size());
      for (const Cutouts& object : cutouts) {
        if (object.component == c) cv::scaleAdd(object.bins[t], 1 / count, mean, mean);
      }
      saliency = mean;
    }
  }
}

}  // namespace

Dpm TrainRoots(const DpmTrainingSet& data) {
  Progress progress("Training the roots", data.settings.latent_rounds() + 2);
  Dpm dpm;
  FeatureLists positives;
  for (const auto& group : GroupByAspect(data.objects, data.settings.components())) {
    const cv::Size cells = RootCells(Aspect(group[group.size() / 2]), data.settings);
    std::vector<HogMap> maps(group.size());
    ParallelFor(maps.size(), data.threads,
                [&](int i) { maps[i] = StretchedHog(*group[i], cells, data.settings); });
    FaceOneWay(maps);
    dpm.emplace_back(Template::Zeros(cells, kBinsPerRootCell)).root.filter = FirstFilter(maps);
    std::ranges::transform(maps, std::back_inserter(positives.emplace_back()), RootFeatures);
  }
  LatentSvm svm(data.scenes, data.settings, data.seed, data.threads);
  FitPositives(std::move(positives), svm, dpm, progress);
  RunLatentRounds(data, svm, dpm, progress);
  AverageSaliency(data, dpm);
  return dpm;
}

Dpm TrainParts(const DpmTrainingSet& data, Dpm dpm) {
  Progress progress("Training the parts", data.settings.latent_rounds() + 1);
  const std::vector<std::map<int, cv::Point2d>> centres = MeanPins(data, dpm);
  for (int i = 0; i < dpm.size(); ++i) {
    if (!data.salient_parts) dpm[i].root.saliency = cv::Mat1f(dpm[i].root.saliency.size(), 1.0F);
    DiscoverParts(data.settings.parts(), data.settings.part_side_cells(), dpm[i], centres[i]);
  }
  LatentSvm svm(data.scenes, data.settings, data.seed, data.threads);
  RunLatentRounds(data, svm, dpm, progress);
  AverageSaliency(data, dpm);
  return dpm;
}

}  // namespace symbio
