#include "services/encoder/fisher.h"

#include <bit>
#include <cmath>

#include "common/math/kernels.h"
#include "common/model/matrix_message.h"

namespace symbio {

std::vector<float> FisherVector(const Gmm& gmm, const GmmStatistics& statistics,
                                float gaussian_norm) {
  const int dimensions = gmm.dimensions();
  std::vector<float> vector(2 * gmm.means().size());
  auto terms = Matrix::Map(vector.data(), 2 * Eigen::Index{gmm.size()}, dimensions).array();
  // The usual factor of one over the number of samples would cancel in the normalisation.
  for (int k = 0; k < gmm.size(); ++k) {
    const float count = statistics.counts[k];
    if (count == 0) continue;
    const auto mean = gmm.means().row(k).array();
    const auto variance = gmm.variances().row(k).array();
    const auto first = statistics.moments.row(k).head(dimensions).array();
    const auto second = statistics.moments.row(k).tail(dimensions).array();
    terms.row(k) = (first - count * mean) * (gmm.weights()[k] * variance).rsqrt();
    terms.row(gmm.size() + k) = ((second - mean * (2 * first - count * mean)) / variance - count) *
                                (1 / std::sqrt(2 * gmm.weights()[k]));
  }
  SignedSqrt(vector);
  for (int k = 0; k < gmm.size() && gaussian_norm > 0; ++k) {
    const float squares = terms.row(k).square().sum() + terms.row(gmm.size() + k).square().sum();
    const float scale = std::pow(squares + 1e-9F, -gaussian_norm / 2);
    terms.row(k) *= scale;
    terms.row(gmm.size() + k) *= scale;
  }
  Normalize(vector);
  return vector;
}

int PcaDimensions(const v1::FisherSettings& settings) {
  return settings.dimensions() - (settings.position() ? kPositionLength : 0);
}

FisherCoder::FisherCoder(PatchKind kind, v1::FisherSettings settings, Pca pca,
                         std::vector<Gmm> mixtures)
    : kind_(kind),
      settings_(std::move(settings)),
      pca_(std::move(pca)),
      projected_origin_(pca_.Project(Matrix::Zero(1, kDescriptorLength))),
      mixtures_(std::move(mixtures)) {}

absl::StatusOr<FisherCoder> FisherCoder::Create(
    PatchKind kind, const v1::FisherSettings& settings,
    const v1::EncoderModel::FisherVocabulary& vocabulary, int regions) {
  const int dimensions = settings.dimensions();
  if (PcaDimensions(settings) < 1) return InvalidArgument("the position leaves PCA no dimension");
  Pca pca;
  ASSIGN_OR_RETURN(pca.mean, FromMessage(vocabulary.pca_mean(), 1, kDescriptorLength));
  ASSIGN_OR_RETURN(pca.basis,
                   FromMessage(vocabulary.pca_basis(), kDescriptorLength, PcaDimensions(settings)));
  if (vocabulary.mixtures_size() != regions)
    return InvalidArgument("each region needs one mixture");
  std::vector<Gmm> mixtures;
  for (const v1::EncoderModel::Mixture& mixture : vocabulary.mixtures()) {
    ASSIGN_OR_RETURN(const Matrix weights, FromMessage(mixture.weights(), 1, kAnySize));
    ASSIGN_OR_RETURN(Matrix means, FromMessage(mixture.means(), weights.cols(), dimensions));
    ASSIGN_OR_RETURN(Matrix variances,
                     FromMessage(mixture.variances(), weights.cols(), dimensions));
    if (weights.minCoeff() <= 0 || variances.minCoeff() <= 0) {
      return InvalidArgument("a mixture's weights and variances must be positive");
    }
    mixtures.emplace_back(weights, std::move(means), std::move(variances));
  }
  return FisherCoder(kind, settings, std::move(pca), std::move(mixtures));
}

v1::EncoderModel::FisherVocabulary FisherCoder::ToMessage() const {
  v1::EncoderModel::FisherVocabulary message;
  symbio::ToMessage(pca_.mean, *message.mutable_pca_mean());
  symbio::ToMessage(pca_.basis, *message.mutable_pca_basis());
  for (const Gmm& gmm : mixtures_) {
    v1::EncoderModel::Mixture& mixture = *message.add_mixtures();
    symbio::ToMessage(gmm.weights(), *mixture.mutable_weights());
    symbio::ToMessage(gmm.means(), *mixture.mutable_means());
    symbio::ToMessage(gmm.variances(), *mixture.mutable_variances());
  }
  return message;
}

int FisherCoder::Length(int vocabulary) const { return 2 * mixtures_[vocabulary].means().size(); }

std::vector<std::vector<float>> FisherCoder::Encode(const RegionGroup& group,
                                                    std::span<const int> vocabularies) const {
  std::vector<GmmAccumulator> accumulators;
  for (const int i : vocabularies)
    accumulators.emplace_back(mixtures_[i], settings_.min_posterior());
  Matrix projected;
  const int own = pca_.basis.cols();
  const auto consume = [&](const ConstMatrixRef& descriptors, std::span<const Patch> patches) {
    projected.resize(descriptors.rows(), mixtures_.front().dimensions());
    Multiply(descriptors, pca_.basis, projected.leftCols(own));
    for (int i = 0; i < patches.size(); ++i) {
      const std::span<float> row = Row(projected, i);
      AddScaled(1, Values(projected_origin_), row.first(own));
      for (uint64_t left = patches[i].holders; left != 0; left &= left - 1) {
        const int region = std::countr_zero(left);
        if (own < row.size()) {
          std::ranges::copy(group.PositionIn(region, patches[i].centre), &row[own]);
        }
        accumulators[region].Add(row);
      }
    }
  };
  ScanPatches(kind_, settings_, group, consume);
  std::vector<std::vector<float>> vectors;
  vectors.reserve(accumulators.size());
  for (int i = 0; i < accumulators.size(); ++i) {
    vectors.push_back(FisherVector(mixtures_[vocabularies[i]], accumulators[i].Finish(),
                                   settings_.gaussian_norm()));
  }
  return vectors;
}

}  // namespace symbio
