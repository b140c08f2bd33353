#include "services/encoder/vocabulary_training.h"

#include <algorithm>
#include <array>
#include <optional>

#include "common/base/parallel.h"
#include "common/learning/kmeans.h"
#include "common/model/matrix_message.h"
#include "services/encoder/fisher.h"
#include "services/encoder/llc.h"

namespace symbio {
namespace {

constexpr int kGmmIterations = 20;
constexpr int kKMeansIterations = 20;

enum Channel : uint8_t { kSift, kColour, kLab, kChannels };

const v1::FisherSettings& FisherSettingsOf(int channel, const v1::EncoderSettings& settings) {
  return channel == kSift ? settings.sift() : settings.colour();
}

PatchKind KindOf(int channel) { return channel == kSift ? PatchKind::kSift : PatchKind::kColour; }

// `size` as it applies to a region: whole for the foreground, and a share for each part.
int ShareOf(int size, int region, const VocabularyTrainingSet& data) {
  if (region == 0 || size == 0) return size;
  return std::max(1, cvRound(data.settings.parts_share() * size / (data.regions.size() - 1)));
}

int VocabularySize(int channel, int region, const VocabularyTrainingSet& data) {
  return ShareOf(channel == kLab ? data.settings.lab().words()
                                 : FisherSettingsOf(channel, data.settings).gaussians(),
                 region, data);
}

// Rows of numbers, end to end, for each channel and each region.
using Samples = std::array<std::vector<std::vector<float>>, kChannels>;

// Keeps `count` of the rows of `length` numbers.
void Thin(std::vector<float>& rows, int length, int count, Random& random) {
  std::vector<float> kept;
  for (const ptrdiff_t row : SampleIndices(rows.size() / length, count, random)) {
    kept.insert(kept.end(), rows.begin() + row * length, rows.begin() + (row + 1) * length);
  }
  rows = std::move(kept);
}

// A patch's row is its descriptor, then its position.
int LengthOf(int channel) { return channel == kLab ? 3 : kDescriptorLength + kPositionLength; }

// Everything in each of the group's regions, on a lattice sparser than the encoder's.
std::vector<std::vector<float>> Collect(int channel, const v1::EncoderSettings& settings,
                                        const RegionGroup& group) {
  std::vector<std::vector<float>> rows(group.regions.size());
  if (channel == kLab) {
    for (int i = 0; i < rows.size(); ++i) {
      const Region& region = group.regions[i];
      for (int y = region.window.y; y < region.window.br().y; y += 2) {
        for (int x = region.window.x; x < region.window.br().x; x += 2) {
          if (!region.mask.empty() && region.mask(y, x) == 0) continue;
          rows[i].insert(rows[i].end(), group.pixels(y, x).val, group.pixels(y, x).val + 3);
        }
      }
    }
    return rows;
  }
  v1::FisherSettings sparse = FisherSettingsOf(channel, settings);
  sparse.set_step_px(2 * sparse.step_px());
  const auto consume = [&](const ConstMatrixRef& batch, std::span<const Patch> patches) {
    for (int j = 0; j < patches.size(); ++j) {
      for (int i = 0; i < rows.size(); ++i) {
        if ((patches[j].holders >> i & 1) == 0) continue;
        rows[i].insert(rows[i].end(), Row(batch, j).begin(), Row(batch, j).end());
        std::ranges::copy(group.PositionIn(i, patches[j].centre), std::back_inserter(rows[i]));
      }
    }
  };
  ScanPatches(KindOf(channel), sparse, group, consume);
  return rows;
}

absl::StatusOr<Samples> SampleObject(int object, const VocabularyTrainingSet& data) {
  ASSIGN_OR_RETURN(const RegionSample sample, data.load(object));
  Random random = RandomStream(data.seed, object);
  Samples samples;
  samples.fill(std::vector<std::vector<float>>(data.regions.size()));
  for (const RegionGroup& group : GroupBySide(sample.view.pixels, sample.regions)) {
    for (int channel = 0; channel < kChannels; ++channel) {
      if (VocabularySize(channel, 0, data) == 0) continue;
      std::vector<std::vector<float>> rows = Collect(channel, data.settings, group);
      for (int i = 0; i < rows.size(); ++i) {
        const int region =
            std::ranges::find(data.regions, group.regions[i].name) - data.regions.begin();
        // An object shows only one component's parts, so these take a share among those alone.
        const int rivals = region == 0 ? 1 : sample.regions.size() - 1;
        Thin(rows[i], LengthOf(channel),
             data.settings.vocabulary_samples() / rivals / data.objects + 1, random);
        samples[channel][region] = std::move(rows[i]);
      }
    }
  }
  return samples;
}

// A region that was never seen borrows the foreground's samples. If even that has none, as when
// every object is smaller than a patch, one zero stands in.
Matrix Stack(const std::vector<Samples>& objects, int channel, int region) {
  std::vector<float> rows;
  for (const Samples& samples : objects) {
    rows.insert(rows.end(), samples[channel][region].begin(), samples[channel][region].end());
  }
  const int length = LengthOf(channel);
  if (!rows.empty()) return Matrix::Map(rows.data(), rows.size() / length, length);
  return region > 0 ? Stack(objects, channel, 0) : Matrix::Zero(1, length);
}

// Its results have a mean squared norm of 1, which sets the position's weight beside them.
Pca FitScaledPca(const Matrix& samples, const v1::FisherSettings& settings) {
  const Matrix descriptors = samples.leftCols(kDescriptorLength);
  Pca pca = FitPca(descriptors, PcaDimensions(settings));
  RowVector variances = pca.Project(descriptors).cwiseAbs2().colwise().mean();
  if (!settings.whiten()) variances.setConstant(variances.mean());
  const float floor = 1e-5F * variances.maxCoeff() + 1e-12F;  // A flat dimension is only noise.
  pca.basis.array().rowwise() *= (variances.array().max(floor) * variances.size()).rsqrt();
  return pca;
}

Matrix Reduce(const Matrix& samples, const Pca& pca, const v1::FisherSettings& settings) {
  Matrix reduced(samples.rows(), settings.dimensions());
  reduced.leftCols(pca.basis.cols()) = pca.Project(samples.leftCols(kDescriptorLength));
  if (settings.position()) reduced.rightCols(kPositionLength) = samples.rightCols(kPositionLength);
  return reduced;
}

}  // namespace

absl::StatusOr<v1::EncoderModel> TrainVocabularies(const VocabularyTrainingSet& data) {
  std::vector<Samples> objects(data.objects);
  RETURN_IF_ERROR(ParallelTry(data.objects, data.threads, "Sampling descriptors", [&](int i) {
    ASSIGN_OR_RETURN(objects[i], SampleObject(i, data));
    return absl::OkStatus();
  }));

  std::array<Pca, kLab> pcas;
  ParallelFor(kLab, data.threads, [&](int channel) {
    pcas[channel] =
        FitScaledPca(Stack(objects, channel, 0), FisherSettingsOf(channel, data.settings));
  });

  const int regions = data.regions.size();
  std::vector<std::optional<Gmm>> mixtures(static_cast<size_t>(regions) * kChannels);
  std::vector<Matrix> words(regions);
  RETURN_IF_ERROR(ParallelTry(mixtures.size(), data.threads, "Learning vocabularies", [&](int i) {
    const int region = i / kChannels;
    const int channel = i % kChannels;
    const int size = VocabularySize(channel, region, data);
    if (size == 0) return absl::OkStatus();
    Random random = RandomStream(data.seed, data.objects + i);
    const Matrix samples = Stack(objects, channel, region);
    if (channel == kLab) {
      words[region] = KMeans(ToLab(samples), size, kKMeansIterations, random).centres;
    } else {
      mixtures[i] = FitGmm(Reduce(samples, pcas[channel], FisherSettingsOf(channel, data.settings)),
                           size, kGmmIterations, random);
    }
    return absl::OkStatus();
  }));

  v1::EncoderModel model;
  *model.mutable_settings() = data.settings;
  model.mutable_regions()->Assign(data.regions.begin(), data.regions.end());
  for (const int channel : {kSift, kColour}) {
    std::vector<Gmm> own;
    for (int i = channel; i < mixtures.size(); i += kChannels) {
      if (const std::optional<Gmm>& mixture = mixtures[i]) own.push_back(*mixture);
    }
    if (own.empty()) continue;
    *(channel == kSift ? model.mutable_sift() : model.mutable_colour()) =
        FisherCoder(KindOf(channel), FisherSettingsOf(channel, data.settings), pcas[channel],
                    std::move(own))
            .ToMessage();
  }
  for (const Matrix& vocabulary : words) {
    if (vocabulary.size() > 0) ToMessage(vocabulary, *model.add_lab());
  }
  return model;
}

}  // namespace symbio
