#include "services/classifier/classifier_training.h"

#include <algorithm>
#include <cmath>

#include "common/learning/calibration.h"
#include "common/learning/metrics.h"

namespace symbio {
namespace {

// Rounds each label's weights to signed bytes, with its largest at full scale.
void Quantise(const ConstMatrixRef& weights, v1::ClassifierModel::BlockWeights& block) {
  std::string& bytes = *block.mutable_weights();
  for (int label = 0; label < weights.rows(); ++label) {
    const float scale = std::max(weights.row(label).cwiseAbs().maxCoeff() / 127, 1e-30F);
    block.add_scales(scale);
    for (const float weight : Row(weights, label))
      bytes.push_back(static_cast<char>(cvRound(weight / scale)));
  }
}

}  // namespace

void Flatten(const Signature& signature, std::span<const BlockShape> layout, std::span<float> row) {
  for (const BlockShape& shape : layout) {
    const auto block = std::ranges::find(signature, shape.name, &Block::name);
    if (block != signature.end()) std::ranges::copy(block->values, row.begin());
    row = row.subspan(shape.size);
  }
}

absl::StatusOr<v1::ClassifierModel> TrainClassifier(const ClassifierTrainingSet& data,
                                                    v1::Validation& validation) {
  const OneVsRestOptions options{
      .costs = {data.settings.costs().begin(), data.settings.costs().end()},
      .folds = data.settings.folds(),
      .max_gram_rows = data.settings.max_gram_rows(),
      .seed = data.seed,
      .threads = data.threads};
  ASSIGN_OR_RETURN(const OneVsRest svms,
                   TrainOneVsRest(data.signatures, data.examples, data.labels, options));
  validation.set_cost(svms.cost);
  validation.set_mean_accuracy(MeanAccuracy(svms.held_out_scores, svms.held_out_labels));
  validation.set_mean_average_precision(
      MeanAveragePrecision(svms.held_out_scores, svms.held_out_labels));

  v1::ClassifierModel model;
  model.set_sharpness(FitSharpness(svms.held_out_scores, svms.held_out_labels));
  int column = 0;
  for (const BlockShape& shape : data.layout) {
    v1::ClassifierModel::BlockWeights& block = *model.add_blocks();
    block.set_name(shape.name);
    block.set_size(shape.size);
    Quantise(svms.weights.middleCols(column, shape.size), block);
    column += shape.size;
  }
  for (const float bias : svms.weights.col(column)) model.add_biases(bias);
  return model;
}

}  // namespace symbio
