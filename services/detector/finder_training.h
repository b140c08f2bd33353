#pragma once

#include <span>
#include <vector>

#include "services/detector/finder.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

// A whole photo, with what is known of its objects.
struct SegmentedScene {
  Image pixels;
  Mask foreground;            // Of the same size.
  std::vector<Box> objects;   // None, for a photo of something else.
  std::vector<Box> doubtful;  // Areas that count neither for nor against.
};

// Also trains on pairs of the scenes put side by side and on pieces of their background, so that
// the finder does not learn that a photo has exactly one object. `scenes` must not be empty.
Finder TrainFinder(std::vector<SegmentedScene> scenes, const v1::FinderSettings& settings,
                   uint64_t seed, int threads);

}  // namespace symbio
