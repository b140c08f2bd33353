// The gRPC adapter of the detector.
#pragma once

#include "common/server/worker_service.h"
#include "services/detector/detector.h"
#include "symbio/v1/detector.grpc.pb.h"

namespace symbio {

class DetectorService : public v1::DetectorService::CallbackService {
 public:
  explicit DetectorService(Worker worker) : worker_(worker) {}

  grpc::ServerUnaryReactor* Detect(grpc::CallbackServerContext* context,
                                   const v1::DetectRequest* request,
                                   v1::DetectResponse* response) override {
    return worker_.Serve(context, "symbio.v1.DetectorService/Detect", *request, *response, Search);
  }

  grpc::ServerBidiReactor<v1::FitRequest, v1::FitResponse>* Fit(
      grpc::CallbackServerContext* context) override {
    return (new Stream(context, "symbio.v1.DetectorService/Fit", worker_))->Start();
  }

 private:
  static absl::Status Search(const Detector& detector, const v1::DetectRequest& request,
                             v1::DetectResponse& response) {
    ASSIGN_OR_RETURN(const View view, FromMessage(request.view()));
    ASSIGN_OR_RETURN(const std::vector<Detection> found, detector.Detect(view));
    ToMessage(found, response);
    return absl::OkStatus();
  }

  class Stream : public ObjectStream<Detector, v1::FitRequest, v1::FitResponse> {
   public:
    using ObjectStream::ObjectStream;

   private:
    absl::Status Answer(const Detector& detector, const View& view, const v1::FitRequest& request,
                        v1::FitResponse& response) override {
      Mask mask;
      if (request.has_mask()) {
        ASSIGN_OR_RETURN(mask, FromMessage(request.mask(), view.pixels.size()));
      }
      if (session_ == nullptr) {
        ASSIGN_OR_RETURN(const std::vector<Pin> pins, PinsOf(request));
        session_ = detector.StartFit(view, pins);
      }
      ASSIGN_OR_RETURN(const PartFit fit, session_->Fit(mask, turn()));
      ToMessage(fit, response);
      return absl::OkStatus();
    }

    std::unique_ptr<FitSession> session_;
  };

  Worker worker_;
};

}  // namespace symbio
