#pragma once

#include <memory>

#include "common/server/call.h"
#include "common/server/replicas.h"
#include "common/stages/stages.h"
#include "symbio/v1/stages.pb.h"

namespace symbio {

struct Fleet {
  std::unique_ptr<Replicas> detector;
  std::unique_ptr<Replicas> segmenter;
  std::unique_ptr<Replicas> encoder;
  std::unique_ptr<Replicas> classifier;
};

// Stages that call the fleet on behalf of `call`, with its deadline and its cancellation. A call or
// a stream that breaks is made again on another replica. `fleet` and `call` must outlive them.
Stages RemoteStages(const Fleet& fleet, const v1::ModelRef& model, const Call& call);

}  // namespace symbio
