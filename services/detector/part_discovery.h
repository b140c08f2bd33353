#pragma once

#include <map>

#include "services/detector/dpm.h"

namespace symbio {

// Gives `component`, whose root has its filter and saliency, `count` square parts. Each in turn
// covers the most that is left of the root filter's energy times its probability of being
// foreground (Chai et al., section 3.2), and starts as that piece of the root at twice the
// resolution. `side_cells` must fit in the root. A part whose index is in `centres` lies there
// instead, in part cells from the root's top left, or as near as fits.
void DiscoverParts(int count, int side_cells, Component& component,
                   const std::map<int, cv::Point2d>& centres = {});

}  // namespace symbio
