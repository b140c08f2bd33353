#include "tools/training/stage_cache.h"

#include <iostream>

#include "common/base/digest.h"

namespace symbio {
namespace {

void ReportReuse(const StageKey& key) {
  std::cerr << "Reusing the finished stage '" << key.stage() << "'\n";
}

}  // namespace

StageKey::StageKey(std::string_view stage, std::initializer_list<std::string_view> inputs)
    : stage_(stage) {
  for (const std::string_view input : inputs) digest_ += Sha256(input);
  digest_ = Sha256(stage_ + digest_);
}

absl::StatusOr<StageCache> StageCache::Open(const Path& folder) {
  RETURN_IF_ERROR(CreateFolders(folder));
  ASSIGN_OR_RETURN(File lock, File::Create(folder / "training.lock"));
  if (!lock.TryLock())
    return absl::UnavailableError(folder.string() + ": another training is working here");
  return StageCache(folder, std::move(lock));
}

Path StageCache::FileOf(const StageKey& key) const {
  return folder_ / absl::StrCat(key.stage(), "-", key.digest());
}

// A file is the checksum of the message, then the message.
bool StageCache::Load(const StageKey& key, google::protobuf::Message& result) const {
  const std::string bytes = ReadFile(FileOf(key)).value_or("");
  const std::string_view message =
      std::string_view(bytes).substr(std::min(bytes.size(), key.digest().size()));
  if (!bytes.starts_with(Sha256(message)) || !result.ParseFromString(message)) return false;
  ReportReuse(key);
  return true;
}

absl::Status StageCache::Store(const StageKey& key, const google::protobuf::Message& result) const {
  const std::string message = result.SerializeAsString();
  return WriteFile(FileOf(key), Sha256(message) + message);
}

void StageCache::Drop(const StageKey& key) const {
  std::error_code ignored;
  std::filesystem::remove(FileOf(key), ignored);
}

absl::StatusOr<RowStore> StageCache::Rows(
    const StageKey& key, int columns,
    const std::function<absl::Status(const RowStore&)>& fill) const {
  if (absl::StatusOr<File> stored = File::Open(FileOf(key)); stored.ok()) {
    ReportReuse(key);
    return RowStore(*std::move(stored), columns);
  }
  const Path draft = folder_ / (key.stage() + ".draft");
  ASSIGN_OR_RETURN(File file, File::Create(draft));
  RowStore rows(std::move(file), columns);
  RETURN_IF_ERROR(fill(rows));
  RETURN_IF_ERROR(rows.Sync());
  RETURN_IF_ERROR(Rename(draft, FileOf(key)));
  return rows;
}

}  // namespace symbio
