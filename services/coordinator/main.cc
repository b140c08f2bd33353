#include <CLI/CLI.hpp>
#include <map>

#include "common/server/process.h"
#include "common/server/security.h"
#include "services/coordinator/api_service.h"
#include "services/coordinator/fleet_backend.h"

namespace symbio {
namespace {

// An image spends most of its time here waiting for the workers.
constexpr int kImagesPerThread = 8;

struct Flags {
  ApiFlags api;
  std::map<std::string, std::string> targets;  // By service.
  TlsFiles worker_tls;
  double keepalive_seconds = 4;
};

absl::StatusOr<Fleet> Connect(const Flags& flags) {
  ChannelOptions options{.keepalive_seconds = flags.keepalive_seconds};
  ASSIGN_OR_RETURN(options.credentials, ClientCredentials(flags.worker_tls));
  Fleet fleet;
  for (const auto& [name, replicas] : {std::pair("detector", &fleet.detector),
                                       {"segmenter", &fleet.segmenter},
                                       {"encoder", &fleet.encoder},
                                       {"classifier", &fleet.classifier}}) {
    auto created = Replicas::Create(name, flags.targets.at(name), options);
    if (!created.ok()) return UsageError(About(absl::StrCat("--", name), created.status()));
    *replicas = *std::move(created);
  }
  return fleet;
}

absl::Status Run(const Flags& flags) {
  ASSIGN_OR_RETURN(const auto server, Server::Start("coordinator", flags.api.server));
  ASSIGN_OR_RETURN(Fleet fleet, Connect(flags));
  FleetBackend backend(std::move(fleet));
  return ServeApi(*server, flags.api, backend, kImagesPerThread * flags.api.server.threads);
}

Action Define(CLI::App& app) {
  const auto flags = std::make_shared<Flags>();
  AddApiFlags(app, flags->api);
  for (const std::string name : {"detector", "segmenter", "encoder", "classifier"}) {
    app.add_option("--" + name, flags->targets[name],
                   "A gRPC target, or a list of HOST:PORT with commas")
        ->type_name("TARGET")
        ->required();
  }
  AddTlsFlags(app, "worker", "workers", flags->worker_tls);
  app.add_option("--keepalive-seconds", flags->keepalive_seconds,
                 "A frozen worker loses its calls within this time")
      ->check(Between(0.5, 3600));
  return [flags] { return Run(*flags); };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  return symbio::RunProgram("symbio-coordinator", "Symbio's coordinator: the public API.", argc,
                            argv, symbio::Define);
}
