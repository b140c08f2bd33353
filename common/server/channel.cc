#include "common/server/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/support/channel_arguments.h>

#include <climits>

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

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& target, const ChannelOptions& options,
                                           const std::string& name) {
  grpc::ChannelArguments arguments;
  for (const auto& [key, value] : LeanTransport()) arguments.SetInt(key, value);
  arguments.SetInt(GRPC_ARG_MINIMAL_STACK, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetInt(GRPC_ARG_CLIENT_IDLE_TIMEOUT_MS, INT_MAX);
  // gRPC would wait up to two minutes before it tried a restarted server again.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // A proxy named in the environment is for the internet, not for the fleet.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (const int half_ms = static_cast<int>(500 * options.keepalive_seconds); half_ms > 0) {
    for (const char* key :
         {GRPC_ARG_KEEPALIVE_TIME_MS, GRPC_ARG_KEEPALIVE_TIMEOUT_MS, "grpc.http2.ping_timeout_ms"})
      arguments.SetInt(key, half_ms);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  }
  if (!name.empty()) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, name);
    arguments.SetSslTargetNameOverride(name);
  }
  std::shared_ptr<grpc::Channel> channel =
      grpc::CreateCustomChannel(target, options.credentials, arguments);
  channel->GetState(/*try_to_connect=*/true);
  return channel;
}

}  // namespace symbio
