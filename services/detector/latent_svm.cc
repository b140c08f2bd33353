#include "services/detector/latent_svm.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <unordered_set>

#include "common/base/parallel.h"

namespace symbio {
namespace {

// A large constant feature leaves the bias nearly unregularised.
constexpr float kBiasFeature = 10;
constexpr int kNewNegativesPerPass = 3000;
constexpr int kMaxNewNegativesPerScene = 50;

void Append(const HogMap& cells, std::vector<float>& features) {
  for (int y = 0; y < cells.values.rows; ++y) {
    features.insert(features.end(), cells.values[y], cells.values[y] + cells.values.cols);
  }
}

// Takes a filter's weights from the front of `weights`.
HogMap TakeFilter(cv::Size cells, std::span<const float>& weights) {
  HogMap filter = HogMap::Zeros(cells);
  std::ranges::copy(weights.first(filter.values.total()), filter.values[0]);
  weights = weights.subspan(filter.values.total());
  return filter;
}

void SetWeights(std::span<const float> weights, Component& component) {
  component.root.filter = TakeFilter(component.root.filter.cells(), weights);
  for (Part& part : component.parts) {
    part.appearance.filter = TakeFilter(part.appearance.filter.cells(), weights);
    part.deformation = {weights[0], weights[1], weights[2], weights[3]};
    weights = weights.subspan(4);
  }
  component.bias = weights[0] * kBiasFeature;
}

// Where the weights of dx^2 and dy^2 lie.
std::vector<int> SquaredMoveIndices(const Component& component) {
  std::vector<int> indices;
  int index = component.root.filter.values.total();
  for (const Part& part : component.parts) {
    index += part.appearance.filter.values.total();
    indices.insert(indices.end(), {index, index + 2});
    index += 4;
  }
  return indices;
}

std::string_view Bytes(const std::vector<float>& features) {
  return {reinterpret_cast<const char*>(features.data()), features.size() * sizeof(float)};
}

}  // namespace

std::vector<float> RootFeatures(const HogMap& cells) {
  std::vector<float> features;
  Append(cells, features);
  features.push_back(kBiasFeature);
  return features;
}

std::vector<float> PlacementFeatures(const Poses& poses, const SearchSpace& space,
                                     const Placement& placement) {
  const Component& pose = poses[placement.site.component][placement.mirrored];
  const Level& level = space.levels[placement.site.level];
  std::vector<float> features;
  const auto append = [&](const HogMap& map, cv::Point at, const Template& placed) {
    const HogMap window = map.Window({at, placed.filter.cells()});
    Append(placement.mirrored ? window.Mirrored() : window, features);
  };
  append(level.root_features, placement.site.at, pose.root);
  for (int i = 0; i < pose.parts.size(); ++i) {
    append(level.part_features, placement.parts[i], pose.parts[i].appearance);
    cv::Point2f move =
        placement.parts[i] - placement.site.at * kPartCellsPerRootCell - pose.parts[i].anchor;
    if (placement.mirrored) move.x = -move.x;
    features.insert(features.end(), {-move.x * move.x, -move.x, -move.y * move.y, -move.y});
  }
  features.push_back(kBiasFeature);
  features.shrink_to_fit();
  return features;
}

LatentSvm::LatentSvm(std::span<const Scene> scenes, const v1::DetectorSettings& settings,
                     uint64_t seed, int threads)
    : scenes_(scenes),
      settings_(settings),
      seed_(seed),
      threads_(threads),
      examples_(settings.components()) {}

void LatentSvm::SetPositives(std::vector<std::vector<std::vector<float>>> positives) {
  for (int i = 0; i < examples_.size(); ++i) {
    examples_[i].positives.clear();
    for (std::vector<float>& features : positives[i]) {
      examples_[i].positives.push_back({std::move(features), 1});
    }
  }
}

void LatentSvm::MineAndFit(Dpm& dpm) {
  Mine(dpm);
  ParallelFor(dpm.size(), threads_, [&](int i) { Fit(examples_[i], dpm[i]); });
}

void LatentSvm::Mine(const Dpm& dpm) {
  const Poses poses = MakePoses(dpm);
  const int per_scene =
      std::clamp<int>(kNewNegativesPerPass / scenes_.size(), 1, kMaxNewNegativesPerScene);
  std::vector<std::vector<std::pair<int, std::vector<float>>>> found(scenes_.size());
  ParallelFor(scenes_.size(), threads_, [&](int i) {
    const SearchSpace space = NegativeSpace(scenes_[i], dpm, settings_);
    for (const Placement& placement : DpmSearch(poses, space).Best(per_scene)) {
      if (placement.score <= -1) break;
      found[i].emplace_back(placement.site.component, PlacementFeatures(poses, space, placement));
    }
  });
  // A negative that is found again must not count twice. Moving a vector keeps its bytes in place.
  std::unordered_set<std::string_view> known;
  for (const Examples& examples : examples_) {
    for (const SvmExample& negative : examples.negatives) known.insert(Bytes(negative.features));
  }
  for (auto& negatives : found) {
    for (auto& [component, features] : negatives) {
      if (!known.insert(Bytes(features)).second) continue;
      examples_[component].negatives.push_back({std::move(features), -1});
    }
  }
}

void LatentSvm::Fit(Examples& examples, Component& component) const {
  if (examples.positives.empty()) return;
  std::vector<SvmExample> all = std::exchange(examples.positives, {});
  std::ranges::move(examples.negatives, std::back_inserter(all));
  examples.negatives.clear();
  Random random = RandomStream(seed_, 0);
  SetWeights(TrainLinearSvm(all,
                            {.cost = settings_.cost(),
                             .bounded = SquaredMoveIndices(component),
                             .lower_bound = settings_.min_deformation()},
                            random),
             component);
  for (SvmExample& example : all) {
    if (example.sign > 0) {
      examples.positives.push_back(std::move(example));
    } else if (example.dual > 0) {
      examples.negatives.push_back(std::move(example));
    }
  }
}

}  // namespace symbio
