#include "services/coordinator/api.h"

#include "common/base/limits.h"
#include "common/server/metrics.h"
#include "services/coordinator/pipeline.h"

namespace symbio {

absl::Status Api::Authenticate(const Call& call) const {
  return tokens_ == nullptr ? absl::OkStatus() : tokens_->Check(call.Header("authorization"));
}

absl::StatusOr<v1::ClassifyResponse> Api::Classify(Call& call,
                                                   const v1::ClassifyRequest& request) const {
  ASSIGN_OR_RETURN(const auto model, models_.Find(request.model()));
  return Classify(call, *model, request);
}

absl::StatusOr<v1::ClassifyResponse> Api::Classify(Call& call, const ServedModel& model,
                                                   const v1::ClassifyRequest& request) {
  call.SetModel(model.version.name(), model.version.version());
  RETURN_IF_ERROR(Limits::Get().CheckRequest(request.image().size()));
  return symbio::Classify(model.version, model.stages(call), request, [&](int rounds) {
    Metrics::Get().fit_rounds.Observe(rounds);
    return call.Wanted();
  });
}

}  // namespace symbio
