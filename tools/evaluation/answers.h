// Puts a labelled photo to a model, as a client would, and pairs the answers with its objects.
#pragma once

#include <span>
#include <vector>

#include "symbio/v1/symbio_service.pb.h"
#include "tools/datasets/survey.h"
#include "tools/local/local_model.h"

namespace symbio {

// Below a half, so that a box's opposite edges cannot cross.
inline constexpr double kMaxJitter = 0.49;

// What a model is told of where the objects are.
struct BoxOptions {
  bool send = true;
  // Each edge of a box moves by up to this share of its width or height. In [0, kMaxJitter].
  double jitter = 0;
};

// The box of the photo's `object`, with each edge moved by a uniform draw and then clipped. The
// draws depend on the photo's fingerprint and `object` alone.
Box JitteredBox(const SoundPhoto& photo, int object, double share);

// The request, without its image, for these boxed objects of the photo. It points at their parts if
// `settings` expect that.
v1::ClassifyRequest BoxedRequest(const SoundPhoto& photo, std::span<const int> objects,
                                 double jitter, const v1::Settings& settings);

// Of the answers to a request without boxes, of which there is at least one, the one that counts
// for the photo's `object`: the first, or if it is boxed and not alone, the one that overlaps it
// most.
const v1::Object& MatchingAnswer(const SoundPhoto& photo, int object,
                                 const v1::ClassifyResponse& response);

// An answer, with every label's prediction and `extras`, for each of these objects of the photo.
// Errors name the photo. Thread-safe.
absl::StatusOr<std::vector<v1::Object>> AnswerObjects(const LocalModel& model,
                                                      const SoundPhoto& photo,
                                                      std::span<const int> objects,
                                                      const BoxOptions& boxes,
                                                      const v1::Extras& extras);

}  // namespace symbio
