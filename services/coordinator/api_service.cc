#include "services/coordinator/api_service.h"

#include <CLI/CLI.hpp>

#include "common/server/process.h"
#include "services/coordinator/grpc_api.h"
#include "services/coordinator/http_api.h"
#include "services/coordinator/inference_grpc.h"
#include "services/coordinator/inference_rest.h"

namespace symbio {

using std::chrono_literals::operator""ms;

void AddApiFlags(CLI::App& app, ApiFlags& flags) {
  AddServerFlags(app, flags.server);
  AddAddressFlag(app, "--http", flags.server.http, "Where to serve HTTP and the web page");
  AddRequestLimitFlags(app);
  app.add_option("--token-file", flags.server.token_file,
                 "Requires one of these bearer tokens, one a line")
      ->type_name("FILE");
  app.add_option("--config", flags.config, "Pins versions and aliases; read again while running")
      ->type_name("FILE");
}

absl::Status ServeApi(Server& server, const ApiFlags& flags, Backend& backend, int images) {
  std::unique_ptr<Tokens> tokens;
  if (!flags.server.token_file.empty()) {
    ASSIGN_OR_RETURN(tokens, Tokens::Watch(flags.server.token_file));
  }
  ModelRegistry models(
      [&] {
        return flags.model.empty() ? ListModels(flags.server.models) : ListModel(flags.model);
      },
      flags.config, backend);
  RETURN_IF_ERROR(models.ReloadConfig());
  absl::Status fault = models.Refresh();
  if (!flags.model.empty() && !models.Readiness().ok()) return fault;
  const Periodic refresher(100ms, [&] {
    models.Refresh().IgnoreError();  // It has logged its faults.
    return models.Readiness().ok() ? 1000ms : 250ms;
  });
  WorkerPool pool(images, flags.server.queue);
  const Api api(models, tokens.get(), pool, [&] { return server.Readiness(); });
  GrpcApi service(api);
  const std::unique_ptr<grpc::Service> inference = NewInferenceService(api);
  std::vector<HttpRoute> routes = ApiRoutes(api);
  std::ranges::move(InferenceRoutes(api), std::back_inserter(routes));
  return server.Run({{&service, inference.get()},
                     v1::SymbioService::service_full_name(),
                     [&] { return models.Readiness(); },
                     [&] { service.CloseStreams(); },
                     routes});
}

}  // namespace symbio
