#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "common/model/model_store.h"
#include "common/server/call.h"
#include "common/stages/stages.h"
#include "symbio/v1/serving_config.pb.h"
#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

// The stages with which to answer one call. They are dropped before the call ends.
using StageSource = std::function<Stages(const Call&)>;

// Which of each service's connected replicas must have loaded a version.
enum class Quorum : uint8_t { kOne, kAll };

// Where the stages run.
class Backend {
 public:
  virtual ~Backend() = default;

  // Makes a version ready for calls. UNAVAILABLE means that the fault is not the version's.
  virtual absl::StatusOr<StageSource> Prepare(const ModelVersion& version, Quorum quorum) = 0;
  // Called every few seconds with the versions that are served. Returns why replicas lack them, as
  // far as that is known without waiting.
  virtual std::vector<absl::Status> Keep(const std::vector<ModelVersion>& /*versions*/) {
    return {};
  }
};

struct ServedModel {
  ModelVersion version;
  StageSource stages;
  mutable Quorum reached;  // Refresh's own.
};

// Decides which version each name stands for. A name moves to another version only once that one is
// whole and the backend has prepared it; until then the old one serves.
class ModelRegistry {
 public:
  // `config` is empty, or a ServingConfig in JSON.
  ModelRegistry(std::function<absl::StatusOr<ModelFolders>()> list, Path config, Backend& backend)
      : list_(std::move(list)), config_file_(std::move(config)), backend_(backend) {}

  // Reads the config again. If it is not valid, the last one holds.
  absl::Status ReloadConfig();

  // Looks at the config and the folders, and returns the first fault, if any. Not from two threads
  // at once; the other methods are thread-safe.
  absl::Status Refresh();

  // `name` is NAME, NAME@ALIAS or NAME@VERSION. NAME may be empty if there is only one model.
  absl::StatusOr<std::shared_ptr<const ServedModel>> Find(std::string_view name) const;

  v1::ListModelsResponse List() const;

  // OK while a model is served. The first time, every model that the config names must be.
  absl::Status Readiness() const;

 private:
  using Served = std::shared_ptr<const ServedModel>;
  using Aliases = std::map<std::string, Served, std::less<>>;  // The bare name's alias is empty.
  using Table =
      std::map<std::string, Aliases, std::less<>>;  // By model, even one that is not served.

  struct Checked {
    std::string stamp;  // Of the folder's files.
    absl::StatusOr<ModelVersion> version;
  };

  absl::StatusOr<ModelVersion> OpenWhole(const Path& folder);
  absl::StatusOr<Served> Prepare(const Path& folder, const Served& current);
  Served Choose(const std::vector<Path>& candidates, Served current);
  Aliases Update(const std::string& name, const std::vector<Path>& folders, const Aliases& before);
  void KeepUnlisted(const Table& before, Table& next);
  void Publish(Table table);
  std::shared_ptr<const Table> table() const;

  const std::function<absl::StatusOr<ModelFolders>()> list_;
  const Path config_file_;
  Backend& backend_;

  // Refresh's own.
  v1::ServingConfig config_;
  std::map<Path, Checked> checked_;
  std::set<Served> prepared_;
  std::vector<absl::Status> faults_;
  std::vector<absl::Status> lapses_;  // From the backend's last Keep.
  std::chrono::steady_clock::time_point kept_;
  bool was_ready_ = false;

  mutable std::mutex mutex_;
  std::shared_ptr<const Table> table_ = std::make_shared<Table>();
  absl::Status readiness_ = absl::UnavailableError("starting");
};

}  // namespace symbio
