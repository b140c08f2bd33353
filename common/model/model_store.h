// Model versions on disk: MODELS/<name>/<version>/. docs/models.md describes the format.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/files.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

inline constexpr int kFormatVersion = 2;

inline constexpr const char* kDetectorFile = "detector.pb";
inline constexpr const char* kSegmenterFile = "segmenter.pb";
inline constexpr const char* kEncoderFile = "encoder.pb";
inline constexpr const char* kClassifierFile = "classifier.pb";
inline constexpr const char* kSplitFile = "split.pb";

// One immutable version of a model, whose manifest has been read and checked. Every error names
// the file at fault.
class ModelVersion {
 public:
  // `path` is one version's folder, or a model's folder, which means its highest version.
  static absl::StatusOr<ModelVersion> Open(const Path& path);

  // The version's folder must be `models`/`name`/`version`; a name cannot lead elsewhere.
  static absl::StatusOr<ModelVersion> Open(const Path& models, std::string_view name, int version);

  // `folder` is one version's, as ModelFolders gives it.
  static absl::StatusOr<ModelVersion> OpenFolder(const Path& folder);

  const std::string& name() const { return name_; }
  // 0 if the folder's name is not a number.
  int version() const { return version_; }
  const Path& folder() const { return folder_; }
  // SHA-256 of the manifest, which pins every file.
  const std::string& digest() const { return digest_; }
  const v1::Manifest& manifest() const { return manifest_; }

  // Checks that every file is there and has its checksum.
  absl::Status Verify() const;

  absl::Status Read(std::string_view file, google::protobuf::Message& message) const;

  // Builds a stage from its file. `Stage` has kFile, Model and Create(const Model&).
  template <typename Stage>
  absl::StatusOr<std::shared_ptr<const Stage>> Load() const {
    typename Stage::Model model;
    RETURN_IF_ERROR(Read(Stage::kFile, model));
    return About((folder_ / Stage::kFile).string(), Stage::Create(model));
  }

 private:
  ModelVersion() = default;
  absl::StatusOr<std::string> ReadChecked(std::string_view file) const;

  Path folder_;
  std::string name_;
  int version_ = 0;
  std::string digest_;
  v1::Manifest manifest_;
};

// For each model's name, the folders of its versions, highest first. They may be incomplete.
using ModelFolders = std::map<std::string, std::vector<Path>>;

// Every model in `models` that has a version.
absl::StatusOr<ModelFolders> ListModels(const Path& models);
// The one model that `path` names, as for ModelVersion::Open. Fails if it has no version.
absl::StatusOr<ModelFolders> ListModel(const Path& path);

// Fails if `model` names a version, which AddVersion would have to change, or cannot be a model's
// name.
absl::Status CheckModelFolder(const Path& model);

// Writes `files` (contents by name) and their manifest as the next version of `model`, all at
// once, and returns its folder. Never changes a version that exists.
absl::StatusOr<Path> AddVersion(const Path& model, v1::Manifest manifest,
                                const std::map<std::string, std::string>& files);

}  // namespace symbio
