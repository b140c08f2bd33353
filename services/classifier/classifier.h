#pragma once

#include <map>
#include <memory>
#include <string>

#include "common/model/model_store.h"
#include "common/stages/stages.h"
#include "services/classifier/doubt.h"

namespace symbio {

// Scores a signature with a linear SVM for each label. Weights are bytes, since reading them is
// the whole cost.
class Classifier : public ClassifierStage {
 public:
  using Model = v1::ClassifierModel;
  static constexpr const char* kFile = kClassifierFile;

  static absl::StatusOr<std::shared_ptr<const Classifier>> Create(const Model& model);

  explicit Classifier(const Model& model);  // Unchecked.

  absl::StatusOr<Scores> Score(const Signature& signature, const Evidence& evidence = {},
                               bool by_block = false) const override;

 private:
  std::map<std::string, Model::BlockWeights> blocks_;
  std::vector<float> biases_;
  Doubt doubt_;
};

}  // namespace symbio
