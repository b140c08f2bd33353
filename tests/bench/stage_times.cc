#include "tests/bench/stage_times.h"

#include "tests/bench/measure.h"

namespace symbio {
namespace {

class TimedFit : public FitSession {
 public:
  TimedFit(std::unique_ptr<FitSession> inner, StageTimes& times)
      : inner_(std::move(inner)), times_(times) {}

  absl::StatusOr<PartFit> Fit(const Mask& mask, Turn turn) override {
    const CpuTimer timer(times_.detector_ms);
    return inner_->Fit(mask, turn);
  }

 private:
  std::unique_ptr<FitSession> inner_;
  StageTimes& times_;
};

class TimedSegment : public SegmentSession {
 public:
  TimedSegment(std::unique_ptr<SegmentSession> inner, StageTimes& times)
      : inner_(std::move(inner)), times_(times) {}

  absl::StatusOr<Mask> Segment(const SaliencyMap& prior, Turn turn) override {
    const CpuTimer timer(times_.segmenter_ms);
    ++times_.rounds;
    return inner_->Segment(prior, turn);
  }

 private:
  std::unique_ptr<SegmentSession> inner_;
  StageTimes& times_;
};

class TimedStages : public DetectorStage,
                    public SegmenterStage,
                    public EncoderStage,
                    public ClassifierStage {
 public:
  TimedStages(Stages inner, StageTimes& times) : inner_(std::move(inner)), times_(times) {}

  absl::StatusOr<std::vector<Detection>> Detect(const View& view) const override {
    return inner_.detector->Detect(view);
  }
  std::unique_ptr<FitSession> StartFit(const View& view, std::span<const Pin> pins) const override {
    const CpuTimer timer(times_.detector_ms);
    return std::make_unique<TimedFit>(inner_.detector->StartFit(view, pins), times_);
  }

  std::unique_ptr<SegmentSession> StartSegment(const View& view) const override {
    const CpuTimer timer(times_.segmenter_ms);
    return std::make_unique<TimedSegment>(inner_.segmenter->StartSegment(view), times_);
  }

  absl::StatusOr<Signature> Encode(const View& view,
                                   std::span<const Region> regions) const override {
    const CpuTimer timer(times_.encoder_ms);
    return inner_.encoder->Encode(view, regions);
  }

  absl::StatusOr<Scores> Score(const Signature& signature, const Evidence& evidence,
                               bool by_block) const override {
    const CpuTimer timer(times_.classifier_ms);
    return inner_.classifier->Score(signature, evidence, by_block);
  }

 private:
  Stages inner_;
  StageTimes& times_;
};

}  // namespace

Stages Timed(const Stages& stages, StageTimes& times) {
  const auto timed = std::make_shared<TimedStages>(stages, times);
  return {timed, timed, timed, timed};
}

}  // namespace symbio
