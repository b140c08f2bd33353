#include "services/detector/detector.h"

#include "common/model/settings.h"

namespace symbio {
namespace {

class Session : public FitSession {
 public:
  Session(const Poses& poses, SearchSpace space, std::span<const Pin> pins, float alpha)
      : space_(std::move(space)), search_(poses, space_, pins), alpha_(alpha) {}

  absl::StatusOr<PartFit> Fit(const Mask& mask, Turn turn) override {
    const Placement best = mask.empty() ? search_.Best(1).front() : search_.BestGiven(mask, alpha_);
    return PartFit{search_.Layout(best), best.score,
                   turn == Turn::kLast ? SaliencyMap() : search_.Saliency(best)};
  }

 private:
  SearchSpace space_;
  DpmSearch search_;
  float alpha_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Detector>> Detector::Create(const Model& model) {
  RETURN_IF_ERROR(CheckRanges(model.settings()));
  ASSIGN_OR_RETURN(Dpm dpm, FromMessage(model));
  for (const Component& component : dpm) {
    if (component.parts.size() != model.settings().parts()) {
      return InvalidArgument("a component has the wrong number of parts");
    }
  }
  ASSIGN_OR_RETURN(Finder finder, FromMessage(model.finder()));
  return std::make_shared<const Detector>(std::move(dpm), model.settings(), std::move(finder));
}

Detector::Detector(Dpm dpm, v1::DetectorSettings settings, Finder finder)
    : dpm_(std::move(dpm)),
      poses_(MakePoses(dpm_)),
      settings_(std::move(settings)),
      finder_(std::move(finder)) {}

absl::StatusOr<std::vector<Detection>> Detector::Detect(const View& view) const {
  return finder_.Find(view.pixels);
}

std::unique_ptr<FitSession> Detector::StartFit(const View& view, std::span<const Pin> pins) const {
  return std::make_unique<Session>(poses_,
                                   SpaceAroundBox(view, dpm_, settings_, OverlapRule::kRelaxed),
                                   pins, settings_.alpha());
}

}  // namespace symbio
