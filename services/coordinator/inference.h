// Symbio as a model of the Open Inference Protocol (KServe v2), whatever carries the messages.
// docs/kserve.md lists the tensors.
#pragma once

#include "inference/inference.pb.h"
#include "services/coordinator/api.h"

namespace symbio {

// The names under which calls are counted, logged and traced.
inline constexpr std::string_view kServerMetadata = "inference.GRPCInferenceService/ServerMetadata";
inline constexpr std::string_view kModelMetadata = "inference.GRPCInferenceService/ModelMetadata";
inline constexpr std::string_view kModelReady = "inference.GRPCInferenceService/ModelReady";
inline constexpr std::string_view kModelInfer = "inference.GRPCInferenceService/ModelInfer";

inference::ServerMetadataResponse ServerMetadata();

// `version` is empty, a number or an alias.
absl::StatusOr<inference::ModelMetadataResponse> ModelMetadata(const Api& api,
                                                               const std::string& name,
                                                               const std::string& version);

// The outputs are in `raw_output_contents`. Call it on the pool.
absl::StatusOr<inference::ModelInferResponse> Infer(const Api& api, Call& call,
                                                    const inference::ModelInferRequest& request);

}  // namespace symbio
