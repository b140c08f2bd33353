#include "tools/training/chain.h"

#include <algorithm>

#include "symbio/source_digest.h"
#include "tools/training/finding.h"
#include "tools/training/training_stages.h"

namespace symbio {
namespace {

constexpr int64_t kMaxWeights = 1'000'000'000;  // A byte each, in a file that must stay readable.

std::string Bytes(const google::protobuf::Message& message) { return message.SerializeAsString(); }

// What every stage that looks at the objects of `set` depends on.
std::string Basis(const TrainingSet& set, const v1::Settings& settings) {
  return StageKey("basis",
                  {kSharedSourceDigest, kSegmenterSourceDigest, kDetectorSourceDigest, set.Digest(),
                   absl::StrCat(set.seed()), Bytes(settings.crop()), Bytes(settings.segmenter())})
      .digest();
}

std::string LabelsAndKin(const TrainingSet& data) {
  std::string text;
  for (const TrainingSet::Object& object : data.objects()) {
    absl::StrAppend(&text, object.label, " ", data.photos()[object.photo].kin, "\n");
  }
  return text;
}

// Without what matters only to the parts, or only to a trained model.
v1::DetectorSettings RootSettings(v1::DetectorSettings settings) {
  settings.clear_alpha();
  settings.clear_parts();
  settings.clear_part_points();
  return settings;
}

// Without what matters only to describing a fit.
v1::FitSettings SearchSettings(v1::FitSettings settings) {
  settings.clear_parts_weight();
  settings.clear_part_margin();
  settings.clear_mask_margin_px();
  settings.clear_mask_parts();
  return settings;
}

class Chain {
 public:
  Chain(const TrainingSet& data, const v1::Settings& settings, const ChainInputs& inputs)
      : data_(data),
        settings_(settings),
        inputs_(inputs),
        cache_(inputs.cache),
        stages_(data, inputs.negatives, settings) {}

  absl::StatusOr<TrainedModel> Run(bool keep_signatures) {
    if (inputs_.kept) {
      static_cast<Describers&>(model_) = *inputs_.kept;
    } else {
      ASSIGN_OR_RETURN(model_.detector, PartModel());
      *model_.detector.mutable_settings() = settings_.detector();
    }
    part_model_ = model_.detector;
    part_model_.clear_finder();
    ASSIGN_OR_RETURN(FittedSet objects, Fit(data_));
    if (!model_.detector.has_finder() && settings_.finder().passes() > 0) {
      ASSIGN_OR_RETURN(*model_.detector.mutable_finder(), LearnFinder(objects));
    }
    ASSIGN_OR_RETURN(finder_, FromMessage(model_.detector.finder()));
    if (!inputs_.kept) {
      ASSIGN_OR_RETURN(model_.encoder, LearnVocabularies(objects));
    }
    ASSIGN_OR_RETURN(const ClassifierExamples examples, AddExamples(std::move(objects)));
    RETURN_IF_ERROR(LearnClassifier(examples, keep_signatures));
    return model_;
  }

 private:
  absl::StatusOr<v1::DetectorModel> PartModel() const {
    const v1::DetectorSettings& detector = settings_.detector();
    const StageKey masks_key("masks",
                             {Basis(data_, settings_), absl::StrCat(detector.max_positives())});
    const StageKey roots_key(
        "roots", {masks_key.digest(), inputs_.negatives.Digest(), Bytes(RootSettings(detector))});
    const bool salient = settings_.fit().method() == v1::FitSettings::SYMBIOTIC;
    const StageKey parts_key(
        "parts", {roots_key.digest(), absl::StrCat(detector.parts(), salient ? " salient" : "")});
    return cache_.Run<v1::DetectorModel>(parts_key, [&]() -> absl::StatusOr<v1::DetectorModel> {
      ASSIGN_OR_RETURN(DetectorExamples examples, stages_.LoadDetectorExamples());
      ASSIGN_OR_RETURN(const auto masks, cache_.Run<v1::FittedObjects>(
                                             masks_key, [&] { return stages_.Masks(examples); }));
      for (const v1::Mask& mask : masks.masks()) {
        ASSIGN_OR_RETURN(examples.masks.emplace_back(), FromMessage(mask));
      }
      ASSIGN_OR_RETURN(const auto roots, cache_.Run<v1::DetectorModel>(
                                             roots_key, [&] { return stages_.Roots(examples); }));
      return stages_.Parts(examples, roots);
    });
  }

  absl::StatusOr<FittedSet> Fit(TrainingSet set) const {
    const StageKey key("fits", {Basis(set, settings_), Bytes(part_model_),
                                Bytes(SearchSettings(settings_.fit()))});
    ASSIGN_OR_RETURN(v1::FittedObjects fits, cache_.Run<v1::FittedObjects>(key, [&] {
      return stages_.Fits(set, part_model_);
    }));
    return FittedSet{std::move(set), std::move(fits), key.digest()};
  }

  absl::StatusOr<v1::FinderModel> LearnFinder(const FittedSet& objects) const {
    const StageKey key("finder",
                       {objects.digest, inputs_.negatives.Digest(), Bytes(settings_.finder())});
    return cache_.Run<v1::FinderModel>(key, [&] { return stages_.Finder(objects.fits); });
  }

