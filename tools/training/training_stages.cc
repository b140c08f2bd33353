#include "tools/training/training_stages.h"

#include <map>

#include "common/base/parallel.h"
#include "common/stages/messages.h"
#include "services/classifier/classifier_training.h"
#include "services/coordinator/object_search.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/detector/detector.h"
#include "services/encoder/vocabulary_training.h"
#include "services/segmenter/segmenter.h"
#include "tools/training/finding.h"

namespace symbio {
namespace {

constexpr int kGrabCutRounds = 5;
constexpr int kVocabularyObjects = 1000;
constexpr int kNegativeSceneSidePx = 480;
constexpr int kFinderPhotosPerNegative = 5;

}  // namespace

absl::StatusOr<DetectorExamples> TrainingStages::LoadDetectorExamples() const {
  const std::vector<int> sample = data_.Sample(settings_.detector().max_positives());
  DetectorExamples examples{std::vector<View>(sample.size()),
                            std::vector<std::vector<Pin>>(sample.size())};
  RETURN_IF_ERROR(data_.ForEachCrop(sample, "Cropping", [&](int i, const Crop& crop) {
    examples.objects[i] = crop.view;
    examples.pins[i] = crop.Pins(data_.objects()[sample[i]].points);
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(
      const std::vector<SegmentedScene> scenes,
      LoadScenes(Scenery(), Scenery().SamplePhotos(settings_.detector().max_negative_photos()),
                 kNegativeSceneSidePx));
  for (const SegmentedScene& scene : scenes) {
    std::ranges::copy(
        scene.doubtful,
        std::back_inserter(examples.scenes.emplace_back(scene.pixels, scene.objects).objects));
  }
  return examples;
}

absl::StatusOr<v1::FittedObjects> TrainingStages::Masks(const DetectorExamples& examples) const {
  const Segmenter segmenter(settings_.segmenter());
  v1::FittedObjects masks;
  for (int i = 0; i < examples.objects.size(); ++i) masks.add_masks();
  RETURN_IF_ERROR(
      ParallelTry(masks.masks_size(), data_.threads(), "Segmenting by GrabCut", [&](int i) {
        ASSIGN_OR_RETURN(const Mask mask,
                         SegmentAlone(segmenter, examples.objects[i], kGrabCutRounds));
        ToMessage(mask, *masks.mutable_masks(i));
        return absl::OkStatus();
      }));
  return masks;
}

DpmTrainingSet TrainingStages::ForDetector(const DetectorExamples& examples) const {
  return {examples.objects, examples.masks,
          examples.scenes,  settings_.detector(),
          data_.seed(),     data_.threads(),
          examples.pins,    settings_.fit().method() == v1::FitSettings::SYMBIOTIC};
}

v1::DetectorModel TrainingStages::Roots(const DetectorExamples& examples) const {
  return ToMessage(TrainRoots(ForDetector(examples)), settings_.detector());
}

absl::StatusOr<v1::DetectorModel> TrainingStages::Parts(const DetectorExamples& examples,
                                                        const v1::DetectorModel& roots) const {
  ASSIGN_OR_RETURN(Dpm dpm, FromMessage(roots));
  return ToMessage(TrainParts(ForDetector(examples), std::move(dpm)), settings_.detector());
}

absl::StatusOr<v1::FittedObjects> TrainingStages::Fits(const TrainingSet& set,
                                                       const v1::DetectorModel& model) const {
  ASSIGN_OR_RETURN(const auto detector, Detector::Create(model));
  const Segmenter segmenter(settings_.segmenter());
  v1::FittedObjects fits;
  for (int i = 0; i < set.objects().size(); ++i) {
    fits.add_masks();
    fits.add_parts();
  }
  RETURN_IF_ERROR(
      set.ForEachCrop(set.AllObjects(), "Fitting parts and masks", [&](int i, const Crop& crop) {
        const std::vector<Pin> pins =
            crop.Pins(settings_.fit().given_parts() ? set.objects()[i].points : PartPoints());
        ASSIGN_OR_RETURN(const SymbioticFit fit,
                         FitObject(*detector, segmenter, crop.view, settings_.fit(), pins));
        ToMessage(fit.mask, *fits.mutable_masks(i));
        ToMessage(PartFit{fit.layout, fit.score}, *fits.mutable_parts(i));
        return absl::OkStatus();
      }));
  return fits;
}

absl::StatusOr<v1::FinderModel> TrainingStages::Finder(const v1::FittedObjects& fits) const {
  const auto masks = [&](int object, const View& view) {
    return FromMessage(fits.masks(object), view.pixels.size());
  };
  const std::vector<int> photos = data_.SamplePhotos(settings_.finder().max_photos());
  ASSIGN_OR_RETURN(std::vector<SegmentedScene> scenes,
                   LoadScenes(data_, photos, kSearchSidePx, masks));
  if (!negatives_.photos().empty()) {
    ASSIGN_OR_RETURN(
        const std::vector<SegmentedScene> empty,
        LoadScenes(negatives_, negatives_.SamplePhotos(photos.size() / kFinderPhotosPerNegative),
                   kSearchSidePx, masks));
    scenes.insert(scenes.end(), empty.begin(), empty.end());
  }
  return ToMessage(
      TrainFinder(std::move(scenes), settings_.finder(), data_.seed(), data_.threads()));
}

absl::StatusOr<std::vector<Region>> TrainingStages::Regions(const FittedSet& fitted, int object,
                                                            const View& view) const {
  ASSIGN_OR_RETURN(const Mask mask, FromMessage(fitted.fits.masks(object), view.pixels.size()));
  ASSIGN_OR_RETURN(const PartFit fit, FromMessage(fitted.fits.parts(object)));
  return RegionsOf(view, fit.layout, mask, settings_.fit());
}

absl::StatusOr<v1::EncoderModel> TrainingStages::Vocabularies(const FittedSet& objects) const {
  const std::vector<int> sample = data_.Sample(kVocabularyObjects);
  VocabularyTrainingSet set{.regions = {kForegroundName},
                            .objects = static_cast<int>(sample.size()),
                            .settings = settings_.encoder(),
                            .seed = data_.seed(),
                            .threads = data_.threads()};
  for (int component = 0; component < settings_.detector().components(); ++component) {
    for (int part = 0; part < settings_.detector().parts(); ++part)
      set.regions.push_back(PartName(component, part));
  }
  set.load = [&](int i) -> absl::StatusOr<RegionSample> {
    RegionSample loaded;
    RETURN_IF_ERROR(data_.ForEachCrop({&sample[i], 1}, "", [&](int, const Crop& crop) {
      loaded.view = crop.view;
      return absl::OkStatus();
    }));
    ASSIGN_OR_RETURN(loaded.regions, Regions(objects, sample[i], loaded.view));
    return loaded;
  };
  return TrainVocabularies(set);
}

absl::Status TrainingStages::Signatures(const ClassifierExamples& examples, const Encoder& encoder,
                                        const RowStore& rows) const {
  const std::vector<BlockShape> layout = encoder.Layout();
  // Each object fills the `first` of its rows, and if `mirror_too`, its mirror image fills the
  // next.
  const auto encode = [&](const FittedSet& fitted, int first, bool mirrored, bool mirror_too) {
    return fitted.set.ForEachCrop(
        fitted.set.AllObjects(), "Encoding", [&](int i, const Crop& crop) {
          ASSIGN_OR_RETURN(std::vector<Region> regions, Regions(fitted, i, crop.view));
          std::vector<float> row(rows.columns());
          for (int copy = 0; copy <= static_cast<int>(mirror_too); ++copy) {
            // The mirror image would be fitted in the mirrored pose, which shows the same parts.
            if (copy > 0) regions.resize(1);
            if (copy > 0 || mirrored) regions.front().mirrored = !regions.front().mirrored;
            ASSIGN_OR_RETURN(const Signature signature, encoder.Encode(crop.view, regions));
            Flatten(signature, layout, row);
            RETURN_IF_ERROR(rows.Write(first + i * RowsPerObject(examples) + copy, row));
          }
          return absl::OkStatus();
        });
  };
  const bool mirror = settings_.classifier().mirror();
  RETURN_IF_ERROR(encode(examples.objects, 0, false, mirror && !examples.found));
  return examples.found ? encode(*examples.found, 1, mirror, false) : absl::OkStatus();
}

absl::StatusOr<v1::TrainedClassifier> TrainingStages::Classifier(
    const ClassifierExamples& examples, const v1::FittedObjects& background,
    const RowStore& signatures, std::span<const BlockShape> layout) const {
  const int copies = RowsPerObject(examples);
  std::map<uint64_t, int> groups;
  std::vector<LabelledRow> rows;
  std::vector<Evidence> evidence;
  for (int i = 0; i < data_.objects().size(); ++i) {
    const TrainingSet::Object& object = data_.objects()[i];
    const int group = groups.emplace(data_.photos()[object.photo].kin, groups.size()).first->second;
    for (int copy = 0; copy < copies; ++copy) {
      const FittedSet& fitted = copy > 0 && examples.found ? *examples.found : examples.objects;
      rows.push_back({static_cast<int>(rows.size()), object.label, group});
      evidence.push_back(
          {fitted.fits.parts(i).score(), !object.boxed || &fitted != &examples.objects});
    }
  }
  std::vector<float> background_scores;
  for (const v1::FitResponse& fit : background.parts()) background_scores.push_back(fit.score());
  v1::TrainedClassifier trained;
  v1::Validation& validation = *trained.mutable_validation();
  validation.set_photos(data_.photos().size());
  validation.set_objects(data_.objects().size());
  const int labels = data_.labels().size();
  ASSIGN_OR_RETURN(
      *trained.mutable_model(),
      TrainClassifier({signatures, layout, rows, labels, settings_.classifier(), data_.seed(),
                       data_.threads(), evidence, background_scores, copies},
                      validation));
  return trained;
}

}  // namespace symbio
