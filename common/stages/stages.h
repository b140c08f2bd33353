// The four stages that a pipeline calls. Each is bound to one model version, and is either the
// algorithm itself or a client of its service. Stages are thread-safe; sessions are not, and
// must not outlive their stage.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "common/base/status.h"
#include "common/stages/types.h"

namespace symbio {

// Whether a session will be called again. Saying that it will not saves a round trip.
enum class Turn : uint8_t { kMore, kLast };

// Places the parts on one object, as often as its mask changes.
class FitSession {
 public:
  virtual ~FitSession() = default;

  // The placement that minimises eq. 4 given `mask`, which has the view's size. With an empty
  // mask, appearance alone decides. The last turn gives no saliency.
  virtual absl::StatusOr<PartFit> Fit(const Mask& mask, Turn turn) = 0;
};

// Segments one object, as often as its parts move.
class SegmentSession {
 public:
  virtual ~SegmentSession() = default;

  // One round of GrabCut under `prior` (eq. 8): refits the colour mixtures, then cuts. The mask has
  // the view's size. The last turn also refines its boundary to full resolution.
  virtual absl::StatusOr<Mask> Segment(const SaliencyMap& prior, Turn turn) = 0;
};

class DetectorStage {
 public:
  virtual ~DetectorStage() = default;

  // The objects in a view of a whole photo: at most kMaxDetections, best first.
  virtual absl::StatusOr<std::vector<Detection>> Detect(const View& view) const = 0;

  // A pinned part stays as near its pin as the box allows. Pins of other numbers are ignored.
  virtual std::unique_ptr<FitSession> StartFit(const View& view,
                                               std::span<const Pin> pins = {}) const = 0;
};

class SegmenterStage {
 public:
  virtual ~SegmenterStage() = default;
  virtual std::unique_ptr<SegmentSession> StartSegment(const View& view) const = 0;
};

class EncoderStage {
 public:
  virtual ~EncoderStage() = default;

  // For each of at most kMaxRegions regions in turn, a block for each kind of descriptor.
  virtual absl::StatusOr<Signature> Encode(const View& view,
                                           std::span<const Region> regions) const = 0;
};

class ClassifierStage {
 public:
  virtual ~ClassifierStage() = default;

  // `by_block` asks for the scores' `terms`.
  virtual absl::StatusOr<Scores> Score(const Signature& signature, const Evidence& evidence = {},
                                       bool by_block = false) const = 0;
};

struct Stages {
  std::shared_ptr<const DetectorStage> detector;
  std::shared_ptr<const SegmenterStage> segmenter;
  std::shared_ptr<const EncoderStage> encoder;
  std::shared_ptr<const ClassifierStage> classifier;
};

}  // namespace symbio
