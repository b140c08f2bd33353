#pragma once

#include <string_view>

#include "common/image/mask.h"
#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

// The photo with each object's mask, parts and best label drawn on it. The background is dimmed.
// Large photos are scaled down.
absl::StatusOr<Image> DrawAnswer(std::string_view photo, const v1::ClassifyResponse& response);

}  // namespace symbio
