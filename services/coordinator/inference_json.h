// The Open Inference Protocol's JSON, with its extension for binary tensor data.
#pragma once

#include <string_view>

#include "common/base/status.h"
#include "common/server/http_server.h"
#include "inference/inference.pb.h"

namespace symbio {

// The header that gives the length of the JSON, if tensors follow it.
inline constexpr const char* kJsonLengthHeader = "Inference-Header-Content-Length";

// `json_length` is that header's value, if any. JSON holds no bytes, so an image in it is base64.
absl::StatusOr<inference::ModelInferRequest> InferRequestFromJson(std::string_view body,
                                                                  std::string_view json_length);

// Each output is binary or not as `request` asks.
absl::StatusOr<HttpResponse> InferResponseToJson(const inference::ModelInferRequest& request,
                                                 const inference::ModelInferResponse& response);

HttpResponse MetadataToJson(const inference::ModelMetadataResponse& metadata);

// Of the server, or of `model`.
HttpResponse ReadinessToJson(bool ready, std::string_view model = {});

// HttpError's status and headers, with the body {"error": MESSAGE}.
HttpResponse InferenceError(const absl::Status& status);

}  // namespace symbio
