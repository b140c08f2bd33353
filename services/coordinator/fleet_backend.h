#pragma once

#include <future>

#include "services/coordinator/model_registry.h"
#include "services/coordinator/remote_stages.h"

namespace symbio {

// Runs the stages on the workers, and asks them to load each version before it is served.
class FleetBackend : public Backend {
 public:
  // Gives the workers a moment to connect, so that the first versions can be ready at once.
  explicit FleetBackend(Fleet fleet);

  absl::StatusOr<StageSource> Prepare(const ModelVersion& version, Quorum quorum) override;
  std::vector<absl::Status> Keep(const std::vector<ModelVersion>& versions) override;

 private:
  std::array<Replicas*, 4> services() const;

  Fleet fleet_;
  std::vector<std::future<absl::Status>> keeping_;
};

}  // namespace symbio
