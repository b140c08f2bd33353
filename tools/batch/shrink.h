#pragma once

#include "tools/client/client.h"

namespace symbio {

// Classifies `request`, which has at most one box. A photo past `limits` is sent as a PNG: cut down
// to the box and its surroundings, and then halved until it fits. The answer's boxes and size are
// those of the original.
absl::StatusOr<v1::ClassifyResponse> ClassifyWithin(const v1::RequestLimits& limits,
                                                    const ClassifyFunction& classify,
                                                    v1::ClassifyRequest request);

}  // namespace symbio
