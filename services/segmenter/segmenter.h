#pragma once

#include <memory>

#include "common/model/model_store.h"
#include "common/stages/stages.h"

namespace symbio {

// Separates a boxed object from its background by GrabCut, guided by its parts.
class Segmenter : public SegmenterStage {
 public:
  using Model = v1::SegmenterModel;
  static constexpr const char* kFile = kSegmenterFile;

  static absl::StatusOr<std::shared_ptr<const Segmenter>> Create(const Model& model);

  explicit Segmenter(v1::SegmenterSettings settings) : settings_(std::move(settings)) {}

  std::unique_ptr<SegmentSession> StartSegment(const View& view) const override;

 private:
  v1::SegmenterSettings settings_;
};

}  // namespace symbio
