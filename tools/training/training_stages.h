#pragma once

#include <vector>

#include "services/classifier/classifier_training.h"
#include "services/detector/dpm_training.h"
#include "services/encoder/encoder.h"
#include "symbio/v1/training.pb.h"
#include "tools/training/training_set.h"

namespace symbio {

// The pixels that the detector learns from, which it visits many times.
struct DetectorExamples {
  std::vector<View> objects;
  std::vector<Mask> masks;
  std::vector<Scene> scenes;
};

// The steps of training, in order. Each depends on its arguments and on those of the constructor,
// which must outlive this.
class TrainingStages {
 public:
  TrainingStages(const TrainingSet& data, const v1::Settings& settings, uint64_t seed, int threads)
      : data_(data), settings_(settings), seed_(seed), threads_(threads) {}

  // Without the masks.
  absl::StatusOr<DetectorExamples> LoadDetectorExamples() const;
  // Plain GrabCut on each example.
  absl::StatusOr<v1::FittedObjects> Masks(const DetectorExamples& examples) const;
  v1::DetectorModel Roots(const DetectorExamples& examples) const;
  absl::StatusOr<v1::DetectorModel> Parts(const DetectorExamples& examples,
                                          const v1::DetectorModel& roots) const;
  // The symbiotic fit of every object.
  absl::StatusOr<v1::FittedObjects> Fits(const v1::DetectorModel& model) const;
  absl::StatusOr<v1::EncoderModel> Vocabularies(const v1::FittedObjects& fits) const;
  absl::Status Signatures(const v1::FittedObjects& fits, const Encoder& encoder,
                          const RowStore& rows) const;
  absl::StatusOr<v1::TrainedClassifier> Classifier(const RowStore& signatures,
                                                   std::span<const BlockShape> layout) const;

 private:
  DpmTrainingSet ForDetector(const DetectorExamples& examples) const;
  absl::StatusOr<std::vector<Region>> Regions(const v1::FittedObjects& fits, int object,
                                              const View& view) const;
  std::vector<int> AllObjects() const { return data_.Sample(data_.objects().size()); }
  int RowsPerObject() const { return settings_.classifier().mirror() ? 2 : 1; }

  const TrainingSet& data_;
  const v1::Settings& settings_;
  uint64_t seed_;
  int threads_;
};

}  // namespace symbio
