#pragma once

#include <span>
#include <vector>

#include "common/learning/one_vs_rest.h"
#include "common/stages/types.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// Copies each block of `signature` to its place in `row`, which has the blocks of `layout` end to
// end.
void Flatten(const Signature& signature, std::span<const BlockShape> layout, std::span<float> row);

struct ClassifierTrainingSet {
  const RowStore& signatures;
  std::span<const BlockShape> layout;
  std::span<const LabelledRow> examples;
  int labels = 0;
  v1::ClassifierSettings settings;
  uint64_t seed = 0;
  int threads = 1;
};

// Trains one-against-rest SVMs with C chosen by cross-validation, and calibrates their
// probabilities on the out-of-fold scores. Writes the chosen C and its figures to `validation`.
absl::StatusOr<v1::ClassifierModel> TrainClassifier(const ClassifierTrainingSet& data,
                                                    v1::Validation& validation);

}  // namespace symbio
