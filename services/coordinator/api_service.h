#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/model/model_store.h"
#include "common/stages/stages.h"

namespace grpc {
class CallbackServerContext;
}

namespace symbio {

// The stages with which to answer one call. They are dropped before the call ends.
using StageSource = std::function<Stages(const ModelVersion&, const grpc::CallbackServerContext&)>;

// Serves symbio.v1.SymbioService on `address` until the process is told to stop, working on up to
// `threads` images at once.
absl::Status ServeApi(std::vector<ModelVersion> models, StageSource stages, int threads,
                      const std::string& address);

}  // namespace symbio
