#include "common/server/replicas.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/server/rpc.h"

namespace symbio {

std::vector<std::shared_ptr<grpc::Channel>> OpenChannels(const std::string& target) {
  grpc::ChannelArguments arguments;
  for (const auto& [name, value] : LeanTransport()) arguments.SetInt(name, value);
  arguments.SetInt(GRPC_ARG_MINIMAL_STACK, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  // gRPC would wait up to two minutes before it tried a restarted server again.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A proxy named in the environment is for the internet, not for the fleet.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);

  std::vector<std::string_view> addresses = absl::StrSplit(target, ',', absl::SkipWhitespace());
  // These two schemes have commas of their own.
  if (addresses.empty() || target.starts_with("ipv4:") || target.starts_with("ipv6:"))
    addresses = {target};
  std::vector<std::shared_ptr<grpc::Channel>> channels;
  for (const std::string_view address : addresses) {
    channels.push_back(grpc::CreateCustomChannel(std::string(absl::StripAsciiWhitespace(address)),
                                                 grpc::InsecureChannelCredentials(), arguments));
    channels.back()->GetState(/*try_to_connect=*/true);
  }
  return channels;
}

}  // namespace symbio
