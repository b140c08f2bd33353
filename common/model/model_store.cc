#include "common/model/model_store.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/base/digest.h"
#include "common/base/lines.h"
#include "common/model/json.h"
#include "common/model/settings.h"

namespace symbio {
namespace {

constexpr std::string_view kManifestFile = "manifest.json";
constexpr std::string_view kManifestChecksumFile = "manifest.sha256";

absl::Status Damaged(const Path& file, std::string_view cause) {
  return absl::DataLossError(absl::StrCat(file.string(), ": the file is damaged: ", cause));
}

bool IsPlainName(std::string_view name) {
  return !name.empty() && !name.starts_with('.') && !absl::StrContains(name, '/') &&
         !absl::StrContains(name, '\0');
}

// 0 unless the last element of `path` is a positive number, plainly written.
int VersionNumber(const Path& path) {
  const std::string name = path.filename();
  int number = 0;
  return absl::SimpleAtoi(name, &number) && number > 0 && absl::StrCat(number) == name ? number : 0;
}

absl::StatusOr<std::vector<Path>> ListVersions(const Path& model) {
  ASSIGN_OR_RETURN(std::vector<Path> entries, ListFolder(model));
  std::erase_if(entries,
                [](const Path& entry) { return VersionNumber(entry) == 0 || !IsFolder(entry); });
  std::ranges::sort(entries, std::greater(), VersionNumber);
  return entries;
}

absl::StatusOr<int> HighestVersion(const Path& model) {
  ASSIGN_OR_RETURN(const std::vector<Path> versions, ListVersions(model));
  return versions.empty() ? 0 : VersionNumber(versions.front());
}

std::string ModelName(const Path& version) {
  return (VersionNumber(version) > 0 ? version.parent_path() : version).filename();
}

bool IsVersionFolder(const Path& path) {
  return IsFile(path / kManifestFile) || IsFile(path / kManifestChecksumFile) ||
         IsFile(path / kClassifierFile);
}

// Without ".", ".." or a final slash, so that its last elements are a model's name and version.
// A link to a version is followed, unless it is itself named as one.
Path Tidied(const Path& path) {
  std::error_code ignored;
  const Path tidy =
      (std::filesystem::absolute(path, ignored) / "").lexically_normal().parent_path();
  const bool follow = !std::filesystem::equivalent(tidy, path, ignored) ||
                      (VersionNumber(tidy) == 0 && IsVersionFolder(tidy));
  return follow && IsFolder(path) ? std::filesystem::canonical(path, ignored) : tidy;
}

}  // namespace

absl::StatusOr<ModelVersion> ModelVersion::Open(const Path& path) {
  ASSIGN_OR_RETURN(const ModelFolders model, ListModel(path));
  return OpenFolder(model.begin()->second.front());
}

absl::StatusOr<ModelVersion> ModelVersion::Open(const Path& models, std::string_view name,
                                                int version) {
  if (!IsPlainName(name)) return InvalidArgument("'", name, "' is not a model's name");
  return OpenFolder(models / name / absl::StrCat(version));
}

absl::StatusOr<ModelVersion> ModelVersion::OpenFolder(const Path& folder) {
  ModelVersion model;
  model.folder_ = folder;
  model.version_ = VersionNumber(folder);
  model.name_ = ModelName(folder);
  RETURN_IF_ERROR(About(folder.string() + ": the model's name", CheckUtf8(model.name_)));

  const Path file = folder / kManifestFile;
  ASSIGN_OR_RETURN(const std::string json, ReadFile(file));
  const absl::Status parsed = google::protobuf::util::JsonStringToMessage(
      json, &model.manifest_, {.ignore_unknown_fields = true});
  if (model.manifest_.format_version() > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        file.string(), ": the model has format ", model.manifest_.format_version(),
        ", and this release reads formats up to ", kFormatVersion, "; upgrade Symbio"));
  }
  if (!parsed.ok()) return Damaged(file, parsed.message());
  model.digest_ = Sha256(json);
  ASSIGN_OR_RETURN(const std::string checksum, ReadFile(folder / kManifestChecksumFile));
  if (!checksum.starts_with(model.digest_)) {
    return Damaged(file, absl::StrCat("it does not match ", kManifestChecksumFile));
  }
  if (model.manifest_.labels_size() < 2) return Damaged(file, "it has fewer than two labels");
  RETURN_IF_ERROR(About(file.string(), Validate(model.manifest_.settings())));
  return model;
}

