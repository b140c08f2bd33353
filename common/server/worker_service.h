// What the four services behind the coordinator share: their models, their threads, and their main
// function.
#pragma once

#include <memory>
#include <string>

#include "common/server/model_cache.h"
#include "common/server/rpc.h"
#include "common/stages/messages.h"
#include "common/stages/stages.h"

namespace grpc {
class Service;
}

namespace symbio {

struct Worker {
  ModelCache& models;
  WorkerPool& pool;

  // `Stage` must be the one that WorkerMain was given.
  template <typename Stage>
  absl::StatusOr<std::shared_ptr<const Stage>> Find(const v1::ModelRef& model, Call& call) const {
    call.SetModel(model.name(), model.version());
    ASSIGN_OR_RETURN(const ModelCache::Stage stage, models.Find(model));
    return std::static_pointer_cast<const Stage>(stage);
  }

  // Serves a call whose request names a model, by `answer(stage, request, response)`.
  template <typename Stage, typename Request, typename Response>
  grpc::ServerUnaryReactor* Serve(grpc::CallbackServerContext* context, std::string_view method,
                                  const Request& request, Response& response,
                                  absl::Status (*answer)(const Stage&, const Request&,
                                                         Response&)) const {
    const auto run = [this, answer, &request, &response](Call& call) {
      ASSIGN_OR_RETURN(const auto stage, Find<Stage>(request.model(), call));
      return answer(*stage, request, response);
    };
    return ServeUnary(
        context, pool,
        {.method = method, .bytes = static_cast<int64_t>(request.ByteSizeLong()), .answer = run});
  }
};

// A stream about one object, whose first request names the model and carries the view.
template <typename Stage, typename Request, typename Response>
class ObjectStream : public LockstepStream<Request, Response> {
 public:
  ObjectStream(grpc::CallbackServerContext* context, std::string_view method, Worker worker)
      : LockstepStream<Request, Response>(context, method, worker.pool), worker_(worker) {}

 protected:
  // Called for every request. The stage and the view last as long as the stream.
  virtual absl::Status Answer(const Stage& stage, const View& view, const Request& request,
                              Response& response) = 0;

  Turn turn() const { return this->answering_last() ? Turn::kLast : Turn::kMore; }

 private:
  absl::Status Handle(const Request& request, Response& response) final {
    if (request.last()) this->EndAfterAnswer();
    if (stage_ == nullptr) {
      ASSIGN_OR_RETURN(stage_, worker_.Find<Stage>(request.model(), this->call()));
      ASSIGN_OR_RETURN(view_, FromMessage(request.view()));
    }
    return Answer(*stage_, view_, request, response);
  }

  // Objects under way go before new ones.
  Priority PriorityOfNext() const final {
    return stage_ == nullptr ? Priority::kPatient : Priority::kUrgent;
  }

  Worker worker_;
  std::shared_ptr<const Stage> stage_;
  View view_;
};

struct WorkerKind {
  std::string name;
  std::string service_name;
  ModelCache::Loader load;
  std::function<std::unique_ptr<grpc::Service>(Worker)> create_service;
};

int RunWorker(const WorkerKind& kind, int argc, char** argv);

// The main function of the program symbio-`name`. `Service` implements the generated
// `Api`, and is constructed from a Worker.
template <typename Stage, typename Api, typename Service>
int WorkerMain(const std::string& name, int argc, char** argv) {
  return RunWorker({name, Api::service_full_name(),
                    [](const ModelVersion& version) { return version.Load<Stage>(); },
                    [](Worker worker) { return std::make_unique<Service>(worker); }},
                   argc, argv);
}

}  // namespace symbio
