// The gRPC adapter of the classifier.
#pragma once

#include "common/server/worker_service.h"
#include "services/classifier/classifier.h"
#include "symbio/v1/classifier.grpc.pb.h"

namespace symbio {

class ClassifierService : public v1::ClassifierService::CallbackService {
 public:
  explicit ClassifierService(Worker worker) : worker_(worker) {}

  grpc::ServerUnaryReactor* Score(grpc::CallbackServerContext* context,
                                  const v1::ScoreRequest* request,
                                  v1::ScoreResponse* response) override {
    return worker_.Serve(context, "symbio.v1.ClassifierService/Score", *request, *response, Answer);
  }

 private:
  static absl::Status Answer(const Classifier& classifier, const v1::ScoreRequest& request,
                             v1::ScoreResponse& response) {
    ASSIGN_OR_RETURN(const Scores scores,
                     classifier.Score(FromMessage(request.blocks()),
                                      {request.fit_score(), request.found()}, request.by_block()));
    response.mutable_terms()->Assign(scores.terms.begin(), scores.terms.end());
    response.set_confidence(scores.confidence);
    response.set_min_confidence(scores.min_confidence);
    response.mutable_scores()->Assign(scores.margins.begin(), scores.margins.end());
    response.mutable_probabilities()->Assign(scores.probabilities.begin(),
                                             scores.probabilities.end());
    return absl::OkStatus();
  }

  Worker worker_;
};

}  // namespace symbio
