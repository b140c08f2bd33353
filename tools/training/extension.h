// Adding classes or photos to a model.
#pragma once

#include <string>
#include <vector>

#include "common/base/status.h"
#include "symbio/v1/model.pb.h"
#include "tools/training/training_set.h"

namespace symbio {

// Fails if `settings` differ from the model's in anything that its signatures depend on, or in
// a finder that it has.
absl::Status CheckKeptSettings(const v1::Manifest& model, const v1::Settings& settings);

// The SVMs are trained afresh, so `data` must still hold what the model learnt from. Fails if it
// lacks one of the model's labels, and warns if it lacks some of its photos.
absl::Status CheckKeptData(const v1::Manifest& model, const v1::SplitRecord& split,
                           const TrainingSet& data);

struct ClassChange {
  std::string label;
  v1::Validation::ClassFigures before;
  v1::Validation::ClassFigures after;
};

// Whether the two models' figures come from one method of cross-validation.
bool ValidatedAlike(const v1::Manifest& before, const v1::Manifest& after);

double Accuracy(const v1::Validation::ClassFigures& figures);

// The classes whose cross-validated accuracy fell, by most first.
std::vector<ClassChange> WorseClasses(const v1::Manifest& before, const v1::Manifest& after);

}  // namespace symbio
