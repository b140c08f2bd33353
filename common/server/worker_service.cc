#include "common/server/worker_service.h"

#include "common/server/process.h"
#include "common/server/server.h"
#include "symbio/v1/worker.grpc.pb.h"

namespace symbio {
namespace {

class ModelService : public v1::WorkerService::CallbackService {
 public:
  explicit ModelService(ModelCache& models) : models_(models) {}

  grpc::ServerUnaryReactor* Prepare(grpc::CallbackServerContext* context,
                                    const v1::PrepareRequest* request,
                                    v1::PrepareResponse* /*response*/) override {
    const auto load = [this, request](Call& call) {
      call.SetModel(request->model().name(), request->model().version());
      return models_.Prepare(request->model());
    };
    return ServeUnary(context, models_.loading_thread(),
                      {.method = "symbio.v1.WorkerService/Prepare", .answer = load});
  }

 private:
  ModelCache& models_;
};

absl::Status Run(const WorkerKind& kind, const ServerFlags& flags) {
  ASSIGN_OR_RETURN(const auto server, Server::Start(kind.name, flags));
  ModelCache models(flags.models, kind.load);
  WorkerPool pool(flags.threads, flags.queue);
  ModelService model_service(models);
  const std::unique_ptr<grpc::Service> service = kind.create_service({models, pool});
  return server->Run(
      {{service.get(), &model_service}, kind.service_name, [&] { return models.Readiness(); }});
}

}  // namespace

int RunWorker(const WorkerKind& kind, int argc, char** argv) {
  // The coordinator's door refuses overload. Work that has passed it should be finished.
  ServerFlags flags{.queue = {.wait_seconds = 10}};
  return RunProgram("symbio-" + kind.name, "Symbio's " + kind.name + " service.", argc, argv,
                    [&](CLI::App& app) {
                      AddServerFlags(app, flags);
                      return [&] { return Run(kind, flags); };
                    });
}

}  // namespace symbio
