#pragma once

#include <optional>
#include <vector>

#include "common/learning/row_store.h"
#include "services/detector/dpm_training.h"
#include "services/encoder/encoder.h"
#include "symbio/v1/training.pb.h"
#include "tools/training/training_set.h"

namespace symbio {

// The pixels that the part model learns from, which it visits many times.
struct DetectorExamples {
  std::vector<View> objects;
  std::vector<std::vector<Pin>> pins;
  std::vector<Mask> masks;
  std::vector<Scene> scenes;
};

struct FittedSet {
  TrainingSet set;
  v1::FittedObjects fits;
  std::string digest;  // Of all that they depend on.
};

// What the classifier learns from.
struct ClassifierExamples {
  FittedSet objects;
  std::optional<FittedSet> found;  // The same objects, in the finder's boxes.
};

// The steps of training, in order. Each depends on its arguments and on those of the constructor,
// which must outlive this.
class TrainingStages {
 public:
  // `negatives` is empty, or has photos that show none of the objects.
  TrainingStages(const TrainingSet& data, const TrainingSet& negatives,
                 const v1::Settings& settings)
      : data_(data), negatives_(negatives), settings_(settings) {}

  // Without the masks.
  absl::StatusOr<DetectorExamples> LoadDetectorExamples() const;
  // Plain GrabCut on each example.
  absl::StatusOr<v1::FittedObjects> Masks(const DetectorExamples& examples) const;
  v1::DetectorModel Roots(const DetectorExamples& examples) const;
  absl::StatusOr<v1::DetectorModel> Parts(const DetectorExamples& examples,
                                          const v1::DetectorModel& roots) const;
  // The fit of every object of `set`.
  absl::StatusOr<v1::FittedObjects> Fits(const TrainingSet& set,
                                         const v1::DetectorModel& model) const;
  absl::StatusOr<v1::FinderModel> Finder(const v1::FittedObjects& fits) const;
  absl::StatusOr<v1::EncoderModel> Vocabularies(const FittedSet& objects) const;
  absl::Status Signatures(const ClassifierExamples& examples, const Encoder& encoder,
                          const RowStore& rows) const;
  absl::StatusOr<v1::TrainedClassifier> Classifier(const ClassifierExamples& examples,
                                                   const v1::FittedObjects& background,
                                                   const RowStore& signatures,
                                                   std::span<const BlockShape> layout) const;

  // The photos in which to look for what is not an object.
  const TrainingSet& Scenery() const { return negatives_.photos().empty() ? data_ : negatives_; }

 private:
  DpmTrainingSet ForDetector(const DetectorExamples& examples) const;
  absl::StatusOr<std::vector<Region>> Regions(const FittedSet& fitted, int object,
                                              const View& view) const;
  int RowsPerObject(const ClassifierExamples& examples) const {
    return settings_.classifier().mirror() || examples.found ? 2 : 1;
  }

  const TrainingSet& data_;
  const TrainingSet& negatives_;
  const v1::Settings& settings_;
};

}  // namespace symbio
