#include "services/coordinator/symbiotic_fit.h"

#include <cmath>
#include <opencv2/core.hpp>

namespace symbio {
namespace {

constexpr double kLeastForegroundShare = 0.02;

Mask OrWholeBox(const Mask& mask, const View& view) {
  const bool found = cv::countNonZero(mask) >= kLeastForegroundShare * view.box.area();
  return found ? mask : RectMask(view.pixels.size(), view.box);
}

}  // namespace

absl::StatusOr<SymbioticFit> FitObject(const DetectorStage& detector,
                                       const SegmenterStage& segmenter, const View& view,
                                       const v1::FitSettings& settings) {
  const std::unique_ptr<FitSession> parts = detector.StartFit(view);
  const std::unique_ptr<SegmentSession> segments = segmenter.StartSegment(view);
  SymbioticFit result;
  ASSIGN_OR_RETURN(PartFit fit, parts->Fit({}, Turn::kMore));
  for (Turn turn = Turn::kMore; turn != Turn::kLast;) {
    if (++result.rounds == settings.max_rounds() || result.converged) turn = Turn::kLast;
    ASSIGN_OR_RETURN(const Mask mask, segments->Segment(fit.saliency, turn));
    const PartLayout before = fit.layout;
    ASSIGN_OR_RETURN(fit, parts->Fit(mask, turn));
    if (turn == Turn::kMore && result.rounds > 1 && fit.layout == before) {
      result.converged =
          cv::norm(mask, result.mask, cv::NORM_HAMMING) <= settings.tolerance() * view.box.area();
    }
    result.mask = mask;
  }
  result.mask = OrWholeBox(result.mask, view);
  result.layout = fit.layout;
  result.score = fit.score;
  return result;
}

absl::StatusOr<Mask> SegmentAlone(const SegmenterStage& segmenter, const View& view, int rounds) {
  const std::unique_ptr<SegmentSession> segments = segmenter.StartSegment(view);
  for (int round = 1; round < rounds; ++round)
    RETURN_IF_ERROR(segments->Segment({}, Turn::kMore).status());
  ASSIGN_OR_RETURN(const Mask mask, segments->Segment({}, Turn::kLast));
  return OrWholeBox(mask, view);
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
