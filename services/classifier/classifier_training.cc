#include "services/classifier/classifier_training.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/learning/metrics.h"
#include "services/classifier/doubt_training.h"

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

bool IsScored(const BlockShape& shape, const v1::ClassifierSettings& settings) {
  const bool foreground = shape.name.starts_with(kForegroundName);
  return settings.regions() !=
         (foreground ? v1::ClassifierSettings::PARTS : v1::ClassifierSettings::FOREGROUND);
}

// The foreground's blocks come first, so those that are scored lie together.
RowStore ScoredColumns(const ClassifierTrainingSet& data) {
  int first = 0;
  int count = 0;
  for (const BlockShape& shape : data.layout) {
    if (IsScored(shape, data.settings)) count += shape.size;
    if (count == 0) first += shape.size;
  }
  return data.signatures.Columns(first, count);
}

// A class that is left out all at once is always missed, which says nothing of the final SVMs.
std::vector<int> TellingRows(const UnseenScores& known, std::span<const LabelledRow> examples) {
  std::map<int, std::set<int>> groups;
  for (const LabelledRow& example : examples) groups[example.label].insert(example.group);
  const bool any =
      std::ranges::any_of(groups, [](const auto& own) { return own.second.size() > 1; });
  std::vector<int> rows;
  for (int i = 0; i < known.labels.size(); ++i) {
    if (!any || groups[known.labels[i]].size() > 1) rows.push_back(i);
  }
  if (rows.empty()) rows.push_back(0);
  return rows;
}

void Record(const UnseenScores& known, v1::Validation& validation) {
  validation.set_mean_accuracy(MeanAccuracy(known.scores, known.labels));
  validation.set_mean_average_precision(MeanAveragePrecision(known.scores, known.labels));
  for (int label = 0; label < known.scores.cols(); ++label) validation.add_classes();
  for (int i = 0; i < known.labels.size(); ++i) {
    v1::Validation::ClassFigures& figures = *validation.mutable_classes(known.labels[i]);
    figures.set_objects(figures.objects() + 1);
    figures.set_right(figures.right() + (BestClass(known.scores, i) == known.labels[i] ? 1 : 0));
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
      .least_squares = data.settings.loss() == v1::ClassifierSettings::SQUARED,
      .folds = data.settings.folds(),
      .max_gram_rows = data.settings.max_gram_rows(),
      .seed = data.seed,
      .threads = data.threads};
  ASSIGN_OR_RETURN(OneVsRest svms,
                   TrainOneVsRest(ScoredColumns(data), data.examples, data.labels, options));
  UnseenScores known{std::move(svms.held_out_scores), {}, svms.held_out_labels};
  std::vector<int> originals;
  for (const int row : svms.held_out_rows) {
    if (row % data.copies == 0) originals.push_back(known.evidence.size());
    known.evidence.push_back(data.evidence.empty() ? Evidence() : data.evidence[row]);
  }
  std::vector<int> sizes(data.labels);
  for (const LabelledRow& example : data.examples) ++sizes[example.label];
  const std::vector<int> telling = TellingRows(known, data.examples);
  const RowVector shifts = BalancingShifts(known.Rows(telling), sizes);
  known.scores.rowwise() += shifts;
  svms.weights.rightCols(1) += shifts.transpose();
  validation.set_cost(svms.cost);
  Record(known.Rows(originals), validation);

  v1::ClassifierModel model;
  FitDoubt(known.Rows(telling), data.background, data.settings.unknown_share(), model);
  int column = 0;
  for (const BlockShape& shape : data.layout) {
    v1::ClassifierModel::BlockWeights& block = *model.add_blocks();
    block.set_name(shape.name);
    block.set_size(shape.size);
    if (!IsScored(shape, data.settings)) continue;
    Quantise(svms.weights.middleCols(column, shape.size), block);
    column += shape.size;
  }
  for (const float bias : svms.weights.col(column)) model.add_biases(bias);
  return model;
}

}  // namespace symbio
