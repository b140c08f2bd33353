#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/model/model_store.h"
#include "common/server/periodic.h"
#include "common/server/worker_pool.h"
#include "symbio/v1/stages.pb.h"

namespace symbio {

// A worker's stage of each model version in use. A version that nobody names for a while leaves
// memory, unless it is the last. While there is none, it looks for the newest that loads.
// Thread-safe.
class ModelCache {
 public:
  using Stage = std::shared_ptr<const void>;
  using Loader = std::function<absl::StatusOr<Stage>(const ModelVersion&)>;

  // Tries each model in `models` before it returns.
  ModelCache(Path models, Loader load);

  // Never waits: if the version is not in memory, it starts loading and FAILED_PRECONDITION is
  // returned.
  absl::StatusOr<Stage> Find(const v1::ModelRef& model);

  // Loads the version unless it is in memory. Call it on loading_thread().
  absl::Status Prepare(const v1::ModelRef& model);
  WorkerPool& loading_thread() { return loading_thread_; }

  // OK once a version is in memory.
  absl::Status Readiness() const;

 private:
  struct Entry {
    Stage stage;
    std::chrono::steady_clock::time_point used;
  };

  Stage Use(const std::string& digest);
  absl::Status Load(const ModelVersion& version);
  void LoadNewest();
  Periodic::Pause Tidy();

  const Path models_;
  const Loader load_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // By digest.
  bool loading_missed_ = false;           // Whether a load that Find started is yet to end.
  absl::Status why_empty_ = absl::UnavailableError("starting");
  WorkerPool loading_thread_{1, {.wait_seconds = 60}};
  Periodic tidier_;
};

}  // namespace symbio
