#pragma once

#include <string>

#include "services/coordinator/api_service.h"

namespace symbio {

// Where the other four services are: each a gRPC target, or a comma-separated list of HOST:PORT.
struct FleetTargets {
  std::string detector;
  std::string segmenter;
  std::string encoder;
  std::string classifier;
};

// Stages that call the fleet. Each call inherits the deadline and the cancellation of the public
// call that it serves.
StageSource RemoteStages(const FleetTargets& targets);

}  // namespace symbio
