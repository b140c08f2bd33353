#pragma once

#include <functional>
#include <memory>

#include "common/server/http_server.h"

namespace symbio {

// Serves /livez, /readyz and /metrics in plain HTTP. `readiness` is OK, or says why not; it is
// called from several threads.
absl::StatusOr<std::unique_ptr<HttpServer>> StartAdmin(
    const Address& address, const std::function<absl::Status()>& readiness);

}  // namespace symbio
