#pragma once

#include <memory>

#include "common/model/model_store.h"
#include "common/stages/stages.h"
#include "services/detector/dpm_search.h"

namespace symbio {

// Places a deformable part model on a boxed object, guided by its mask.
class Detector : public DetectorStage {
 public:
  using Model = v1::DetectorModel;
  static constexpr const char* kFile = kDetectorFile;

  static absl::StatusOr<std::shared_ptr<const Detector>> Create(const Model& model);

  Detector(Dpm dpm, v1::DetectorSettings settings);

  std::unique_ptr<FitSession> StartFit(const View& view) const override;

  const Dpm& dpm() const { return dpm_; }

 private:
  Dpm dpm_;
  Poses poses_;
  v1::DetectorSettings settings_;
};

}  // namespace symbio
