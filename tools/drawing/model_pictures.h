// Pictures of one component of a part model: on the left its root, and on the right its parts,
// each at its anchor.
#pragma once

#include "services/detector/dpm.h"

namespace symbio {

// Each cell shows the edges that its positive weights look for.
Image DrawFilters(const Component& component);

// White expects foreground, and black background.
Image DrawSaliency(const Component& component);

}  // namespace symbio
