// Dual coordinate descent for many one-against-rest SVMs at once. It visits the examples in
// batches, so that the scores of every SVM come from one matrix product a batch.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "common/base/random.h"
#include "common/learning/row_store.h"
#include "common/math/matrix.h"

namespace symbio {

// Examples in the order in which the solver keeps them, with each fold's in one stretch.
struct BatchPlan {
  struct Batch {
    int start;
    int size;
    int fold;
  };

  std::vector<int> rows;  // For each example, its row of the store.
  std::vector<int> labels;
  std::vector<int> groups;  // A group's examples are neighbours.
  std::vector<Batch> batches;
};

inline constexpr int kNoFold = -1;

// The SVMs of a range of classes, trained on every fold but one.
struct SvmGroup {
  int first_class = 0;
  int held_out_fold = kNoFold;
  Matrix duals;  // Examples x classes, each with its example's sign.
};

// How the solver learns a group's scores. Every example has one more feature, of 1, for the bias.
class ScoreSource {
 public:
  virtual ~ScoreSource() = default;

  // Moves to `batch`, and returns its examples' scores.
  virtual absl::StatusOr<Matrix> Visit(const BatchPlan::Batch& batch) = 0;
  // The dot products within the current batch.
  virtual Matrix Similarities() = 0;
  // Takes note of a change to the current batch's duals.
  virtual void Update(const Matrix& change) = 0;
};

// Scores from the Gram matrix of the plan's examples: a visit costs examples x classes a row.
class GramScores : public ScoreSource {
 public:
  GramScores(const Matrix& gram, const BatchPlan& plan, const SvmGroup& group);

  absl::StatusOr<Matrix> Visit(const BatchPlan::Batch& batch) override;
  Matrix Similarities() override;
  void Update(const Matrix& /*change*/) override {}

 private:
  const Matrix& gram_;
  const Matrix& duals_;
  int held_out_start_ = 0;  // The duals of this stretch are zero.
  int held_out_end_ = 0;
  BatchPlan::Batch batch_{};
};

// Scores from explicit weights, reading each batch from disk: a visit costs length x classes a
// row, however many examples there are. The weights start at zero.
class WeightScores : public ScoreSource {
 public:
  WeightScores(const RowStore& store, const BatchPlan& plan, int classes);

  absl::StatusOr<Matrix> Visit(const BatchPlan::Batch& batch) override;
  Matrix Similarities() override;
  void Update(const Matrix& change) override;

  // Adds the weights that `duals` stand for.
  absl::Status AddDuals(const Matrix& duals);

  // Classes x (length + 1), with the bias last.
  const Matrix& weights() const { return weights_; }

 private:
  const RowStore& store_;
  const BatchPlan& plan_;
  Matrix weights_;
  int start_ = 0;  // Of the current batch.
  Matrix examples_;
  std::map<int, Matrix> similarities_;  // By the batch's start.
};

absl::StatusOr<Matrix> GramMatrix(const RowStore& store, const BatchPlan& plan, int threads);

// Improves `group.duals`, which must be within `cost`, until no example is further than
// `tolerance` from its optimality condition. `scores` must agree with them.
absl::Status SolveGroup(const BatchPlan& plan, float cost, float tolerance, ScoreSource& scores,
                        SvmGroup& group, Random& random);

}  // namespace symbio
