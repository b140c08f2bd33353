#pragma once

#include "services/detector/dpm.h"

namespace symbio {

// Gives `component`, whose root has its filter and saliency, `count` square parts. Each in turn
// covers the most that is left of the root filter's energy times its probability of being
// foreground (Chai et al., section 3.2), and starts as that piece of the root at twice the
// resolution. `side_cells` must fit in the root.
void DiscoverParts(int count, int side_cells, Component& component);

}  // namespace symbio
