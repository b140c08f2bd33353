#include "services/coordinator/api_service.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "common/server/rpc.h"
#include "common/server/server.h"
#include "services/coordinator/pipeline.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {
namespace {

class ApiService : public v1::SymbioService::CallbackService {
 public:
  ApiService(std::vector<ModelVersion> models, StageSource stages, int threads)
      : models_(std::move(models)), stages_(std::move(stages)), pool_(threads) {}

  grpc::ServerUnaryReactor* Classify(grpc::CallbackServerContext* context,
                                     const v1::ClassifyRequest* request,
                                     v1::ClassifyResponse* response) override {
    return ServeUnary(context, pool_, [=, this] { return Answer(*context, *request, *response); });
  }

  grpc::ServerBidiReactor<v1::ClassifyRequest, v1::ClassifyStreamResponse>* ClassifyStream(
      grpc::CallbackServerContext* context) override {
    return (new Stream(context, *this, pool_))->Start();
  }

  grpc::ServerUnaryReactor* ListModels(grpc::CallbackServerContext* context,
                                       const v1::ListModelsRequest* /*request*/,
                                       v1::ListModelsResponse* response) override {
    for (const ModelVersion& model : models_) {
      v1::ModelInfo& info = *response->add_models();
      info.set_name(model.name());
      info.set_version(model.version());
      *info.mutable_labels() = model.manifest().labels();
    }
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

 private:
  class Stream : public LockstepStream<v1::ClassifyRequest, v1::ClassifyStreamResponse> {
   public:
    Stream(grpc::CallbackServerContext* context, const ApiService& service, WorkerPool& pool)
        : LockstepStream(context, pool), service_(service) {}

   private:
    absl::Status Handle(const v1::ClassifyRequest& request,
                        v1::ClassifyStreamResponse& response) override {
      const absl::Status status = service_.Answer(context(), request, *response.mutable_response());
      if (!status.ok()) {
        response.mutable_error()->set_code(status.raw_code());
        response.mutable_error()->set_message(status.message());
      }
      return absl::OkStatus();
    }

    const ApiService& service_;
  };

  absl::StatusOr<const ModelVersion*> FindModel(const std::string& name) const {
    if (name.empty() && models_.size() == 1) return &models_.front();
    const auto found = std::ranges::find(models_, name, &ModelVersion::name);
    if (found != models_.end()) return &*found;
    const std::string choices = absl::StrJoin(
        models_, ", ", [](std::string* text, const ModelVersion& model) { *text += model.name(); });
    if (name.empty()) return InvalidArgument("the request must name a model: one of ", choices);
    return absl::NotFoundError(
        absl::StrCat("there is no model '", name, "'; there are: ", choices));
  }

  absl::Status Answer(const grpc::CallbackServerContext& context,
                      const v1::ClassifyRequest& request, v1::ClassifyResponse& response) const {
    ASSIGN_OR_RETURN(const ModelVersion* model, FindModel(request.model()));
    ASSIGN_OR_RETURN(response, symbio::Classify(*model, stages_(*model, context), request));
    return absl::OkStatus();
  }

  const std::vector<ModelVersion> models_;
  const StageSource stages_;
  WorkerPool pool_;
};

}  // namespace

absl::Status ServeApi(std::vector<ModelVersion> models, StageSource stages, int threads,
                      const std::string& address) {
  ApiService service(std::move(models), std::move(stages), threads);
  return Serve(service, address);
}

}  // namespace symbio
