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
  std::span<const Evidence> evidence;  // For each example; empty for all the same.
  std::span<const float> background;   // The part model's scores where there is no object.
  // The examples are this many versions of each object in turn. Validation takes the first.
  int copies = 1;
};

// Trains one-against-rest SVMs with C chosen by cross-validation, and calibrates their
// probabilities and `unknown` on the out-of-fold scores. Example i must be row i. Writes the chosen
// C and its figures to `validation`.
absl::StatusOr<v1::ClassifierModel> TrainClassifier(const ClassifierTrainingSet& data,
                                                    v1::Validation& validation);

}  // namespace symbio
