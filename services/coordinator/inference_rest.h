#pragma once

#include <vector>

#include "common/server/http_server.h"
#include "services/coordinator/api.h"

namespace symbio {

// The HTTP adapter of the Open Inference Protocol: the paths under /v2.
std::vector<HttpRoute> InferenceRoutes(const Api& api);

}  // namespace symbio
