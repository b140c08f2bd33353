#include "common/learning/one_vs_rest.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/learning/metrics.h"
#include "common/learning/ridge.h"
#include "common/learning/svm_batches.h"

namespace symbio {
namespace {

constexpr int kBatchRows = 128;
constexpr int kMaxClassesTogether = 128;

// Deals whole groups to the folds, evenly within each class, until `max_rows` are dealt.
BatchPlan PlanBatches(std::span<const LabelledRow> examples, int max_rows,
                      const OneVsRestOptions& options) {
  std::map<int, std::vector<LabelledRow>> by_id;
  for (const LabelledRow& example : examples) by_id[example.group].push_back(example);
  std::vector<std::span<const LabelledRow>> groups;
  groups.reserve(by_id.size());
  for (const auto& [id, members] : by_id) groups.emplace_back(members);
  Random random = RandomStream(options.seed, 0);
  std::ranges::shuffle(groups, random);
  int taken = 0;
  for (int rows = 0; taken < groups.size() && rows < max_rows; ++taken)
    rows += groups[taken].size();
  groups.resize(taken);
  std::ranges::stable_sort(groups, {}, [](auto group) { return group.front().label; });

  BatchPlan plan;
  for (int fold = 0; fold < options.folds; ++fold) {
    std::vector<std::span<const LabelledRow>> dealt;
    for (int i = fold; i < groups.size(); i += options.folds) dealt.push_back(groups[i]);
    std::ranges::shuffle(dealt, random);
    const int start = plan.rows.size();
    for (const auto group : dealt) {
      for (const LabelledRow& example : group) {
        plan.rows.push_back(example.row);
        plan.labels.push_back(example.label);
        plan.groups.push_back(example.group);
      }
    }
    for (int at = start; at < plan.rows.size(); at += kBatchRows) {
      plan.batches.push_back({at, std::min<int>(kBatchRows, plan.rows.size() - at), fold});
    }
  }
  return plan;
}

// Splits the classes evenly into groups, for each of the folds in [first_fold, end_fold).
std::vector<SvmGroup> MakeGroups(const BatchPlan& plan, int classes, int first_fold, int end_fold) {
  const int count = (classes + kMaxClassesTogether - 1) / kMaxClassesTogether;
  std::vector<SvmGroup> groups;
  for (int fold = first_fold; fold < end_fold; ++fold) {
    for (int i = 0; i < count; ++i) {
      const int first = i * classes / count;
      groups.push_back(
          {first, fold, Matrix::Zero(plan.rows.size(), (i + 1) * classes / count - first)});
    }
  }
  return groups;
}

// Solves a group, and writes the scores of its held-out fold, if any, into `held_out`.
absl::Status SolveAndScore(const BatchPlan& plan, float cost, const OneVsRestOptions& options,
                           ScoreSource& scores, SvmGroup& group, Matrix& held_out) {
  Random random = RandomStream(options.seed, 1);
  RETURN_IF_ERROR(SolveGroup(plan, cost, options.tolerance, scores, group, random));
  for (const BatchPlan::Batch& batch : plan.batches) {
    if (batch.fold != group.held_out_fold) continue;
    ASSIGN_OR_RETURN(held_out.block(batch.start, group.first_class, batch.size, group.duals.cols()),
                     scores.Visit(batch));
  }
  return absl::OkStatus();
}

// Fills in the cost and the held-out scores.
absl::Status ChooseCost(const Matrix& gram, const BatchPlan& plan, int classes,
                        const OneVsRestOptions& options, OneVsRest& result) {
  std::vector<float> costs = options.costs;
  std::ranges::sort(costs);
  std::vector<Matrix> held_out(costs.size(), Matrix(gram.rows(), classes));
  std::vector<SvmGroup> groups = MakeGroups(plan, classes, 0, options.folds);
  RETURN_IF_ERROR(ParallelTry(groups.size(), options.threads, "Cross-validating C", [&](int i) {
    GramScores scores(gram, plan, groups[i]);
    for (int j = 0; j < costs.size(); ++j) {  // Each C starts from the last one's duals.
      RETURN_IF_ERROR(SolveAndScore(plan, costs[j], options, scores, groups[i], held_out[j]));
    }
    return absl::OkStatus();
  }));
  double best = -1;
  for (int j = 0; j < costs.size(); ++j) {
    if (const double accuracy = MeanAccuracy(held_out[j], plan.labels); accuracy > best) {
      best = accuracy;
      result.cost = costs[j];
      result.held_out_scores = std::move(held_out[j]);
    }
  }
  return absl::OkStatus();
}

// The targets are +1 and -1. They are fitted as 2 and 0, so that regularising favours "no".
absl::StatusOr<OneVsRest> LeastSquares(const RowStore& store, const BatchPlan& plan, Matrix& gram,
                                       int classes, const OneVsRestOptions& options) {
  Matrix targets = Matrix::Zero(gram.rows(), classes);
  for (int i = 0; i < plan.labels.size(); ++i) targets(i, plan.labels[i]) = 2;
  OneVsRest result{.held_out_labels = plan.labels, .held_out_rows = plan.rows};
  Matrix duals;
  double best = -1;
  Progress progress("Training the SVMs", options.costs.size() + 1);
  for (const float cost : std::set(options.costs.begin(), options.costs.end())) {
    ASSIGN_OR_RETURN(RidgeFit fit,
                     About(absl::StrCat("C = ", cost),
                           FitRidge(gram, targets, plan.groups, 0.5F / cost, options.threads)));
    if (const double accuracy = MeanAccuracy(fit.held_out, plan.labels); accuracy > best) {
      best = accuracy;
      result.cost = cost;
      result.held_out_scores = fit.held_out.array() - 1;
      duals = std::move(fit.duals);
    }
    progress.Advance();
  }
  gram = Matrix();
  WeightScores sums(store, plan, classes);
  RETURN_IF_ERROR(sums.AddDuals(duals));
  result.weights = sums.weights();
  result.weights.rightCols(1).array() -= 1;
  return result;
}

}  // namespace

absl::StatusOr<OneVsRest> TrainOneVsRest(const RowStore& store,
                                         std::span<const LabelledRow> examples, int classes,
                                         const OneVsRestOptions& options) {
  const bool streaming = examples.size() > options.max_gram_rows;
  BatchPlan plan = PlanBatches(examples, options.max_gram_rows / (streaming ? 2 : 1), options);
  ASSIGN_OR_RETURN(Matrix gram, GramMatrix(store, plan, options.threads));
  if (options.least_squares && !streaming) return LeastSquares(store, plan, gram, classes, options);
  OneVsRest result{.weights = Matrix(classes, store.columns() + 1)};
  RETURN_IF_ERROR(ChooseCost(gram, plan, classes, options, result));

  // If that was only a sample, the first fold is held out again, from everything.
  if (streaming) {
    gram = Matrix();
    plan = PlanBatches(examples, examples.size(), options);
    int held_out = 0;
    for (const BatchPlan::Batch& batch : plan.batches) held_out += batch.fold == 0 ? batch.size : 0;
    result.held_out_scores.resize(held_out, classes);
  }
  std::vector<SvmGroup> groups = MakeGroups(plan, classes, kNoFold, streaming ? 1 : 0);
  RETURN_IF_ERROR(ParallelTry(groups.size(), options.threads, "Training the SVMs", [&](int i) {
    SvmGroup& group = groups[i];
    GramScores from_gram(gram, plan, group);
    WeightScores from_weights(store, plan, group.duals.cols());
    ScoreSource& scores = streaming ? static_cast<ScoreSource&>(from_weights) : from_gram;
    RETURN_IF_ERROR(
        SolveAndScore(plan, result.cost, options, scores, group, result.held_out_scores));
    if (!streaming) {
      RETURN_IF_ERROR(from_weights.AddDuals(group.duals));
    }
    if (group.held_out_fold == kNoFold) {
      result.weights.middleRows(group.first_class, group.duals.cols()) = from_weights.weights();
    }
    return absl::OkStatus();
  }));
  result.held_out_labels.assign(plan.labels.begin(),
                                plan.labels.begin() + result.held_out_scores.rows());
  result.held_out_rows.assign(plan.rows.begin(), plan.rows.begin() + result.held_out_scores.rows());
  return result;
}

}  // namespace symbio
