#pragma once

#include <memory>

#include "common/model/model_store.h"
#include "common/stages/stages.h"
#include "services/detector/dpm_search.h"
#include "services/detector/finder.h"

namespace symbio {

// Finds objects, and places a deformable part model on a boxed one, guided by its mask.
class Detector : public DetectorStage {
 public:
  using Model = v1::DetectorModel;
  static constexpr const char* kFile = kDetectorFile;

  static absl::StatusOr<std::shared_ptr<const Detector>> Create(const Model& model);

  Detector(Dpm dpm, v1::DetectorSettings settings, Finder finder = {});

  absl::StatusOr<std::vector<Detection>> Detect(const View& view) const override;
  std::unique_ptr<FitSession> StartFit(const View& view,
                                       std::span<const Pin> pins = {}) const override;

  const Dpm& dpm() const { return dpm_; }

 private:
  Dpm dpm_;
  Poses poses_;
  v1::DetectorSettings settings_;
  Finder finder_;
};

}  // namespace symbio
