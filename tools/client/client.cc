#include "tools/client/client.h"

#include <grpcpp/client_context.h>

#include <chrono>

#include "common/server/replicas.h"
#include "common/server/rpc.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {

ClassifyFunction ConnectTo(const std::string& target) {
  constexpr std::chrono::minutes kDeadline(2);
  const auto servers = std::make_shared<Replicas<v1::SymbioService>>(target);
  return [=](const v1::ClassifyRequest& request) -> absl::StatusOr<v1::ClassifyResponse> {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kDeadline);
    v1::ClassifyResponse response;
    RETURN_IF_ERROR(FromGrpc(servers->Next().Classify(&context, request, &response)));
    return response;
  };
}

}  // namespace symbio
