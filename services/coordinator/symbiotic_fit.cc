#include "services/coordinator/symbiotic_fit.h"

#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace symbio {
namespace {

constexpr double kLeastForegroundShare = 0.02;

Mask OrWholeBox(const Mask& mask, const View& view) {
  const bool found = cv::countNonZero(mask) >= kLeastForegroundShare * view.box.area();
  return found ? mask : RectMask(view.pixels.size(), view.box);
}

absl::StatusOr<SymbioticFit> FitApart(FitSession& parts, const SegmenterStage& segmenter,
                                      const View& view, const v1::FitSettings& settings) {
  ASSIGN_OR_RETURN(const PartFit fit, parts.Fit({}, Turn::kLast));
  SymbioticFit result{fit.layout, fit.score, RectMask(view.pixels.size(), view.box)};
  if (settings.method() == v1::FitSettings::INDEPENDENT) {
    result.rounds = settings.max_rounds();
    ASSIGN_OR_RETURN(result.mask, SegmentAlone(segmenter, view, result.rounds));
  }
  return result;
}

}  // namespace

absl::StatusOr<SymbioticFit> FitObject(const DetectorStage& detector,
                                       const SegmenterStage& segmenter, const View& view,
                                       const v1::FitSettings& settings, std::span<const Pin> pins) {
  const std::unique_ptr<FitSession> parts = detector.StartFit(view, pins);
  if (settings.method() != v1::FitSettings::SYMBIOTIC) {
    return FitApart(*parts, segmenter, view, settings);
  }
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
  const int margin = settings.mask_margin_px();
  Mask grown;
  cv::dilate(mask, grown, Mask::ones(2 * margin + 1, 2 * margin + 1));
  std::vector<Region> regions = {
      {kForegroundName, Grown(view.box, margin), grown, layout.mirrored}};
  for (int i = 0; i < layout.parts.size(); ++i) {
    regions.push_back(
        {.name = PartName(layout.component, i),
         .window = Grown(layout.parts[i], cvRound(settings.part_margin() * layout.parts[i].width)),
         .mask = settings.mask_parts() ? grown : Mask(),
         .mirrored = layout.mirrored,
         .weight = settings.parts_weight() / std::sqrt(static_cast<float>(layout.parts.size()))});
  }
  return regions;
}

}  // namespace symbio
