// Makes an HTTP request a Call like any other, with its request id, metrics, log line and trace.
#pragma once

#include <functional>

#include "common/server/call.h"
#include "common/server/http_server.h"

namespace symbio {

// The HTTP status that stands for an error, with the body {"error": {"code", "status", "message"}}.
HttpResponse HttpError(const absl::Status& status);

// Runs `answer` as a call of `method`. `describe` gives the response to an error.
HttpResponse ServeHttp(HttpRequest& request, std::string_view method,
                       const std::function<absl::StatusOr<HttpResponse>(Call&)>& answer,
                       HttpResponse (*describe)(const absl::Status&) = HttpError);

}  // namespace symbio
