#include "tools/batch/input.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/digest.h"
#include "common/image/codec.h"
#include "tools/batch/file_kinds.h"
#include "tools/batch/folder.h"
#include "tools/batch/manifest.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

constexpr int kShardDigits = 8;
constexpr int kIdentityDigits = 24;

}  // namespace

std::string KeyOf(std::string_view unit, std::string_view name,
                  const std::vector<std::string>& details) {
  std::string identity = absl::StrCat(name.size(), ":", name);
  for (const std::string& text : details) absl::StrAppend(&identity, text.size(), ":", text);
  return Sha256(unit).substr(0, kShardDigits) + Sha256(identity).substr(0, kIdentityDigits);
}

bool IsKey(std::string_view text) {
  return text.size() == kShardDigits + kIdentityDigits &&
         std::ranges::all_of(text, absl::ascii_isxdigit);
}

std::string_view IdentityIn(std::string_view key) { return key.substr(kShardDigits); }

int64_t SizeOf(const Input& input) {
  if (input.file.empty()) return input.size;
  const absl::StatusOr<File> file = File::Open(input.file);
  return file.ok() ? file->Size().value_or(kNoSize) : kNoSize;
}

absl::StatusOr<Shard> Shard::Parse(std::string_view text) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  Shard shard;
  if (absl::SimpleAtoi(parts.first, &shard.index) && absl::SimpleAtoi(parts.second, &shard.count) &&
      shard.index >= 0 && shard.index < shard.count)
    return shard;
  return InvalidArgument("expected I/N, with I from 0 to N - 1, not '", text, "'");
}

bool Shard::Holds(std::string_view key) const {
  uint32_t hash = 0;
  return absl::SimpleHexAtoi(key.substr(0, kShardDigits), &hash) && hash % count == index;
}

absl::StatusOr<bool> Intake::Wants(std::string_view key) const {
  if (shard.Holds(key)) return visitor.wants ? visitor.wants(key) : true;
  if (visitor.saw_other_shards != nullptr) *visitor.saw_other_shards = true;
  return false;
}

absl::Status Intake::Offer(Input input) const {
  ASSIGN_OR_RETURN(const bool wanted, Wants(input.key));
  return wanted ? visitor.take(std::move(input)) : absl::OkStatus();
}

absl::StatusOr<Source> OpenSource(const Path& path, const Shard& shard) {
  constexpr auto kUnread =
      std::to_array<std::string_view>({".json", ".jsonl", ".xls", ".xlsx", ".zip", ".gz"});
  if (IsFolder(path)) return OpenFolder(path, shard);
  ASSIGN_OR_RETURN(const File file, File::Open(path));
  RETURN_IF_ERROR(file.Size().status());
  const std::string start = StartOf(path, kSignatureBytes);
  if (IsTar(path) || StartsLikeImage(start)) return OpenLoneFile(path, shard);
  if (HasExtension(path, kUnread)) {
    return InvalidArgument(path.string(),
                           ": the input must be a folder, a tar file, a list of paths, or a CSV or "
                           "Parquet manifest");
  }
  ASSIGN_OR_RETURN(Table table,
                   start.starts_with("PAR1") ? OpenParquetTable(path) : OpenTextTable(path));
  return OpenManifest(path, std::move(table), shard);
}

}  // namespace symbio