absl::StatusOr<std::string> ModelVersion::ReadChecked(std::string_view file) const {
  const auto entry = std::ranges::find(manifest_.files(), file, &v1::Manifest::File::name);
  if (entry == manifest_.files().end() || !IsPlainName(file)) {
    return Damaged(folder_ / kManifestFile, absl::StrCat("it has no valid entry for ", file));
  }
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(folder_ / file));
  if (Sha256(bytes) != entry->sha256()) {
    return Damaged(folder_ / file, "its checksum is not the manifest's");
  }
  return bytes;
}

absl::Status ModelVersion::Verify() const {
  for (const v1::Manifest::File& file : manifest_.files()) {
    RETURN_IF_ERROR(ReadChecked(file.name()).status());
  }
  return absl::OkStatus();
}

absl::Status ModelVersion::Read(std::string_view file, google::protobuf::Message& message) const {
  ASSIGN_OR_RETURN(const std::string bytes, ReadChecked(file));
  if (!message.ParseFromString(bytes)) return Damaged(folder_ / file, "it cannot be parsed");
  return absl::OkStatus();
}

absl::StatusOr<ModelFolders> ListModels(const Path& models) {
  ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(models));
  ModelFolders folders;
  for (const Path& entry : entries) {
    std::vector<Path> versions = ListVersions(entry).value_or(std::vector<Path>());
    if (!versions.empty() && CheckUtf8(entry.filename().native()).ok())
      folders[entry.filename()] = std::move(versions);
  }
  return folders;
}

absl::StatusOr<ModelFolders> ListModel(const Path& path) {
  const Path folder = Tidied(path);
  if (IsVersionFolder(folder)) return ModelFolders{{ModelName(folder), {folder}}};
  ASSIGN_OR_RETURN(const std::vector<Path> versions, ListVersions(folder));
  if (versions.empty())
    return absl::NotFoundError(path.string() + ": there is no model version here");
  return ModelFolders{{folder.filename(), versions}};
}

absl::Status CheckModelFolder(const Path& model) {
  const Path folder = Tidied(model);
  RETURN_IF_ERROR(
      About(model.string() + ": the model's name", CheckUtf8(folder.filename().native())));
  if (!IsVersionFolder(folder) && VersionNumber(folder) == 0) return absl::OkStatus();
  return absl::AlreadyExistsError(
      model.string() +
      ": this names a model version, which never changes; name the model's folder, "
      "and the next version is added to it");
}

absl::StatusOr<Path> AddVersion(const Path& model, v1::Manifest manifest,
                                const std::map<std::string, std::string>& files) {
  RETURN_IF_ERROR(CheckModelFolder(model));
  const Path draft = model / absl::StrCat(".draft-", getpid(), "-", gettid());
  RETURN_IF_ERROR(CreateFolders(draft));
  manifest.set_format_version(kFormatVersion);
  manifest.clear_files();
  for (const auto& [name, bytes] : files) {
    RETURN_IF_ERROR(WriteFile(draft / name, bytes));
    v1::Manifest::File& entry = *manifest.add_files();
    entry.set_name(name);
    entry.set_sha256(Sha256(bytes));
  }
  ASSIGN_OR_RETURN(const std::string json, ToJson(manifest, /*indent=*/true));
  RETURN_IF_ERROR(WriteFile(draft / kManifestFile, json));
  RETURN_IF_ERROR(WriteFile(draft / kManifestChecksumFile,
                            absl::StrCat(Sha256(json), "  ", kManifestFile, "\n")));
  // A rename cannot replace a folder that holds files, so a writer that loses a race tries again.
  while (true) {
    ASSIGN_OR_RETURN(const int highest, HighestVersion(model));
    Path folder = model / absl::StrCat(int64_t{highest} + 1);
    absl::Status renamed = Rename(draft, folder);
    if (renamed.ok()) return folder;
    if (HighestVersion(model).value_or(highest) == highest) return renamed;
  }
}

}  // namespace symbio
