#include "common/server/model_cache.h"

#include <malloc.h>

#include <algorithm>

#include "common/server/log.h"
#include "common/server/metrics.h"

namespace symbio {
namespace {

using Clock = std::chrono::steady_clock;

// Coordinators name the versions that they serve every few seconds.
constexpr std::chrono::seconds kUnusedFor(15);
constexpr std::chrono::seconds kTidyEvery(1);

}  // namespace

ModelCache::ModelCache(Path models, Loader load)
    : models_(std::move(models)),
      load_(std::move(load)),
      tidier_(kTidyEvery, [this] { return Tidy(); }) {
  LoadNewest();
}

ModelCache::Stage ModelCache::Use(const std::string& digest) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(digest);
  if (found == entries_.end()) return nullptr;
  found->second.used = Clock::now();
  return found->second.stage;
}

absl::StatusOr<ModelCache::Stage> ModelCache::Find(const v1::ModelRef& model) {
  if (Stage stage = Use(model.digest())) return stage;
  const auto load = [this, model] {
    Prepare(model).IgnoreError();  // The coordinator's own Prepare learns the cause.
    const std::scoped_lock lock(mutex_);
    loading_missed_ = false;
  };
  const std::scoped_lock lock(mutex_);
  if (!loading_missed_) loading_missed_ = loading_thread_.Submit({load, Priority::kPatient}).ok();
  return absl::FailedPreconditionError(
      absl::StrCat("version ", model.version(), " of '", model.name(), "' is not loaded"));
}

absl::Status ModelCache::Prepare(const v1::ModelRef& model) {
  if (Use(model.digest()) != nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(const ModelVersion version,
                   ModelVersion::Open(models_, model.name(), model.version()));
  if (version.digest() != model.digest()) {
    return absl::FailedPreconditionError(version.folder().string() +
                                         ": this is not the version that the coordinator has");
  }
  return Load(version);
}

absl::Status ModelCache::Load(const ModelVersion& version) {
  ASSIGN_OR_RETURN(Stage stage, load_(version));
  Log(spdlog::level::info, "loaded",
      {{"model", absl::StrCat(version.name(), "@", version.version())}});
  const std::scoped_lock lock(mutex_);
  entries_[version.digest()] = {std::move(stage), Clock::now()};
  Metrics::Get().loaded_versions.Set(entries_.size());
  return absl::OkStatus();
}

void ModelCache::LoadNewest() {
  const absl::StatusOr<ModelFolders> models = ListModels(models_);
  absl::Status fault = models.status();
  for (const auto& [name, folders] : models.value_or(ModelFolders())) {
    for (const Path& folder : folders) {
      const absl::StatusOr<ModelVersion> version = ModelVersion::OpenFolder(folder);
      const absl::Status status = version.ok() ? Load(*version) : version.status();
      if (status.ok()) break;
      fault.Update(status);
    }
  }
  const std::scoped_lock lock(mutex_);
  why_empty_ =
      fault.ok()
          ? absl::NotFoundError(models_.string() + ": there is no model here, as NAME/VERSION/")
          : fault;
}

Periodic::Pause ModelCache::Tidy() {
  if (!Readiness().ok()) LoadNewest();
  std::unique_lock lock(mutex_);
  const auto oldest =
      std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.used; });
  if (entries_.size() < 2 || Clock::now() - oldest->second.used < kUnusedFor) return kTidyEvery;
  entries_.erase(oldest);
  Metrics::Get().loaded_versions.Set(entries_.size());
  lock.unlock();
  malloc_trim(0);
  return {};
}

absl::Status ModelCache::Readiness() const {
  const std::scoped_lock lock(mutex_);
  return entries_.empty() ? why_empty_ : absl::OkStatus();
}

}  // namespace symbio
