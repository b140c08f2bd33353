#include "common/server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "common/base/limits.h"
#include "common/server/admin.h"
#include "common/server/channel.h"
#include "common/server/log.h"
#include "common/server/metrics.h"
#include "common/server/process.h"
#include "common/server/security.h"
#include "common/server/tracing.h"
#include "grpc/health/v1/health.pb.h"

namespace symbio {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kTick(50);
constexpr int64_t kLeastMessageBytes = 8 << 20;

std::atomic<int> stop_signal = 0;

// Twice the limit on an image, so that nearly every oversize one gets the API's own error.
int64_t MaxMessageBytes() {
  return std::max(2 * Limits::Get().request_bytes(), kLeastMessageBytes);
}

// Bounds the requests that are still arriving, which no queue holds yet.
int64_t ArrivingBytes(const ServerFlags& flags) {
  return (int64_t{2} * flags.queue.megabytes << 20) + 4 * MaxMessageBytes();
}

void Configure(const ServerFlags& flags, grpc::ServerBuilder& builder) {
  for (const auto& [name, value] : LeanTransport()) builder.AddChannelArgument(name, value);
  // Otherwise a second server on this port would start, and take half of the first one's calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Coordinators ping to find frozen workers, and the server pings to find clients that are gone.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 100);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  if (flags.max_connection_age_seconds > 0) {  // With no limit on the grace, it breaks no call.
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               static_cast<int>(1000 * flags.max_connection_age_seconds));
  }
  builder.SetMaxReceiveMessageSize(MaxMessageBytes());
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(ArrivingBytes(flags)));
}

bool OnlyLoopbackMayCall(const ServerFlags& flags) {
  return flags.tls.authority.empty() && flags.token_file.empty() && !flags.allow_unauthenticated;
}

absl::Status CheckGuarded(const ServerFlags& flags, const std::string& listen) {
  ASSIGN_OR_RETURN(const Address address, ParseAddress(listen));
  if (address.IsLoopback() || !OnlyLoopbackMayCall(flags)) return absl::OkStatus();
  return UsageError(
      InvalidArgument("anyone who can reach ", listen,
                      " could call; require certificates (--tls-ca) or, on the public API, "
                      "tokens (--token-file), or pass --allow-unauthenticated"));
}

// Shown at every level, since scripts wait for it.
void Announce(const ServerFlags& flags, const std::string& news) {
  Log(std::max(spdlog::level::info, spdlog::level::from_str(flags.log_level)), news,
      {{"threads", flags.threads}});
}

absl::StatusOr<std::unique_ptr<HttpServer>> StartHttp(const ServerFlags& flags,
                                                      const std::vector<HttpRoute>& routes) {
  if (flags.http.empty()) return nullptr;
  ASSIGN_OR_RETURN(const Address address, ParseAddress(flags.http));
  const HttpOptions options{
      .address = address,
      .tls = flags.tls,
      .keep_alive_seconds = 65,  // Past the minute for which most proxies keep a connection.
      .body_budget = ArrivingBytes(flags),
      .loopback_hosts_only = OnlyLoopbackMayCall(flags),
      .headers = {{"Cache-Control", "no-store"},
                  {"Content-Security-Policy",
                   "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"},
                  {"X-Content-Type-Options", "nosniff"}}};
  ASSIGN_OR_RETURN(auto http, About("--http", HttpServer::Start(options, routes)));
  Announce(flags, absl::StrCat("web page and HTTP API at ", flags.tls.empty() ? "http" : "https",
                               "://", http->address().ToString(), "/"));
  return http;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& name,
                                                      const ServerFlags& flags) {
  RETURN_IF_ERROR(CheckGuarded(flags, flags.listen));
  if (!flags.http.empty()) RETURN_IF_ERROR(CheckGuarded(flags, flags.http));
  for (const int number : {SIGINT, SIGTERM})
    std::signal(number, [](int received) { stop_signal = received; });
  StartLog(name, spdlog::level::from_str(flags.log_level));
  std::unique_ptr<Server> server(new Server(flags));
  ASSIGN_OR_RETURN(server->credentials_, ServerCredentials(flags.tls));
  if (!flags.otlp_endpoint.empty())
    server->tracing_ = StartTracing(name, flags.otlp_endpoint, flags.trace_share);
  if (!flags.admin.empty()) {
    ASSIGN_OR_RETURN(const Address admin, ParseAddress(flags.admin));
    ASSIGN_OR_RETURN(server->admin_,
                     StartAdmin(admin, [&self = *server] { return self.Readiness(); }));
  }
  return server;
}

absl::Status Server::Readiness() const {
  const std::scoped_lock lock(mutex_);
  return readiness_;
}

bool Server::SetReadiness(const absl::Status& readiness) {
  if (const std::scoped_lock lock(mutex_); std::exchange(readiness_, readiness) == readiness)
    return false;
  Metrics::Get().ready.Set(readiness.ok() ? 1 : 0);
  Log(spdlog::level::info, readiness.ok() ? "ready" : "not ready",
      {{"cause", readiness.message()}});
  return true;
}

absl::Status Server::Run(const Hooks& hooks) {
  ASSIGN_OR_RETURN(auto http, StartHttp(flags_, hooks.routes));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::health::v1::HealthCheckRequest::descriptor();  // Links the schema, for reflection.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  Configure(flags_, builder);
  ASSIGN_OR_RETURN(Address address, ParseAddress(flags_.listen));
  builder.AddListeningPort(flags_.listen, credentials_, &address.port);
  for (grpc::Service* service : hooks.services) builder.RegisterService(service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return absl::UnavailableError("cannot listen on " + flags_.listen);

  grpc::HealthCheckServiceInterface& health = *server->GetHealthCheckService();
  const auto publish = [&](const absl::Status& readiness) {
    if (!SetReadiness(readiness)) return;
    for (const std::string& name : {std::string(), std::string("readiness"), hooks.health_name})
      health.SetServingStatus(name, readiness.ok());
  };
  health.SetServingStatus("liveness", true);
  publish(hooks.readiness());
  Announce(flags_, "listening on " + address.ToString());
  for (; stop_signal == 0; std::this_thread::sleep_for(kTick)) publish(hooks.readiness());

  publish(absl::UnavailableError("stopping"));
  const auto drained = std::chrono::steady_clock::now() + Seconds(flags_.drain_seconds);
  while (stop_signal == SIGTERM && std::chrono::steady_clock::now() < drained)
    std::this_thread::sleep_for(kTick);
  if (hooks.close_streams) hooks.close_streams();
  const auto deadline =
      std::chrono::system_clock::now() +
      std::chrono::duration_cast<std::chrono::microseconds>(Seconds(flags_.grace_seconds));
  if (http != nullptr) http->Stop(deadline);
  server->Shutdown(deadline);
  const bool quiet = http == nullptr || http->WaitForConnections();
  Log(spdlog::level::info, "stopped");
  if (!quiet) std::quick_exit(0);  // Nothing else ends a connection while its client is sending.
  return absl::OkStatus();
}

}  // namespace symbio
