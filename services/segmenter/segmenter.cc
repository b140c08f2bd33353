#include "services/segmenter/segmenter.h"

#include "common/model/settings.h"
#include "services/segmenter/grab_cut.h"

namespace symbio {

absl::StatusOr<std::shared_ptr<const Segmenter>> Segmenter::Create(const Model& model) {
  RETURN_IF_ERROR(CheckRanges(model.settings()));
  return std::make_shared<const Segmenter>(model.settings());
}

std::unique_ptr<SegmentSession> Segmenter::StartSegment(const View& view) const {
  return std::make_unique<GrabCut>(view, settings_);
}

}  // namespace symbio
