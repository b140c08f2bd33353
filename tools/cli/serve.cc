#include <map>
#include <memory>

#include "common/server/process.h"
#include "common/server/server.h"
#include "services/coordinator/api_service.h"
#include "tools/cli/commands.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

struct Flags {
  Path model;
  Path models = "models";
  std::string listen = "127.0.0.1:50051";
  int threads = 1;
};

absl::StatusOr<std::vector<ModelVersion>> VersionsOf(const Flags& flags) {
  if (flags.model.empty()) return OpenModels(flags.models);
  ASSIGN_OR_RETURN(ModelVersion version, ModelVersion::Open(flags.model));
  return std::vector{std::move(version)};
}

absl::Status Run(const Flags& flags) {
  ASSIGN_OR_RETURN(const std::vector<ModelVersion> versions, VersionsOf(flags));
  std::map<std::string, Stages> stages;
  for (const ModelVersion& version : versions) {
    ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Load(version));
    stages[version.name()] = model.stages;
  }
  const auto source = [&](const ModelVersion& version, const auto& /*context*/) {
    return stages.at(version.name());
  };
  return ServeApi(versions, source, flags.threads, flags.listen);
}

}  // namespace

Action DefineServe(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  CLI::Option* model = command.add_option("--model", flags->model, kModelHelp)->type_name("MODEL");
  command
      .add_option("--models", flags->models,
                  "Serves the highest version of every model in this folder")
      ->type_name("DIR")
      ->capture_default_str()
      ->excludes(model);
  AddListenFlag(command, flags->listen);
  AddThreadsFlag(command, flags->threads);
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
