#include <CLI/CLI.hpp>

#include "common/server/server.h"
#include "services/coordinator/remote_stages.h"

namespace symbio {
namespace {

// An image spends most of its time here waiting for the workers.
constexpr int kImagesPerThread = 8;

absl::Status Run(const ServiceFlags& flags, const FleetTargets& targets) {
  ASSIGN_OR_RETURN(std::vector<ModelVersion> models, OpenModels(flags.models));
  for (const ModelVersion& model : models) RETURN_IF_ERROR(model.Verify());
  return ServeApi(std::move(models), RemoteStages(targets), kImagesPerThread * flags.threads,
                  flags.listen);
}

void AddTargetFlags(CLI::App& app, FleetTargets& targets) {
  const auto add = [&](const std::string& name, std::string& target) {
    app.add_option("--" + name, target,
                   "The " + name + ": a gRPC target, or a list of HOST:PORT with commas")
        ->type_name("TARGET")
        ->required();
  };
  add("detector", targets.detector);
  add("segmenter", targets.segmenter);
  add("encoder", targets.encoder);
  add("classifier", targets.classifier);
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  symbio::FleetTargets targets;
  return symbio::ServiceMain(
      "coordinator", argc, argv,
      [&](const symbio::ServiceFlags& flags) { return symbio::Run(flags, targets); },
      [&](CLI::App& app) { symbio::AddTargetFlags(app, targets); });
}
