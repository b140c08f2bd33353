// A family is a set of models that differ only in their classifiers, and so can share the fit and
// the signature of each object.
#pragma once

#include <span>
#include <vector>

#include "common/math/matrix.h"
#include "tools/datasets/survey.h"
#include "tools/local/local_model.h"
#include "tools/tables/steadiness.h"

namespace symbio {

struct ObjectInPhoto {
  const SoundPhoto* photo;
  int index;

  const LabelledObject& object() const { return photo->objects[index]; }
};

// Each matrix has a row for each object.
struct FamilyScores {
  std::vector<Matrix> scores;  // Each member's margins.
  Matrix placements;           // For PlacedObjects.
};

// Classifies each object once, as `symbio eval` does, and scores its signature with every member.
// Fails unless the manifests show the same labels and the same files but for the classifier.
absl::StatusOr<FamilyScores> ScoreFamily(std::span<const LocalModel> members,
                                         std::span<const ObjectInPhoto> objects, int threads);

std::vector<PlacedObject> PlacedObjects(std::span<const ObjectInPhoto> objects,
                                        const Matrix& placements);

}  // namespace symbio
