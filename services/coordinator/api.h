#pragma once

#include <functional>

#include "common/server/security.h"
#include "common/server/worker_pool.h"
#include "services/coordinator/model_registry.h"

namespace symbio {

// What every protocol of the public API does alike. Thread-safe.
class Api {
 public:
  // `tokens` may be null.
  Api(const ModelRegistry& models, const Tokens* tokens, WorkerPool& pool,
      std::function<absl::Status()> readiness)
      : models_(models), tokens_(tokens), pool_(pool), readiness_(std::move(readiness)) {}

  const ModelRegistry& models() const { return models_; }
  WorkerPool& pool() const { return pool_; }
  absl::Status Readiness() const { return readiness_(); }

  absl::Status Authenticate(const Call& call) const;

  // With the model that the request names, or with `model`. Call these on the pool.
  absl::StatusOr<v1::ClassifyResponse> Classify(Call& call,
                                                const v1::ClassifyRequest& request) const;
  static absl::StatusOr<v1::ClassifyResponse> Classify(Call& call, const ServedModel& model,
                                                       const v1::ClassifyRequest& request);

 private:
  const ModelRegistry& models_;
  const Tokens* tokens_;
  WorkerPool& pool_;
  std::function<absl::Status()> readiness_;
};

}  // namespace symbio
