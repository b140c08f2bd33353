#include "tools/client/client.h"

#include <grpcpp/client_context.h>

#include <chrono>
#include <thread>

#include "common/server/call.h"
#include "common/server/channel.h"
#include "common/server/security.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {

absl::StatusOr<ClassifyFunction> ConnectTo(const ClientOptions& options) {
  constexpr std::chrono::minutes kDeadline(2);
  constexpr std::chrono::milliseconds kPause(250);
  constexpr int kMaxReconnections = 2;
  std::string authorization;
  if (!options.token_file.empty()) {
    ASSIGN_OR_RETURN(const std::vector<std::string> tokens, ReadTokens(options.token_file));
    if (tokens.empty())
      return InvalidArgument(options.token_file.string(), ": there is no token here");
    authorization = "Bearer " + tokens.front();
  }
  ASSIGN_OR_RETURN(const auto credentials, ClientCredentials(options.tls));
  const auto stub =
      std::make_shared<v1::SymbioService::Stub>(OpenChannel(options.target, {credentials}));
  return [=](const v1::ClassifyRequest& request) -> absl::StatusOr<v1::ClassifyResponse> {
    int reconnections = 0;
    for (const auto deadline = std::chrono::system_clock::now() + kDeadline;;
         std::this_thread::sleep_for(kPause)) {
      grpc::ClientContext context;
      context.set_deadline(deadline);
      if (!authorization.empty()) context.AddMetadata("authorization", authorization);
      v1::ClassifyResponse response;
      absl::Status status = FromGrpc(stub->Classify(&context, request, &response));
      if (status.ok()) return response;
      const bool passing = absl::IsUnavailable(status) && reconnections++ < kMaxReconnections;
      if (!passing && !status.message().starts_with("overloaded")) return status;
    }
  };
}

}  // namespace symbio
