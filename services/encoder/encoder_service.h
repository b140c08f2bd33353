// The gRPC adapter of the encoder.
#pragma once

#include "common/server/worker_service.h"
#include "services/encoder/encoder.h"
#include "symbio/v1/encoder.grpc.pb.h"

namespace symbio {

class EncoderService : public v1::EncoderService::CallbackService {
 public:
  explicit EncoderService(Worker<Encoder>& worker) : worker_(worker) {}

  grpc::ServerUnaryReactor* Encode(grpc::CallbackServerContext* context,
                                   const v1::EncodeRequest* request,
                                   v1::EncodeResponse* response) override {
    return ServeUnary(context, worker_.pool(), [=, this] { return Answer(*request, *response); });
  }

 private:
  absl::Status Answer(const v1::EncodeRequest& request, v1::EncodeResponse& response) {
    ASSIGN_OR_RETURN(const auto encoder, worker_.Find(request.model()));
    ASSIGN_OR_RETURN(const View view, FromMessage(request.view()));
    ASSIGN_OR_RETURN(const std::vector<Region> regions,
                     FromMessage(request.regions(), view.pixels.size()));
    ASSIGN_OR_RETURN(const Signature signature, encoder->Encode(view, regions));
    ToMessage(signature, *response.mutable_blocks());
    return absl::OkStatus();
  }

  Worker<Encoder>& worker_;
};

}  // namespace symbio
