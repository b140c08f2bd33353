#include "services/coordinator/remote_stages.h"

#include <grpcpp/client_context.h>

#include "common/server/replicas.h"
#include "common/server/rpc.h"
#include "common/stages/messages.h"
#include "symbio/v1/classifier.grpc.pb.h"
#include "symbio/v1/detector.grpc.pb.h"
#include "symbio/v1/encoder.grpc.pb.h"
#include "symbio/v1/segmenter.grpc.pb.h"

namespace symbio {
namespace {

// A worker's refusal is the fleet's fault and not the caller's, so it must not pass for one of the
// public API's own codes.
absl::Status Blame(std::string_view service, const absl::Status& status) {
  if (status.ok()) return status;
  const bool passing =
      absl::IsUnavailable(status) || absl::IsCancelled(status) || absl::IsDeadlineExceeded(status);
  return About(service, passing ? status : absl::InternalError(status.message()));
}

template <typename T>
absl::StatusOr<T> Blame(std::string_view service, absl::StatusOr<T> result) {
  if (!result.ok()) return Blame(service, result.status());
  return result;
}

// The public call on whose behalf the workers are called.
struct Call {
  const grpc::CallbackServerContext& parent;
  v1::ModelRef model;

  std::unique_ptr<grpc::ClientContext> NewContext() const {
    return grpc::ClientContext::FromCallbackServerContext(parent);
  }
};

// The client's end of an ObjectStream.
template <typename Request, typename Response>
class ObjectClient {
 public:
  // `open` is the stub's method for the stream.
  template <typename Stub, typename Open>
  ObjectClient(const Call& call, View view, Stub& stub, Open open)
      : call_(call), view_(std::move(view)), context_(call.NewContext()) {
    context_->set_initial_metadata_corked(true);  // The headers travel with the first request.
    stream_ = (stub.*open)(context_.get());
  }

  ~ObjectClient() {
    if (!ended_) context_->TryCancel();
  }

  cv::Size view_size() const { return view_.pixels.size(); }

  absl::StatusOr<Response> Exchange(Request request, Turn turn) {
    if (ended_) return absl::FailedPreconditionError("the stream has ended");
    if (!std::exchange(started_, true)) {
      *request.mutable_model() = call_.model;
      ToMessage(view_, *request.mutable_view());
    }
    grpc::WriteOptions options;
    request.set_last(turn == Turn::kLast);
    if (request.last()) options.set_last_message();
    Response response;
    const bool answered = stream_->Write(request, options) && stream_->Read(&response);
    ended_ = !answered || request.last();
    if (ended_) {
      RETURN_IF_ERROR(FromGrpc(stream_->Finish()));
    }
    if (!answered) return absl::UnavailableError("the stream ended early");
    return response;
  }

 private:
  const Call& call_;
  View view_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<Request, Response>> stream_;
  bool started_ = false;
  bool ended_ = false;
};

class RemoteFit : public FitSession {
 public:
  RemoteFit(const Call& call, const View& view, v1::DetectorService::Stub& stub)
      : client_(call, view, stub, &v1::DetectorService::Stub::Fit) {}

  absl::StatusOr<PartFit> Fit(const Mask& mask, Turn turn) override {
    return Blame("the detector", Ask(mask, turn));
  }

 private:
  absl::StatusOr<PartFit> Ask(const Mask& mask, Turn turn) {
    v1::FitRequest request;
    if (!mask.empty()) ToMessage(mask, *request.mutable_mask());
    ASSIGN_OR_RETURN(const v1::FitResponse response, client_.Exchange(std::move(request), turn));
    return FromMessage(response);
  }

  ObjectClient<v1::FitRequest, v1::FitResponse> client_;
};

class RemoteSegment : public SegmentSession {
 public:
  RemoteSegment(const Call& call, const View& view, v1::SegmenterService::Stub& stub)
      : client_(call, view, stub, &v1::SegmenterService::Stub::Segment) {}

  absl::StatusOr<Mask> Segment(const SaliencyMap& prior, Turn turn) override {
    return Blame("the segmenter", Ask(prior, turn));
  }

 private:
  absl::StatusOr<Mask> Ask(const SaliencyMap& prior, Turn turn) {
    v1::SegmentRequest request;
    ToMessage(prior, *request.mutable_prior());
    ASSIGN_OR_RETURN(const v1::SegmentResponse response,
                     client_.Exchange(std::move(request), turn));
    return FromMessage(response.mask(), client_.view_size());
  }

  ObjectClient<v1::SegmentRequest, v1::SegmentResponse> client_;
};

struct Fleet {
  explicit Fleet(const FleetTargets& targets)
      : detector(targets.detector),
        segmenter(targets.segmenter),
        encoder(targets.encoder),
        classifier(targets.classifier) {}

  Replicas<v1::DetectorService> detector;
  Replicas<v1::SegmenterService> segmenter;
  Replicas<v1::EncoderService> encoder;
  Replicas<v1::ClassifierService> classifier;
};

// All four stages, for one public call.
class FleetClient : public DetectorStage,
                    public SegmenterStage,
                    public EncoderStage,
                    public ClassifierStage {
 public:
  FleetClient(Fleet& fleet, Call call) : fleet_(fleet), call_(std::move(call)) {}

  std::unique_ptr<FitSession> StartFit(const View& view) const override {
    return std::make_unique<RemoteFit>(call_, view, fleet_.detector.Next());
  }

  std::unique_ptr<SegmentSession> StartSegment(const View& view) const override {
    return std::make_unique<RemoteSegment>(call_, view, fleet_.segmenter.Next());
  }

  absl::StatusOr<Signature> Encode(const View& view,
                                   std::span<const Region> regions) const override {
    v1::EncodeRequest request;
    *request.mutable_model() = call_.model;
    ToMessage(view, *request.mutable_view());
    for (const Region& region : regions) ToMessage(region, *request.add_regions());
    v1::EncodeResponse response;
    const grpc::Status status =
        fleet_.encoder.Next().Encode(call_.NewContext().get(), request, &response);
    RETURN_IF_ERROR(Blame("the encoder", FromGrpc(status)));
    return FromMessage(response.blocks());
  }

  absl::StatusOr<Scores> Score(const Signature& signature) const override {
    v1::ScoreRequest request;
    *request.mutable_model() = call_.model;
    ToMessage(signature, *request.mutable_blocks());
    v1::ScoreResponse response;
    const grpc::Status status =
        fleet_.classifier.Next().Score(call_.NewContext().get(), request, &response);
    RETURN_IF_ERROR(Blame("the classifier", FromGrpc(status)));
    return Scores{{response.scores().begin(), response.scores().end()},
                  {response.probabilities().begin(), response.probabilities().end()}};
  }

 private:
  Fleet& fleet_;
  Call call_;
};

}  // namespace

StageSource RemoteStages(const FleetTargets& targets) {
  return [fleet = std::make_shared<Fleet>(targets)](const ModelVersion& model,
                                                    const grpc::CallbackServerContext& context) {
    Call call{context};
    call.model.set_name(model.name());
    call.model.set_version(model.version());
    call.model.set_digest(model.digest());
    const auto client = std::make_shared<FleetClient>(*fleet, std::move(call));
    return Stages{client, client, client, client};
  };
}

}  // namespace symbio
