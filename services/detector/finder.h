// Finds the objects in a whole photo. Forests map its foreground, each pass refining the last one's
// map (auto-context; Tu, 2008), and each blob of the map gets a score and a box.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/base/status.h"
#include "common/learning/forest.h"
#include "common/stages/types.h"
#include "services/detector/scene_cues.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// Runs `passes` on `cues`, and returns each cell's chance of being foreground. There must be one.
cv::Mat1f MapForeground(std::span<const Forest> passes, SceneCues& cues);

struct Finder {
  std::vector<Forest> passes;  // With none, nothing is found.
  Forest score;
  std::array<Forest, 4> margins;  // Left, top, right and bottom.

  // At most kMaxDetections, best first.
  std::vector<Detection> Find(const Image& photo) const;
};

v1::FinderModel ToMessage(const Finder& finder);
absl::StatusOr<Finder> FromMessage(const v1::FinderModel& message);

}  // namespace symbio
