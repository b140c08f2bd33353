#include "services/coordinator/fleet_backend.h"

#include <algorithm>
#include <thread>

#include "symbio/v1/worker.grpc.pb.h"

namespace symbio {
namespace {

using std::chrono_literals::operator""ms;

// Shorter than the time for which workers keep an unnamed version. A load that takes longer goes
// on, and is asked about again.
constexpr std::chrono::seconds kPrepareTimeout(8);

v1::ModelRef RefOf(const ModelVersion& version) {
  v1::ModelRef model;
  model.set_name(version.name());
  model.set_version(version.version());
  model.set_digest(version.digest());
  return model;
}

// Starts a Prepare on each connected replica. The outcomes need not be waited for.
std::vector<std::future<absl::Status>> StartPreparing(const Replicas& service,
                                                      const ModelVersion& version) {
  struct Pending {
    std::unique_ptr<v1::WorkerService::Stub> stub;
    grpc::ClientContext context;
    v1::PrepareRequest request;
    v1::PrepareResponse response;
    std::promise<absl::Status> outcome;
  };
  std::vector<std::future<absl::Status>> outcomes;
  for (const std::shared_ptr<Replica>& replica : service.Connected()) {
    const auto pending = std::make_shared<Pending>(v1::WorkerService::NewStub(replica->channel));
    pending->context.set_deadline(std::chrono::system_clock::now() + kPrepareTimeout);
    *pending->request.mutable_model() = RefOf(version);
    outcomes.push_back(pending->outcome.get_future());
    pending->stub->async()->Prepare(&pending->context, &pending->request, &pending->response,
                                    [pending, who = "the " + service.service() + " at " +
                                                    replica->address](const grpc::Status& status) {
                                      pending->outcome.set_value(About(who, FromGrpc(status)));
                                    });
  }
  return outcomes;
}

}  // namespace

FleetBackend::FleetBackend(Fleet fleet) : fleet_(std::move(fleet)) {
  const auto lacking = [](const Replicas* service) { return service->Connected().empty(); };
  for (auto waited = 0ms; waited < 500ms && std::ranges::any_of(services(), lacking); waited += 5ms)
    std::this_thread::sleep_for(5ms);
}

std::array<Replicas*, 4> FleetBackend::services() const {
  return {fleet_.detector.get(), fleet_.segmenter.get(), fleet_.encoder.get(),
          fleet_.classifier.get()};
}

absl::StatusOr<StageSource> FleetBackend::Prepare(const ModelVersion& version, Quorum quorum) {
  std::vector<std::vector<std::future<absl::Status>>> outcomes;
  for (const Replicas* service : services()) {
    if (outcomes.emplace_back(StartPreparing(*service, version)).empty()) {
      return absl::UnavailableError("the " + service->service() + ": no replica can be reached");
    }
  }
  for (auto& service : outcomes) {
    absl::Status fault;
    bool loaded = false;
    for (std::future<absl::Status>& outcome : service) {
      const absl::Status status = outcome.get();
      loaded |= status.ok();
      fault.Update(status);
    }
    if (!loaded || (quorum == Quorum::kAll && !fault.ok())) return fault;
  }
  return [this, model = RefOf(version)](const Call& call) {
    return RemoteStages(fleet_, model, call);
  };
}

std::vector<absl::Status> FleetBackend::Keep(const std::vector<ModelVersion>& versions) {
  std::vector<absl::Status> lapses;
  for (std::future<absl::Status>& outcome : std::exchange(keeping_, {})) {
    if (outcome.wait_for(0ms) != std::future_status::ready) continue;
    const absl::Status status = outcome.get();
    if (!status.ok() && !absl::IsUnavailable(status)) lapses.push_back(status);
  }
  for (const ModelVersion& version : versions) {
    for (const Replicas* service : services())
      std::ranges::move(StartPreparing(*service, version), std::back_inserter(keeping_));
  }
  return lapses;
}

}  // namespace symbio
