#pragma once

#include <span>
#include <vector>

#include "common/learning/gmm.h"
#include "common/learning/pca.h"
#include "services/encoder/dense_patches.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// The improved Fisher vector (Perronnin et al., 2010) of the samples behind `statistics`: 2KD
// numbers, the means' terms first, square-rooted and of unit length. Zero if there was no sample.
// Before the last scaling, each Gaussian's terms are divided by their norm to the power
// `gaussian_norm`, which damps textures that repeat (Arandjelovic and Zisserman, 2013).
std::vector<float> FisherVector(const Gmm& gmm, const GmmStatistics& statistics,
                                float gaussian_norm = 0);

// How many of the settings' dimensions come from PCA.
int PcaDimensions(const v1::FisherSettings& settings);

// Describes regions by Fisher vectors of one kind of patch. Regions share the PCA, and each has a
// mixture of its own. Thread-safe.
class FisherCoder {
 public:
  FisherCoder(PatchKind kind, v1::FisherSettings settings, Pca pca, std::vector<Gmm> mixtures);

  static absl::StatusOr<FisherCoder> Create(PatchKind kind, const v1::FisherSettings& settings,
                                            const v1::EncoderModel::FisherVocabulary& vocabulary,
                                            int regions);
  v1::EncoderModel::FisherVocabulary ToMessage() const;

  int Length(int vocabulary) const;

  // A vector for each of the group's regions, given the index of each one's mixture.
  std::vector<std::vector<float>> Encode(const RegionGroup& group,
                                         std::span<const int> vocabularies) const;

 private:
  PatchKind kind_;
  v1::FisherSettings settings_;
  Pca pca_;
  RowVector projected_origin_;
  std::vector<Gmm> mixtures_;
};

}  // namespace symbio
