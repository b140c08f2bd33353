#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/server/http_server.h"
#include "common/server/server_flags.h"

namespace grpc {
class ServerCredentials;
class Service;
}  // namespace grpc

namespace symbio {

// The life of a server process, from its first log line to its exit. One to a process.
class Server {
 public:
  struct Hooks {
    std::vector<grpc::Service*> services;
    // The main service's full name, under which health checks also give the readiness.
    std::string health_name;
    // OK, or why calls cannot be answered yet.
    std::function<absl::Status()> readiness;
    // Called once draining is over, to end streams that would otherwise never end. Optional.
    std::function<void()> close_streams;
    // Served if the flags give an HTTP address.
    std::vector<HttpRoute> routes;
  };

  // Checks the flags, then starts the log, the traces and the admin port, so that the process is
  // seen to be alive while it loads its models.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& name,
                                                       const ServerFlags& flags);

  // Serves, with health checks and reflection, and logs "listening on HOST:PORT". On SIGTERM it
  // stops being ready, takes calls for the drain time, finishes those in flight, and returns.
  // SIGINT skips the drain time.
  absl::Status Run(const Hooks& hooks);

  // The hooks' answer, unless the server is starting or stopping. Thread-safe.
  absl::Status Readiness() const;

 private:
  explicit Server(ServerFlags flags) : flags_(std::move(flags)) {}

  // Returns whether it changed.
  bool SetReadiness(const absl::Status& readiness);

  const ServerFlags flags_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  mutable std::mutex mutex_;
  absl::Status readiness_ = absl::UnavailableError("starting");
  std::shared_ptr<void> tracing_;
  std::unique_ptr<HttpServer> admin_;
};

}  // namespace symbio
