// The HTTP adapter of the public API, which openapi.yaml describes, and the web page.
#pragma once

#include <vector>

#include "common/server/http_server.h"
#include "services/coordinator/api.h"

namespace symbio {

std::vector<HttpRoute> ApiRoutes(const Api& api);

// Authenticates, reads the body, and runs `answer` on the pool when its turn comes.
absl::StatusOr<HttpResponse> AnswerUpload(
    const Api& api, const Call& call, HttpRequest& request,
    const std::function<absl::StatusOr<HttpResponse>(HttpBody)>& answer);

}  // namespace symbio
