// The steps of training that deal with whole photos: learning to find objects, and finding them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "services/detector/finder_training.h"
#include "tools/training/training_set.h"

namespace symbio {

// An object's mask, given its number and its view.
using MaskSource = std::function<absl::StatusOr<Mask>(int, const View&)>;

// `photos`, in rising order, each scaled to `side_px`. Without `masks`, they have no foreground.
absl::StatusOr<std::vector<SegmentedScene>> LoadScenes(const TrainingSet& data,
                                                       std::span<const int> photos, int side_px,
                                                       const MaskSource& masks = nullptr);

// Every object's box, after searching `photos`. In those, a boxed object takes the box that
// overlaps its own most, if one does by enough. An unboxed one then takes the best that is left, or
// else the whole frame.
absl::StatusOr<v1::ObjectBoxes> FindBoxes(const TrainingSet& data, std::span<const int> photos,
                                          const Finder& finder);

// Every object's box, with those that the data lacks from `finder`.
absl::StatusOr<v1::ObjectBoxes> CompleteBoxes(const TrainingSet& data, const Finder& finder);

// The same without a finder to start from. Rounds alternate between segmenting the objects in their
// boxes, and finding boxes with a finder that is learnt from those masks. The first round takes the
// boxed photos if there are enough, and otherwise the middle of each.
absl::StatusOr<v1::ObjectBoxes> DiscoverBoxes(const TrainingSet& data,
                                              const v1::Settings& settings);

}  // namespace symbio
