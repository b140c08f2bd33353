#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/learning/row_store.h"
#include "common/math/matrix.h"

namespace symbio {

struct LabelledRow {
  int row;  // In the store.
  int label;
  int group;  // Rows of one group, such as a photo and its mirror image, stay in one fold.
};

struct OneVsRestOptions {
  std::vector<float> costs = {1};  // The candidates for C.
  // Minimises the squared error in place of the hinge loss, if the examples share one Gram matrix.
  // Each group is then a fold of its own.
  bool least_squares = false;
  int folds = 3;
  // Up to this many examples share one Gram matrix. With more, C is chosen on a sample of half this
  // size, and the SVMs stream the examples from disk.
  int max_gram_rows = 16384;
  float tolerance = 0.1F;  // Of the dual's projected gradient, in margins.
  uint64_t seed = 0;
  int threads = 1;
};

struct OneVsRest {
  Matrix weights;  // Classes x (length + 1), with the bias last.
  float cost = 0;
  // Each example's scores from the SVMs that did not train on its fold, its label and its row.
  // When streaming, only the first fold's.
  Matrix held_out_scores;
  std::vector<int> held_out_labels;
  std::vector<int> held_out_rows;
};

// Trains a linear SVM for each class against the rest, with the smallest C that gives
// the best cross-validated mean accuracy. The result does not depend on the thread count.
absl::StatusOr<OneVsRest> TrainOneVsRest(const RowStore& store,
                                         std::span<const LabelledRow> examples, int classes,
                                         const OneVsRestOptions& options);

}  // namespace symbio
