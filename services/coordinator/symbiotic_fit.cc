#include "services/coordinator/symbiotic_fit.h"

#include <cmath>
#include <opencv2/core.hpp>

namespace symbio {
namespace {

constexpr double kLeastForegroundShare = 0.02;

absl::StatusOr<Mask> FinalMask(SegmentSession& segments, const View& view) {
  ASSIGN_OR_RETURN(Mask mask, segments.Refine());
  if (cv::countNonZero(mask) >= kLeastForegroundShare * view.box.area()) return mask;
  return RectMask(view.pixels.size(), view.box);
}

}  // namespace

absl::StatusOr<SymbioticFit> FitObject(const DetectorStage& detector,
                                       const SegmenterStage& segmenter, const View& view,
                                       const v1::FitSettings& settings) {
  const std::unique_ptr<FitSession> parts = detector.StartFit(view);
  const std::unique_ptr<SegmentSession> segments = segmenter.StartSegment(view);
  SymbioticFit result;
  ASSIGN_OR_RETURN(PartFit fit, parts->Fit({}));
  while (!result.converged && result.rounds < settings.max_rounds()) {
    ASSIGN_OR_RETURN(const Mask mask, segments->Segment(fit.saliency));
    const PartLayout before = fit.layout;
    ASSIGN_OR_RETURN(fit, parts->Fit(mask));
    result.converged =
        result.rounds++ > 0 && fit.layout == before &&
        cv::norm(mask, result.mask, cv::NORM_HAMMING) <= settings.tolerance() * view.box.area();
    result.mask = mask;
  }
  ASSIGN_OR_RETURN(result.mask, FinalMask(*segments, view));
  result.layout = fit.layout;
  result.score = fit.score;
  return result;
}

absl::StatusOr<Mask> SegmentAlone(const SegmenterStage& segmenter, const View& view, int rounds) {
  const std::unique_ptr<SegmentSession> segments = segmenter.StartSegment(view);
  for (int round = 0; round < rounds; ++round) RETURN_IF_ERROR(segments->Segment({}).status());
  return FinalMask(*segments, view);
}

std::vector<Region> RegionsOf(const View& view, const PartLayout& layout, const Mask& mask,
                              const v1::FitSettings& settings) {
  std::vector<Region> regions = {{kForegroundName, view.box, mask, layout.mirrored}};
  for (int i = 0; i < layout.parts.size(); ++i) {
    regions.push_back(
        {.name = PartName(layout.component, i),
         .window = layout.parts[i],
         .mirrored = layout.mirrored,
         .weight = settings.parts_weight() / std::sqrt(static_cast<float>(layout.parts.size()))});
  }
  return regions;
}

}  // namespace symbio
