#include "tools/client/client.h"

#include <grpcpp/client_context.h>

#include <thread>

#include "common/server/call.h"
#include "common/server/channel.h"
#include "common/server/security.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {

absl::StatusOr<Connection> Connection::Open(const ClientOptions& options) {
  constexpr double kKeepaliveSeconds = 40;
  Connection connection;
  if (!options.token_file.empty()) {
    ASSIGN_OR_RETURN(const std::vector<std::string> tokens, ReadTokens(options.token_file));
    if (tokens.empty())
      return InvalidArgument(options.token_file.string(), ": there is no token here");
    connection.authorization = "Bearer " + tokens.front();
  }
  ASSIGN_OR_RETURN(const auto credentials, ClientCredentials(options.tls));
  connection.channel = OpenChannel(options.target, {credentials, kKeepaliveSeconds});
  return connection;
}

std::unique_ptr<grpc::ClientContext> Connection::NewCall(
    std::chrono::system_clock::time_point deadline) const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(deadline);
  if (!authorization.empty()) context->AddMetadata("authorization", authorization);
  return context;
}

absl::StatusOr<ClassifyFunction> ConnectTo(const ClientOptions& options) {
  constexpr std::chrono::minutes kDeadline(2);
  constexpr std::chrono::milliseconds kPause(250);
  constexpr int kMaxReconnections = 2;
  ASSIGN_OR_RETURN(const Connection connection, Connection::Open(options));
  const auto stub = std::make_shared<v1::SymbioService::Stub>(connection.channel);
  return [=](const v1::ClassifyRequest& request) -> absl::StatusOr<v1::ClassifyResponse> {
    int reconnections = 0;
    for (const auto deadline = std::chrono::system_clock::now() + kDeadline;;
         std::this_thread::sleep_for(kPause)) {
      v1::ClassifyResponse response;
      absl::Status status =
          FromGrpc(stub->Classify(connection.NewCall(deadline).get(), request, &response));
      if (status.ok()) return response;
      const bool passing = absl::IsUnavailable(status) && reconnections++ < kMaxReconnections;
      if (!passing && !status.message().starts_with("overloaded")) return status;
    }
  };
}

}  // namespace symbio
