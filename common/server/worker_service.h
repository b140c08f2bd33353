// What the four services behind the coordinator share: the models that they have loaded, their
// threads, and their main function.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/model/model_store.h"
#include "common/server/rpc.h"
#include "common/server/server.h"
#include "common/stages/messages.h"
#include "common/stages/stages.h"

namespace symbio {

// One stage of each model version that has been asked for. Thread-safe.
template <typename Stage>
class Worker {
 public:
  explicit Worker(const ServiceFlags& flags) : models_(flags.models), pool_(flags.threads) {}

  WorkerPool& pool() { return pool_; }

  // Loads the highest version of every model.
  absl::Status Preload() {
    ASSIGN_OR_RETURN(const std::vector<ModelVersion> versions, OpenModels(models_));
    for (const ModelVersion& version : versions) RETURN_IF_ERROR(Load(version).status());
    return absl::OkStatus();
  }

  // Loads the version if this is the first call to name it.
  absl::StatusOr<std::shared_ptr<const Stage>> Find(const v1::ModelRef& model) {
    if (const std::scoped_lock lock(mutex_); loaded_.contains(model.digest())) {
      return loaded_[model.digest()];
    }
    ASSIGN_OR_RETURN(const ModelVersion version,
                     ModelVersion::Open(models_, model.name(), model.version()));
    if (version.digest() != model.digest()) {
      return absl::FailedPreconditionError(version.folder().string() +
                                           ": this is not the version that the coordinator has");
    }
    return Load(version);
  }

 private:
  absl::StatusOr<std::shared_ptr<const Stage>> Load(const ModelVersion& version) {
    ASSIGN_OR_RETURN(std::shared_ptr<const Stage> stage, version.Load<Stage>());
    const std::scoped_lock lock(mutex_);
    return loaded_.emplace(version.digest(), std::move(stage)).first->second;
  }

  const Path models_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Stage>> loaded_;  // By digest.
  WorkerPool pool_;
};

// A stream about one object, whose first request names the model and carries the view.
template <typename Stage, typename Request, typename Response>
class ObjectStream : public LockstepStream<Request, Response> {
 public:
  ObjectStream(grpc::CallbackServerContext* context, Worker<Stage>& worker)
      : LockstepStream<Request, Response>(context, worker.pool()), worker_(worker) {}

 protected:
  // Called for every request. The stage and the view last as long as the stream.
  virtual absl::Status Answer(const Stage& stage, const View& view, const Request& request,
                              Response& response) = 0;

  Turn turn() const { return this->answering_last() ? Turn::kLast : Turn::kMore; }

 private:
  absl::Status Handle(const Request& request, Response& response) final {
    if (request.last()) this->EndAfterAnswer();
    if (stage_ == nullptr) {
      ASSIGN_OR_RETURN(stage_, worker_.Find(request.model()));
      ASSIGN_OR_RETURN(view_, FromMessage(request.view()));
    }
    return Answer(*stage_, view_, request, response);
  }

  Worker<Stage>& worker_;
  std::shared_ptr<const Stage> stage_;
  View view_;
};

// The main function of a worker. `Service` is constructed from a Worker<Stage>&.
template <typename Stage, typename Service>
int WorkerMain(const std::string& name, int argc, char** argv) {
  return ServiceMain(name, argc, argv, [](const ServiceFlags& flags) {
    Worker<Stage> worker(flags);
    RETURN_IF_ERROR(worker.Preload());
    Service service(worker);
    return Serve(service, flags.listen);
  });
}

}  // namespace symbio
