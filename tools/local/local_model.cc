#include "tools/local/local_model.h"

#include "services/classifier/classifier.h"
#include "services/detector/detector.h"
#include "services/encoder/encoder.h"
#include "services/segmenter/segmenter.h"

namespace symbio {

Path ShippedModel() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         "share/symbio/models/birds-200";
}

absl::StatusOr<LocalModel> LocalModel::Load(ModelVersion version) {
  Stages stages;
  ASSIGN_OR_RETURN(stages.detector, version.Load<Detector>());
  ASSIGN_OR_RETURN(stages.segmenter, version.Load<Segmenter>());
  ASSIGN_OR_RETURN(stages.encoder, version.Load<Encoder>());
  ASSIGN_OR_RETURN(stages.classifier, version.Load<Classifier>());
  v1::SplitRecord split;
  RETURN_IF_ERROR(version.Read(kSplitFile, split));
  return LocalModel{std::move(version), std::move(stages)};
}

absl::StatusOr<LocalModel> LocalModel::Open(const Path& path) {
  ASSIGN_OR_RETURN(ModelVersion version, ModelVersion::Open(path));
  return Load(std::move(version));
}

}  // namespace symbio
