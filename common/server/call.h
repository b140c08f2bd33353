#pragma once

#include <grpcpp/client_context.h>
#include <grpcpp/server_context.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "common/base/status.h"
#include "common/server/http_server.h"
#include "common/server/tracing.h"

namespace symbio {

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// One call that this server is answering: its deadline, its request id, and its part in the
// metrics, the log and the trace.
class Call {
 public:
  // `method` is the full name, as in "symbio.v1.SymbioService/Classify".
  Call(grpc::CallbackServerContext& context, std::string_view method);
  // It has no deadline, and is cancelled when its caller hangs up.
  Call(const HttpRequest& request, std::string_view method);

  // One item of a stream, with the stream's request id, and under its span.
  Call(const Call& stream, std::string_view method);

  // Empty if the caller did not send it.
  std::string_view Header(std::string_view name) const;
  const std::string& request_id() const { return request_id_; }
  std::chrono::system_clock::time_point deadline() const;

  // Fails once the caller has cancelled or the deadline has passed.
  absl::Status Wanted() const;

  // For a call made on this one's behalf. It carries the cancellation, the request id and the
  // trace, and expires with this one or after `limit`.
  std::unique_ptr<grpc::ClientContext> NewClientContext(std::chrono::milliseconds limit) const;

  // Names the model in the log.
  void SetModel(std::string_view name, int version);

  // Counts, logs and traces the outcome. Call it once, before the context ends.
  void End(const absl::Status& status);

  // Ends a gRPC call, and returns what to tell gRPC.
  grpc::Status Conclude(const absl::Status& status);

 private:
  // One of these is set.
  grpc::CallbackServerContext* grpc_ = nullptr;
  const HttpRequest* http_ = nullptr;
  std::string_view method_;
  std::string request_id_;
  Span span_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string model_;
};

}  // namespace symbio
