#pragma once

#include <optional>
#include <vector>

#include "common/base/status.h"
#include "common/stages/types.h"
#include "symbio/v1/model.pb.h"
#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

inline constexpr int kDefaultTopK = 5;

// Turns scores into what one request wants to be told.
class Verdict {
 public:
  // Checks the request's `top_k`, `labels` and `min_confidence`. `manifest` must outlive the
  // result.
  static absl::StatusOr<Verdict> For(const v1::ClassifyRequest& request,
                                     const v1::Manifest& manifest);

  // Sets the object's `predictions`, `confidence` and `unknown`. If it was found, it must already
  // have its `detection_score`.
  absl::Status Write(const Scores& scores, v1::Object& object) const;

  // Sets its `contributions`, from the `terms` of the scores of `signature`.
  absl::Status WriteContributions(const Scores& scores, const Signature& signature,
                                  v1::Object& object) const;

 private:
  explicit Verdict(const v1::Manifest& manifest) : manifest_(&manifest) {}

  const v1::Manifest* manifest_;
  std::vector<int> allowed_;  // Labels, in rising order.
  int top_k_ = 0;
  std::optional<float> min_confidence_;
};

}  // namespace symbio
