// Parses what callers send. A few bytes can stand for a value that takes many, so the values are
// counted first, and a message of very many is refused unparsed.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <string_view>

#include "absl/status/status.h"

namespace symbio {

absl::Status ParseMessage(const grpc::ByteBuffer& bytes, google::protobuf::Message& message);

// Protobuf's JSON mapping.
absl::Status ParseJson(std::string_view json, google::protobuf::Message& message);

// For what another parser will read.
absl::Status CheckValues(int64_t count);
absl::Status CheckJsonValues(std::string_view json);

absl::Status Serialize(const google::protobuf::Message& message, grpc::ByteBuffer& bytes);

}  // namespace symbio
