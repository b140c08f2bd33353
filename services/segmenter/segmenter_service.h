// The gRPC adapter of the segmenter.
#pragma once

#include "common/server/worker_service.h"
#include "services/segmenter/segmenter.h"
#include "symbio/v1/segmenter.grpc.pb.h"

namespace symbio {

class SegmenterService : public v1::SegmenterService::CallbackService {
 public:
  explicit SegmenterService(Worker worker) : worker_(worker) {}

  grpc::ServerBidiReactor<v1::SegmentRequest, v1::SegmentResponse>* Segment(
      grpc::CallbackServerContext* context) override {
    return (new Stream(context, "symbio.v1.SegmenterService/Segment", worker_))->Start();
  }

 private:
  class Stream : public ObjectStream<Segmenter, v1::SegmentRequest, v1::SegmentResponse> {
   public:
    using ObjectStream::ObjectStream;

   private:
    absl::Status Answer(const Segmenter& segmenter, const View& view,
                        const v1::SegmentRequest& request, v1::SegmentResponse& response) override {
      ASSIGN_OR_RETURN(const SaliencyMap prior, FromMessage(request.prior()));
      if (session_ == nullptr) session_ = segmenter.StartSegment(view);
      ASSIGN_OR_RETURN(const Mask mask, session_->Segment(prior, turn()));
      ToMessage(mask, *response.mutable_mask());
      return absl::OkStatus();
    }

    std::unique_ptr<SegmentSession> session_;
  };

  Worker worker_;
};

}  // namespace symbio
