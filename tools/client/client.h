#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "common/server/server_flags.h"
#include "symbio/v1/symbio_service.pb.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace symbio {

// Thread-safe.
using ClassifyFunction =
    std::function<absl::StatusOr<v1::ClassifyResponse>(const v1::ClassifyRequest&)>;

struct ClientOptions {
  std::string target;  // HOST:PORT, or any gRPC target.
  TlsFiles tls;
  Path token_file;  // Its first token is sent.
};

struct Connection {
  std::shared_ptr<grpc::Channel> channel;
  std::string authorization;

  static absl::StatusOr<Connection> Open(const ClientOptions& options);
  std::unique_ptr<grpc::ClientContext> NewCall(
      std::chrono::system_clock::time_point deadline) const;
};

// Calls SymbioService.Classify, tries again if the connection breaks, and waits its turn while the
// server is overloaded.
absl::StatusOr<ClassifyFunction> ConnectTo(const ClientOptions& options);

}  // namespace symbio
