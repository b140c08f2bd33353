#include <cstdlib>
#include <memory>

#include "services/coordinator/api_service.h"
#include "tools/cli/commands.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

class LocalBackend : public Backend {
 public:
  absl::StatusOr<StageSource> Prepare(const ModelVersion& version, Quorum /*quorum*/) override {
    ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Load(version));
    return [stages = model.stages](const Call&) { return stages; };
  }
};

absl::Status Run(const ApiFlags& flags) {
  ASSIGN_OR_RETURN(const auto server, Server::Start("all-in-one", flags.server));
  LocalBackend backend;
  return ServeApi(*server, flags, backend, flags.server.threads);
}

}  // namespace

Action DefineServe(CLI::App& command) {
  const auto flags = std::make_shared<ApiFlags>();
  flags->server.models = "models";
  flags->server.listen = "127.0.0.1:50051";
  command
      .add_option("--model", flags->model,
                  absl::StrCat(kModelHelp, " (default: birds-200, unless ./models has any)"))
      ->type_name("MODEL");
  AddApiFlags(command, *flags);
  command.get_option("--http")->description(
      "Where to serve HTTP and the web page (default: 127.0.0.1:50080, unless --listen is given)");
  return [flags, &command] {
    const size_t from_variable = std::getenv("SYMBIO_MODELS") == nullptr ? 0 : 1;
    if (!flags->model.empty() && command.count("--models") > from_variable)
      return UsageError(InvalidArgument("--model excludes --models"));
    if (flags->model.empty() && command.count("--models") == 0 &&
        ListModels(flags->server.models).value_or(ModelFolders()).empty()) {
      flags->model = ShippedModel();
    }
    // A server that is given its own gRPC port may be one of several.
    if (command.count("--listen") == 0 && flags->server.http.empty())
      flags->server.http = "127.0.0.1:50080";
    return Run(*flags);
  };
}

}  // namespace symbio
