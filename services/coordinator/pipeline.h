#pragma once

#include <functional>

#include "common/model/model_store.h"
#include "common/stages/stages.h"
#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

// Told how many rounds an object's fit took. An error abandons the request.
using FitObserver = std::function<absl::Status(int rounds)>;

// Answers `request` with `model`, whose stages `stages` must be: finds the objects if it has no
// boxes, and for each crops, fits, encodes and scores. The request's `model` field is the caller's
// to resolve. A fault in the request is INVALID_ARGUMENT.
absl::StatusOr<v1::ClassifyResponse> Classify(const ModelVersion& model, const Stages& stages,
                                              const v1::ClassifyRequest& request,
                                              const FitObserver& after_fit = nullptr);

}  // namespace symbio
