#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "common/base/status.h"

namespace symbio {

// `message` with the proto's own field names, and with zeros and empty lists written out. On one
// line, without a line end, unless `indent`.
absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message, bool indent = false);

}  // namespace symbio
