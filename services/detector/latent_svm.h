#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/learning/linear_svm.h"
#include "services/detector/dpm_search.h"

namespace symbio {

// The vector whose dot product with its component's weights is the placement's score: the root's
// cells, each part's cells and displacement, and a constant for the bias. A mirrored placement
// is turned back.
std::vector<float> PlacementFeatures(const Poses& poses, const SearchSpace& space,
                                     const Placement& placement);

// The same for a root alone.
std::vector<float> RootFeatures(const HogMap& cells);

// The SVM half of latent SVM training (Felzenszwalb et al., 2010, section 4): keeps a cache of
// hard negatives, and fits each component to its positives and to these.
class LatentSvm {
 public:
  // `scenes` and `settings` must outlive this.
  LatentSvm(std::span<const Scene> scenes, const v1::DetectorSettings& settings, uint64_t seed,
            int threads);

  // Replaces the positives: for each component, its feature vectors.
  void SetPositives(std::vector<std::vector<std::vector<float>>> positives);

  // Adds the scenes' hardest negatives under `dpm` to the cache, refits `dpm`, and drops the
  // negatives that no longer matter. A component without positives stays as it is.
  void MineAndFit(Dpm& dpm);

 private:
  struct Examples {
    std::vector<SvmExample> positives;
    std::vector<SvmExample> negatives;
  };

  void Mine(const Dpm& dpm);
  void Fit(Examples& examples, Component& component) const;

  std::span<const Scene> scenes_;
  const v1::DetectorSettings& settings_;
  uint64_t seed_;
  int threads_;
  std::vector<Examples> examples_;  // By component.
};

}  // namespace symbio
