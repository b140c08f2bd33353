#include "tools/training/trainer.h"

#include "common/model/model_store.h"
#include "symbio/source_digest.h"
#include "tools/training/stage_cache.h"
#include "tools/training/training_stages.h"

namespace symbio {
namespace {

constexpr std::string_view kWorkFolder = ".training";
constexpr int64_t kMaxWeights = 1'000'000'000;  // A byte each, in a file that must stay readable.

std::string Bytes(const google::protobuf::Message& message) { return message.SerializeAsString(); }

std::string LabelNumbers(const TrainingSet& data) {
  std::string text;
  for (const TrainingSet::Object& object : data.objects())
    absl::StrAppend(&text, object.label, " ");
  return text;
}

// What each stage depends on. A key covers the keys of the stages before it.
struct Keys {
  Keys(const TrainingSet& data, const v1::Settings& settings, uint64_t seed)
      : masks("masks", {kSharedSourceDigest, kSegmenterSourceDigest, data.BoxesDigest(),
                        absl::StrCat(seed), Bytes(settings.crop()), Bytes(settings.segmenter()),
                        absl::StrCat(settings.detector().max_positives())}),
        roots("roots", {masks.digest(), kDetectorSourceDigest, data.NegativesDigest(),
                        Bytes(WithoutAlpha(settings.detector()))}),
        parts("parts", {roots.digest()}),
        fits("fits", {parts.digest(), Bytes(settings.detector()), Bytes(settings.fit())}),
        vocabularies("vocabularies",
                     {fits.digest(), kEncoderSourceDigest, Bytes(settings.encoder())}),
        signatures("signatures",
                   {vocabularies.digest(), settings.classifier().mirror() ? "mirrored" : ""}),
        classifier("classifier", {signatures.digest(), kClassifierSourceDigest, LabelNumbers(data),
                                  Bytes(settings.classifier())}) {}

  // Alpha only weighs a trained part model against the mask.
  static v1::DetectorSettings WithoutAlpha(v1::DetectorSettings settings) {
    settings.clear_alpha();
    return settings;
  }

  StageKey masks, roots, parts, fits, vocabularies, signatures, classifier;
};

absl::StatusOr<v1::DetectorModel> TrainDetector(const TrainingStages& stages, const Keys& keys,
                                                const StageCache& cache) {
  return cache.Run<v1::DetectorModel>(keys.parts, [&]() -> absl::StatusOr<v1::DetectorModel> {
    ASSIGN_OR_RETURN(DetectorExamples examples, stages.LoadDetectorExamples());
    ASSIGN_OR_RETURN(const auto masks, cache.Run<v1::FittedObjects>(
                                           keys.masks, [&] { return stages.Masks(examples); }));
    for (const v1::Mask& mask : masks.masks()) {
      ASSIGN_OR_RETURN(examples.masks.emplace_back(), FromMessage(mask));
    }
    ASSIGN_OR_RETURN(const auto roots, cache.Run<v1::DetectorModel>(
                                           keys.roots, [&] { return stages.Roots(examples); }));
    return stages.Parts(examples, roots);
  });
}

absl::StatusOr<Path> TrainWith(const TrainingOptions& options, const TrainingSet& data,
                               const StageCache& cache) {
  const v1::Settings& settings = options.settings;
  const TrainingStages stages(data, settings, options.seed, options.threads);
  const Keys keys(data, settings, options.seed);

  ASSIGN_OR_RETURN(v1::DetectorModel detector, TrainDetector(stages, keys, cache));
  *detector.mutable_settings() = settings.detector();
  ASSIGN_OR_RETURN(const auto fits,
                   cache.Run<v1::FittedObjects>(keys.fits, [&] { return stages.Fits(detector); }));
  ASSIGN_OR_RETURN(const auto vocabularies, cache.Run<v1::EncoderModel>(keys.vocabularies, [&] {
    return stages.Vocabularies(fits);
  }));
  ASSIGN_OR_RETURN(const auto encoder, Encoder::Create(vocabularies));
  if (const int64_t weights = data.labels().size() * TotalLength(encoder->Layout());
      weights > kMaxWeights) {
    return InvalidArgument(data.labels().size(), " labels with this signature need ", weights,
                           " weights, past the limit of ", kMaxWeights,
                           "; lower the encoder's gaussians or dimensions");
  }
  const auto train_classifier = [&]() -> absl::StatusOr<v1::TrainedClassifier> {
    ASSIGN_OR_RETURN(
        const RowStore signatures,
        cache.Rows(keys.signatures, TotalLength(encoder->Layout()),
                   [&](const RowStore& rows) { return stages.Signatures(fits, *encoder, rows); }));
    return stages.Classifier(signatures, encoder->Layout());
  };
  ASSIGN_OR_RETURN(const auto classifier,
                   cache.Run<v1::TrainedClassifier>(keys.classifier, train_classifier));

  v1::SegmenterModel segmenter;
  *segmenter.mutable_settings() = settings.segmenter();
  v1::Manifest manifest;
  manifest.mutable_labels()->Assign(data.labels().begin(), data.labels().end());
  manifest.set_profile(options.profile);
  *manifest.mutable_settings() = settings;
  manifest.set_seed(options.seed);
  *manifest.mutable_validation() = classifier.validation();
  return AddVersion(options.model, manifest,
                    {{kDetectorFile, Bytes(detector)},
                     {kSegmenterFile, Bytes(segmenter)},
                     {kEncoderFile, Bytes(vocabularies)},
                     {kClassifierFile, Bytes(classifier.model())},
                     {kSplitFile, Bytes(data.split())}});
}

}  // namespace

absl::StatusOr<Path> Train(const TrainingOptions& options) {
  RETURN_IF_ERROR(CheckModelFolder(options.model));
  ASSIGN_OR_RETURN(const TrainingSet data,
                   TrainingSet::Read(options.data, options.negatives, options.settings,
                                     options.seed, options.threads));
  RETURN_IF_ERROR(CreateFolders(options.model));
  const Path work = options.model / kWorkFolder;
  ASSIGN_OR_RETURN(const StageCache cache,
                   StageCache::Open(options.cache.empty() ? work : options.cache));
  ASSIGN_OR_RETURN(Path version, TrainWith(options, data, cache));
  std::error_code ignored;
  if (options.cache.empty()) std::filesystem::remove_all(work, ignored);
  return version;
}

}  // namespace symbio
