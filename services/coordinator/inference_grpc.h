#pragma once

#include <memory>

#include "services/coordinator/api.h"

namespace grpc {
class Service;
}

namespace symbio {

// The gRPC adapter of the Open Inference Protocol.
std::unique_ptr<grpc::Service> NewInferenceService(const Api& api);

}  // namespace symbio
