#include "common/learning/svm_batches.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/learning/linear_svm.h"
#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr int kMaxEpochs = 200;
constexpr int kPassesPerVisit = 3;
constexpr int kGramTileRows = 512;

absl::Status ReadExamples(const RowStore& store, const BatchPlan& plan, int start, int count,
                          Matrix& examples) {
  examples.resize(count, store.columns() + 1);
  for (int i = 0; i < count; ++i) {
    RETURN_IF_ERROR(store.Read(plan.rows[start + i], Row(examples, i).first(store.columns())));
    examples(i, store.columns()) = 1;
  }
  return absl::OkStatus();
}

// Descends on one class's duals within a batch, keeping its `scores` current. Returns the largest
// violation met.
float Descend(const Matrix& similarities, std::span<const int> labels, int label, float cost,
              std::span<float> duals, std::span<float> scores) {
  float violation = 0;
  for (int pass = 0; pass < kPassesPerVisit; ++pass) {
    for (int i = 0; i < duals.size(); ++i) {
      const float sign = labels[i] == label ? 1 : -1;
      const float dual =
          sign * DualStep(sign * duals[i], sign * scores[i], similarities(i, i), cost, violation);
      if (dual == duals[i]) continue;
      AddScaled(dual - duals[i], Row(similarities, i), scores);
      duals[i] = dual;
    }
  }
  return violation;
}

}  // namespace

GramScores::GramScores(const Matrix& gram, const BatchPlan& plan, const SvmGroup& group)
    : gram_(gram), duals_(group.duals) {
  for (const BatchPlan::Batch& batch : plan.batches) {
    if (batch.fold != group.held_out_fold) continue;
    if (held_out_end_ == 0) held_out_start_ = batch.start;
    held_out_end_ = batch.start + batch.size;
  }
}

absl::StatusOr<Matrix> GramScores::Visit(const BatchPlan::Batch& batch) {
  batch_ = batch;
  const auto rows = gram_.middleRows(batch.start, batch.size);
  const Eigen::Index after = gram_.cols() - held_out_end_;
  Matrix scores = Product(rows.leftCols(held_out_start_), duals_.topRows(held_out_start_));
  Multiply(rows.rightCols(after), duals_.bottomRows(after), scores, {.accumulate = true});
  return scores;
}

Matrix GramScores::Similarities() {
  return gram_.block(batch_.start, batch_.start, batch_.size, batch_.size);
}

WeightScores::WeightScores(const RowStore& store, const BatchPlan& plan, int classes)
    : store_(store), plan_(plan), weights_(Matrix::Zero(classes, store.columns() + 1)) {}

absl::StatusOr<Matrix> WeightScores::Visit(const BatchPlan::Batch& batch) {
  start_ = batch.start;
  RETURN_IF_ERROR(ReadExamples(store_, plan_, batch.start, batch.size, examples_));
  return Product(examples_, weights_, {.transpose_b = true});
}

Matrix WeightScores::Similarities() {
  Matrix& known = similarities_[start_];
  if (known.size() == 0) known = Product(examples_, examples_, {.transpose_b = true});
  return known;
}

void WeightScores::Update(const Matrix& change) {
  Multiply(change, examples_, weights_, {.transpose_a = true, .accumulate = true});
}

absl::Status WeightScores::AddDuals(const Matrix& duals) {
  for (const BatchPlan::Batch& batch : plan_.batches) {
    RETURN_IF_ERROR(ReadExamples(store_, plan_, batch.start, batch.size, examples_));
    Update(duals.middleRows(batch.start, batch.size));
  }
  return absl::OkStatus();
}

absl::StatusOr<Matrix> GramMatrix(const RowStore& store, const BatchPlan& plan, int threads) {
  const int size = plan.rows.size();
  std::vector<std::pair<int, int>> tiles;
  for (int top = 0; top < size; top += kGramTileRows) {
    for (int left = 0; left <= top; left += kGramTileRows) tiles.emplace_back(top, left);
  }
  Matrix gram(size, size);
  RETURN_IF_ERROR(ParallelTry(tiles.size(), threads, "Comparing signatures", [&](int i) {
    const auto [top, left] = tiles[i];
    Matrix a;
    Matrix b;
    RETURN_IF_ERROR(ReadExamples(store, plan, top, std::min(kGramTileRows, size - top), a));
    RETURN_IF_ERROR(ReadExamples(store, plan, left, std::min(kGramTileRows, size - left), b));
    const Matrix tile = Product(a, b, {.transpose_b = true});
    gram.block(top, left, a.rows(), b.rows()) = tile;
    gram.block(left, top, b.rows(), a.rows()) = tile.transpose();
    return absl::OkStatus();
  }));
  return gram;
}

absl::Status SolveGroup(const BatchPlan& plan, float cost, float tolerance, ScoreSource& scores,
                        SvmGroup& group, Random& random) {
  for (int epoch = 0; epoch < kMaxEpochs; ++epoch) {
    float violation = 0;
    for (const int index : Permutation(plan.batches.size(), random)) {
      const BatchPlan::Batch& batch = plan.batches[index];
      if (batch.fold == group.held_out_fold) continue;
      ASSIGN_OR_RETURN(const Matrix visited, scores.Visit(batch));
      const Matrix similarities = scores.Similarities();
      auto stored = group.duals.middleRows(batch.start, batch.size);
      Matrix class_scores = visited.transpose();
      Matrix class_duals = stored.transpose();
      const auto labels = std::span(plan.labels).subspan(batch.start, batch.size);
      for (int i = 0; i < class_duals.rows(); ++i) {
        violation = std::max(violation, Descend(similarities, labels, group.first_class + i, cost,
                                                Row(class_duals, i), Row(class_scores, i)));
      }
      scores.Update(class_duals.transpose() - stored);
      stored = class_duals.transpose();
    }
    if (violation < tolerance) break;
  }
  return absl::OkStatus();
}

}  // namespace symbio
