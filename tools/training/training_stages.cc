#include "tools/training/training_stages.h"

#include <map>

#include "common/base/parallel.h"
#include "common/stages/messages.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/detector/detector.h"
#include "services/encoder/vocabulary_training.h"
#include "services/segmenter/segmenter.h"

namespace symbio {
namespace {

constexpr int kGrabCutRounds = 5;
constexpr int kVocabularyObjects = 1000;

}  // namespace

absl::StatusOr<DetectorExamples> TrainingStages::LoadDetectorExamples() const {
  const std::vector<int> sample = data_.Sample(settings_.detector().max_positives());
  DetectorExamples examples{std::vector<View>(sample.size())};
  RETURN_IF_ERROR(data_.ForEachView(sample, "Cropping", [&](int i, const View& view) {
    examples.objects[i] = view;
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(examples.scenes, data_.LoadScenes(settings_.detector().max_negative_photos()));
  return examples;
}

absl::StatusOr<v1::FittedObjects> TrainingStages::Masks(const DetectorExamples& examples) const {
  const Segmenter segmenter(settings_.segmenter());
  v1::FittedObjects masks;
  for (int i = 0; i < examples.objects.size(); ++i) masks.add_masks();
  RETURN_IF_ERROR(ParallelTry(masks.masks_size(), threads_, "Segmenting by GrabCut", [&](int i) {
    ASSIGN_OR_RETURN(const Mask mask, SegmentAlone(segmenter, examples.objects[i], kGrabCutRounds));
    ToMessage(mask, *masks.mutable_masks(i));
    return absl::OkStatus();
  }));
  return masks;
}

DpmTrainingSet TrainingStages::ForDetector(const DetectorExamples& examples) const {
  return {examples.objects, examples.masks, examples.scenes, settings_.detector(), seed_, threads_};
}

v1::DetectorModel TrainingStages::Roots(const DetectorExamples& examples) const {
  return ToMessage(TrainRoots(ForDetector(examples)), settings_.detector());
}

absl::StatusOr<v1::DetectorModel> TrainingStages::Parts(const DetectorExamples& examples,
                                                        const v1::DetectorModel& roots) const {
  ASSIGN_OR_RETURN(Dpm dpm, FromMessage(roots));
  return ToMessage(TrainParts(ForDetector(examples), std::move(dpm)), settings_.detector());
}

absl::StatusOr<v1::FittedObjects> TrainingStages::Fits(const v1::DetectorModel& model) const {
  ASSIGN_OR_RETURN(const auto detector, Detector::Create(model));
  const Segmenter segmenter(settings_.segmenter());
  v1::FittedObjects fits;
  for (int i = 0; i < data_.objects().size(); ++i) {
    fits.add_masks();
    fits.add_parts();
  }
  RETURN_IF_ERROR(
      data_.ForEachView(AllObjects(), "Fitting parts and masks", [&](int i, const View& view) {
        ASSIGN_OR_RETURN(const SymbioticFit fit,
                         FitObject(*detector, segmenter, view, settings_.fit()));
        ToMessage(fit.mask, *fits.mutable_masks(i));
        ToMessage(PartFit{fit.layout, fit.score}, *fits.mutable_parts(i));
        return absl::OkStatus();
      }));
  return fits;
}

absl::StatusOr<std::vector<Region>> TrainingStages::Regions(const v1::FittedObjects& fits,
                                                            int object, const View& view) const {
  ASSIGN_OR_RETURN(const Mask mask, FromMessage(fits.masks(object), view.pixels.size()));
  ASSIGN_OR_RETURN(const PartFit fit, FromMessage(fits.parts(object)));
  return RegionsOf(view, fit.layout, mask, settings_.fit());
}

absl::StatusOr<v1::EncoderModel> TrainingStages::Vocabularies(const v1::FittedObjects& fits) const {
  const std::vector<int> sample = data_.Sample(kVocabularyObjects);
  VocabularyTrainingSet set{.regions = {kForegroundName},
                            .objects = static_cast<int>(sample.size()),
                            .settings = settings_.encoder(),
                            .seed = seed_,
                            .threads = threads_};
  for (int component = 0; component < settings_.detector().components(); ++component) {
    for (int part = 0; part < settings_.detector().parts(); ++part)
      set.regions.push_back(PartName(component, part));
  }
  set.load = [&](int i) -> absl::StatusOr<RegionSample> {
    RegionSample loaded;
    ASSIGN_OR_RETURN(loaded.view, data_.LoadView(sample[i]));
    ASSIGN_OR_RETURN(loaded.regions, Regions(fits, sample[i], loaded.view));
    return loaded;
  };
  return TrainVocabularies(set);
}

absl::Status TrainingStages::Signatures(const v1::FittedObjects& fits, const Encoder& encoder,
                                        const RowStore& rows) const {
  const std::vector<BlockShape> layout = encoder.Layout();
  return data_.ForEachView(AllObjects(), "Encoding", [&](int i, const View& view) {
    ASSIGN_OR_RETURN(std::vector<Region> regions, Regions(fits, i, view));
    std::vector<float> row(rows.columns());
    for (int copy = 0; copy < RowsPerObject(); ++copy) {
      ASSIGN_OR_RETURN(const Signature signature, encoder.Encode(view, regions));
      Flatten(signature, layout, row);
      RETURN_IF_ERROR(rows.Write(i * RowsPerObject() + copy, row));
      // The mirror image would be fitted in the mirrored pose, which shows the same parts.
      regions.resize(1);
      regions.front().mirrored = !regions.front().mirrored;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::TrainedClassifier> TrainingStages::Classifier(
    const RowStore& signatures, std::span<const BlockShape> layout) const {
  std::map<uint64_t, int> groups;  // Copies of a photo stay in one fold.
  std::vector<LabelledRow> examples;
  for (const TrainingSet::Object& object : data_.objects()) {
    const int group =
        groups.emplace(data_.photos()[object.photo].fingerprint, groups.size()).first->second;
    for (int copy = 0; copy < RowsPerObject(); ++copy) {
      examples.push_back({static_cast<int>(examples.size()), object.label, group});
    }
  }
  v1::TrainedClassifier trained;
  v1::Validation& validation = *trained.mutable_validation();
  validation.set_photos(data_.photos().size());
  validation.set_objects(data_.objects().size());
  const int labels = data_.labels().size();
  ASSIGN_OR_RETURN(*trained.mutable_model(),
                   TrainClassifier({signatures, layout, examples, labels, settings_.classifier(),
                                    seed_, threads_},
                                   validation));
  return trained;
}

}  // namespace symbio
