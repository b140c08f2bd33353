#include "common/server/rpc.h"

#include <exception>

namespace symbio {

std::vector<std::pair<const char*, int>> LeanTransport() {
  // A view crosses in one frame and one window, so neither probes nor window updates are needed.
  constexpr int kViewBytes = 1 << 20;
  return {{GRPC_ARG_HTTP2_BDP_PROBE, 0},
          {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 * kViewBytes},
          {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kViewBytes},
          {GRPC_ARG_ENABLE_CHANNELZ, 0},
          {GRPC_ARG_ENABLE_RETRIES, 0}};
}

grpc::Status ToGrpc(const absl::Status& status) {
  // A status travels in a header, which peers cap at 8 kB, and may triple in its encoding.
  constexpr size_t kMaxMessageBytes = 2000;
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kMaxMessageBytes))};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::Status RunHandler(const grpc::CallbackServerContext& context,
                        const std::function<absl::Status()>& handler) {
  if (context.IsCancelled()) return absl::CancelledError("the call was cancelled or has expired");
  try {
    return handler();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

grpc::ServerUnaryReactor* ServeUnary(grpc::CallbackServerContext* context, WorkerPool& pool,
                                     std::function<absl::Status()> handler) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  pool.Submit([context, reactor, handler = std::move(handler)] {
    reactor->Finish(ToGrpc(RunHandler(*context, handler)));
  });
  return reactor;
}

}  // namespace symbio
