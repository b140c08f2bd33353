#pragma once

#include "common/model/model_store.h"
#include "common/stages/stages.h"

namespace symbio {

// The folder of the model that comes with Symbio, which lies at a fixed place from the programs.
Path ShippedModel();

// A model version with all four of its stages in this process.
struct LocalModel {
  ModelVersion version;
  Stages stages;

  // Fails, naming the file, if any file of the version is missing or damaged.
  static absl::StatusOr<LocalModel> Load(ModelVersion version);
  // `path` is as for ModelVersion::Open.
  static absl::StatusOr<LocalModel> Open(const Path& path);
};

}  // namespace symbio
