#include "services/coordinator/model_registry.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <climits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "common/base/limits.h"
#include "common/base/lines.h"
#include "common/base/text.h"
#include "common/server/log.h"
#include "common/server/metrics.h"

namespace symbio {
namespace {

constexpr std::chrono::seconds kKeepEvery(4);

// Changes whenever a file of the folder does.
std::string StampOf(const Path& folder) {
  std::string stamp;
  for (const Path& file : ListFolder(folder).value_or(std::vector<Path>())) {
    std::error_code ignored;
    absl::StrAppend(&stamp, file.string(), " ", std::filesystem::file_size(file, ignored), " ",
                    std::filesystem::last_write_time(file, ignored).time_since_epoch().count(),
                    "\n");
  }
  return stamp;
}

absl::Status Check(const v1::ServingConfig& config) {
  for (const auto& [name, policy] : config.models()) {
    if (policy.version() < 0) return InvalidArgument("the version of '", name, "' is negative");
    for (const auto& [alias, version] : policy.aliases()) {
      if (alias.empty() || !absl::ascii_isalpha(alias.front()) || version <= 0) {
        return InvalidArgument("the alias '", alias, "' of '", name,
                               "' must start with a letter and name a version from 1");
      }
    }
  }
  return absl::OkStatus();
}

template <typename Map>
std::string Keys(const Map& map) {
  return absl::StrJoin(map, ", ",
                       [](std::string* text, const auto& entry) { *text += entry.first; });
}

}  // namespace

absl::Status ModelRegistry::ReloadConfig() {
  if (config_file_.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string json, ReadText(config_file_));
  v1::ServingConfig config;
  RETURN_IF_ERROR(
      About(config_file_.string(), google::protobuf::util::JsonStringToMessage(json, &config)));
  RETURN_IF_ERROR(About(config_file_.string(), Check(config)));
  config_ = config;
  return absl::OkStatus();
}

absl::StatusOr<ModelVersion> ModelRegistry::OpenWhole(const Path& folder) {
  Checked& checked = checked_[folder];
  const std::string stamp = StampOf(folder);
  // A fault that may pass by itself, such as a lack of permission, is looked at again.
  if (std::exchange(checked.stamp, stamp) != stamp ||
      !(checked.version.ok() || absl::IsDataLoss(checked.version.status()))) {
    checked.version = ModelVersion::OpenFolder(folder);
    if (const absl::Status whole =
            checked.version.ok() ? checked.version->Verify() : absl::OkStatus();
        !whole.ok())
      checked.version = whole;
  }
  return checked.version;
}

absl::StatusOr<ModelRegistry::Served> ModelRegistry::Prepare(const Path& folder,
                                                             const Served& current) {
  // With nothing to fall back on, one replica that lags must not keep the model from serving.
  const Quorum quorum = current == nullptr ? Quorum::kOne : Quorum::kAll;
  ASSIGN_OR_RETURN(ModelVersion version, OpenWhole(folder));
  for (const Served& served : prepared_) {
    if (served->version.folder() != folder || served->version.digest() != version.digest())
      continue;
    if (served != current && served->reached < quorum) {
      RETURN_IF_ERROR(backend_.Prepare(version, quorum).status());
      served->reached = quorum;
    }
    return served;
  }
  ASSIGN_OR_RETURN(StageSource stages, backend_.Prepare(version, quorum));
  return *prepared_
              .insert(std::make_shared<ServedModel>(std::move(version), std::move(stages), quorum))
              .first;
}

// The first of `candidates` that is ready, but none that comes after `current`.
ModelRegistry::Served ModelRegistry::Choose(const std::vector<Path>& candidates, Served current) {
  for (const Path& folder : candidates) {
    const absl::StatusOr<Served> served = Prepare(folder, current);
    if (served.ok()) return *served;
    faults_.push_back(served.status());
    if (absl::IsUnavailable(served.status()) ||
        (current != nullptr && current->version.folder() == folder))
      break;
  }
  return current;
}

ModelRegistry::Aliases ModelRegistry::Update(const std::string& name,
                                             const std::vector<Path>& folders,
                                             const Aliases& before) {
  const v1::ModelPolicy& policy = config_.models().contains(name)
                                      ? config_.models().at(name)
                                      : v1::ModelPolicy::default_instance();
  std::map<std::string, int> wanted(policy.aliases().begin(), policy.aliases().end());
  wanted[""] = policy.version();
  Aliases aliases;
  for (const auto& [alias, version] : wanted) {
    std::vector<Path> candidates = folders;
    if (version > 0)
      std::erase_if(candidates,
                    [&](const Path& folder) { return folder.filename() != absl::StrCat(version); });
    if (candidates.empty())
      faults_.push_back(absl::NotFoundError(
          absl::StrCat("the config wants ", name, version > 0 ? absl::StrCat("@", version) : "",
                       ", which is not in the folder")));
    const auto current = before.find(alias);
    aliases[alias] = folders.empty()
                         ? nullptr
                         : Choose(candidates, current == before.end() ? nullptr : current->second);
  }
  return aliases;
}

// A model whose own folder cannot be read has not been removed.
void ModelRegistry::KeepUnlisted(const Table& before, Table& next) {
  for (const auto& [name, aliases] : before) {
    const Served& served = aliases.at("");
    if (served == nullptr || (next.contains(name) && next[name][""] != nullptr)) continue;
    const absl::Status listed = ListFolder(served->version.folder().parent_path()).status();
    if (listed.ok() || absl::IsNotFound(listed)) continue;
    faults_.push_back(listed);
    next[name] = aliases;
  }
}

absl::Status ModelRegistry::Refresh() {
  const std::vector<absl::Status> known_faults = std::exchange(faults_, lapses_);
  if (const absl::Status status = ReloadConfig(); !status.ok()) faults_.push_back(status);
  const std::shared_ptr<const Table> before = table();
  Table next;
  if (absl::StatusOr<ModelFolders> models = list_(); models.ok()) {
    for (const auto& [name, policy] : config_.models()) models->try_emplace(name);
    for (const auto& [name, folders] : *models)
      next[name] = Update(name, folders, before->contains(name) ? before->at(name) : Aliases());
    KeepUnlisted(*before, next);
    std::erase_if(checked_, [](const auto& entry) { return !IsFolder(entry.first); });
  } else {
    faults_.push_back(models.status());  // A volume that falters must not take the models down.
    next = *before;
  }
  for (const absl::Status& fault : faults_) {
    if (std::ranges::count(known_faults, fault) == 0)
      Log(spdlog::level::warn, "cannot serve what is wanted", {{"error", fault.message()}});
  }
  Publish(std::move(next));
  if (const auto now = std::chrono::steady_clock::now(); now - kept_ > kKeepEvery) {
    kept_ = now;
    std::vector<ModelVersion> versions;
    versions.reserve(prepared_.size());
    for (const Served& served : prepared_) versions.push_back(served->version);
    lapses_ = backend_.Keep(versions);
  }
  return faults_.empty() ? absl::OkStatus() : faults_.front();
}

void ModelRegistry::Publish(Table table) {
  Metrics& metrics = Metrics::Get();
  const std::shared_ptr<const Table> before = this->table();
  for (const auto& [name, aliases] : *before) {
    for (const auto& [alias, served] : aliases) {
      if (table.contains(name) && table[name].contains(alias)) continue;
      metrics.model_version.Remove(&metrics.model_version.Add({{"model", name}, {"alias", alias}}));
    }
  }
  prepared_.clear();
  bool lacks_named = false;
  for (const auto& [name, aliases] : table) {
    lacks_named |= config_.models().contains(name) && aliases.at("") == nullptr;
    for (const auto& [alias, served] : aliases) {
      prometheus::Gauge& gauge = metrics.model_version.Add({{"model", name}, {"alias", alias}});
      const int version = served == nullptr ? 0 : served->version.version();
      if (gauge.Value() != version)
        Log(spdlog::level::info, "serving",
            {{"model", absl::StrCat(name, "@", version)}, {"alias", alias}});
      gauge.Set(version);
      if (served != nullptr) prepared_.insert(served);
    }
  }
  metrics.loaded_versions.Set(prepared_.size());
  metrics.rollout_faults.Set(faults_.size());
  const std::scoped_lock lock(mutex_);
  table_ = std::make_shared<Table>(std::move(table));
  readiness_ = !prepared_.empty() && (was_ready_ || !lacks_named)
                   ? absl::OkStatus()
                   : absl::UnavailableError(faults_.empty() ? "there is no model, as NAME/VERSION/"
                                                            : faults_.front().message());
  was_ready_ |= readiness_.ok();
}

std::shared_ptr<const ModelRegistry::Table> ModelRegistry::table() const {
  const std::scoped_lock lock(mutex_);
  return table_;
}

absl::Status ModelRegistry::Readiness() const {
  const std::scoped_lock lock(mutex_);
  return readiness_;
}

absl::StatusOr<std::shared_ptr<const ServedModel>> ModelRegistry::Find(
    std::string_view name) const {
  const std::shared_ptr<const Table> models = table();
  if (models->empty()) return absl::UnavailableError("no model is loaded");
  std::string_view alias;
  if (const size_t at = name.rfind('@'); at != std::string_view::npos && !models->contains(name)) {
    alias = name.substr(at + 1);
    name = name.substr(0, at);
  }
  if (name.empty() && models->size() > 1)
    return InvalidArgument("the request must name a model: one of ", Keys(*models));
  const auto model = name.empty() ? models->begin() : models->find(name);
  if (model == models->end())
    return absl::NotFoundError(absl::StrCat("there is no model '", Shortened(name, NAME_MAX),
                                            "'; there are: ", Keys(*models)));
  for (const auto& [key, served] : model->second) {
    if (served != nullptr && (key == alias || absl::StrCat(served->version.version()) == alias))
      return served;
  }
  if (model->second.contains(alias))
    return absl::UnavailableError(absl::StrCat("the model '", model->first, "' is not loaded yet"));
  return absl::NotFoundError(absl::StrCat("'", Shortened(alias, NAME_MAX),
                                          "' is neither an alias nor a served version of '",
                                          model->first, "'"));
}

v1::ListModelsResponse ModelRegistry::List() const {
  v1::ListModelsResponse response;
  response.mutable_limits()->set_image_bytes(Limits::Get().request_bytes());
  response.mutable_limits()->set_megapixels(Limits::Get().megapixels);
  response.mutable_limits()->set_boxes(Limits::Get().boxes);
  const std::shared_ptr<const Table> models = table();
  for (const auto& [name, aliases] : *models) {
    v1::ModelInfo info;
    info.set_name(name);
    for (const auto& [alias, served] : aliases) {
      if (served == nullptr) continue;
      if (alias.empty()) {
        info.set_version(served->version.version());
        *info.mutable_labels() = served->version.manifest().labels();
      } else {
        (*info.mutable_aliases())[alias] = served->version.version();
      }
    }
    if (!info.labels().empty() || !info.aliases().empty()) *response.add_models() = std::move(info);
  }
  return response;
}

}  // namespace symbio