  absl::StatusOr<v1::EncoderModel> LearnVocabularies(const FittedSet& objects) const {
    const StageKey key("vocabularies", {objects.digest, kEncoderSourceDigest,
                                        Bytes(settings_.fit()), Bytes(settings_.encoder())});
    return cache_.Run<v1::EncoderModel>(key, [&] { return stages_.Vocabularies(objects); });
  }

  absl::StatusOr<ClassifierExamples> AddExamples(FittedSet objects) const {
    std::optional<FittedSet> found;
    if (settings_.classifier().found_boxes() && !finder_.passes.empty()) {
      const StageKey key("found", {Basis(data_, settings_), Bytes(model_.detector.finder())});
      ASSIGN_OR_RETURN(const auto boxes, cache_.Run<v1::ObjectBoxes>(key, [&] {
        return FindBoxes(data_, data_.SamplePhotos(data_.photos().size()), finder_);
      }));
      ASSIGN_OR_RETURN(found, Fit(data_.WithBoxes(boxes)));
    }
    return ClassifierExamples{std::move(objects), std::move(found)};
  }

  absl::StatusOr<FittedSet> FitBackground() const {
    const TrainingSet pieces =
        stages_.Scenery().Background(settings_.detector().max_negative_photos());
    ASSIGN_OR_RETURN(const v1::ObjectBoxes boxes, CompleteBoxes(pieces, finder_));
    return Fit(pieces.WithBoxes(boxes));
  }

  absl::Status LearnClassifier(const ClassifierExamples& examples, bool keep_signatures) {
    ASSIGN_OR_RETURN(const auto encoder, Encoder::Create(model_.encoder));
    const std::vector<BlockShape> layout = encoder->Layout();
    if (const int64_t weights = data_.labels().size() * TotalLength(layout);
        weights > kMaxWeights) {
      return InvalidArgument(data_.labels().size(), " labels with this signature need ", weights,
                             " weights, past the limit of ", kMaxWeights,
                             "; lower the encoder's gaussians or dimensions");
    }
    const StageKey rows_key("signatures",
                            {examples.objects.digest, examples.found ? examples.found->digest : "",
                             kEncoderSourceDigest, Bytes(model_.encoder), Bytes(settings_.fit()),
                             settings_.classifier().mirror() ? "mirrored" : ""});
    ASSIGN_OR_RETURN(const FittedSet background, FitBackground());
    const StageKey key("classifier", {rows_key.digest(), background.digest, kClassifierSourceDigest,
                                      LabelsAndKin(data_), Bytes(settings_.classifier())});
    const auto learn = [&]() -> absl::StatusOr<v1::TrainedClassifier> {
      ASSIGN_OR_RETURN(const RowStore signatures,
                       cache_.Rows(rows_key, TotalLength(layout), [&](const RowStore& rows) {
                         return stages_.Signatures(examples, *encoder, rows);
                       }));
      return stages_.Classifier(examples, background.fits, signatures, layout);
    };
    ASSIGN_OR_RETURN(model_.classifier, cache_.Run<v1::TrainedClassifier>(key, learn));
    if (!keep_signatures) cache_.Drop(rows_key);
    return absl::OkStatus();
  }

  const TrainingSet& data_;
  const v1::Settings& settings_;
  const ChainInputs& inputs_;
  const StageCache& cache_;
  TrainingStages stages_;
  TrainedModel model_;
  Finder finder_;
  v1::DetectorModel part_model_;  // The detector without its finder.
};

}  // namespace

absl::StatusOr<TrainingSet> WithAllBoxes(const TrainingSet& data, const v1::Settings& settings,
                                         const ChainInputs& inputs) {
  if (std::ranges::all_of(data.objects(), &TrainingSet::Object::boxed)) return data;
  const StageKey key("boxes", {Basis(data, settings), Bytes(settings.finder()),
                               inputs.kept ? Bytes(inputs.kept->detector) : ""});
  const auto find = [&]() -> absl::StatusOr<v1::ObjectBoxes> {
    if (!inputs.kept || !inputs.kept->detector.has_finder()) return DiscoverBoxes(data, settings);
    ASSIGN_OR_RETURN(const Finder finder, FromMessage(inputs.kept->detector.finder()));
    return CompleteBoxes(data, finder);
  };
  ASSIGN_OR_RETURN(const auto boxes, inputs.cache.Run<v1::ObjectBoxes>(key, find));
  return data.WithBoxes(boxes);
}

absl::StatusOr<TrainedModel> RunChain(const TrainingSet& data, const v1::Settings& settings,
                                      const ChainInputs& inputs) {
  return Chain(data, settings, inputs).Run(/*keep_signatures=*/true);
}

absl::StatusOr<float> TryChain(const TrainingSet& data, v1::Settings settings,
                               const ChainInputs& inputs) {
  settings.clear_finder();
  ASSIGN_OR_RETURN(const TrainedModel model,
                   Chain(data, settings, inputs).Run(/*keep_signatures=*/false));
  return model.classifier.validation().mean_accuracy();
}

}  // namespace symbio
