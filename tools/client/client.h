#pragma once

#include <functional>
#include <string>

#include "common/base/status.h"
#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

// Thread-safe.
using ClassifyFunction =
    std::function<absl::StatusOr<v1::ClassifyResponse>(const v1::ClassifyRequest&)>;

// Calls SymbioService.Classify at `target`: a gRPC target, or a comma-separated list of HOST:PORT.
ClassifyFunction ConnectTo(const std::string& target);

}  // namespace symbio
