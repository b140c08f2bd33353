// The gRPC adapter of the encoder.
#pragma once

#include "common/server/worker_service.h"
#include "services/encoder/encoder.h"
#include "symbio/v1/encoder.grpc.pb.h"

namespace symbio {

class EncoderService : public v1::EncoderService::CallbackService {
 public:
  explicit EncoderService(Worker worker) : worker_(worker) {}

  grpc::ServerUnaryReactor* Encode(grpc::CallbackServerContext* context,
                                   const v1::EncodeRequest* request,
                                   v1::EncodeResponse* response) override {
    return worker_.Serve(context, "symbio.v1.EncoderService/Encode", *request, *response, Answer);
  }

 private:
  static absl::Status Answer(const Encoder& encoder, const v1::EncodeRequest& request,
                             v1::EncodeResponse& response) {
    ASSIGN_OR_RETURN(const View view, FromMessage(request.view()));
    ASSIGN_OR_RETURN(const std::vector<Region> regions,
                     FromMessage(request.regions(), view.pixels.size()));
    ASSIGN_OR_RETURN(const Signature signature, encoder.Encode(view, regions));
    ToMessage(signature, *response.mutable_blocks());
    return absl::OkStatus();
  }

  Worker worker_;
};

}  // namespace symbio
