#include "services/coordinator/remote_stages.h"

#include "common/stages/messages.h"
#include "symbio/v1/classifier.grpc.pb.h"
#include "symbio/v1/detector.grpc.pb.h"
#include "symbio/v1/encoder.grpc.pb.h"
#include "symbio/v1/segmenter.grpc.pb.h"

namespace symbio {
namespace {

// Ends a call to a replica that answers pings but does no work, if the caller has no deadline.
constexpr std::chrono::seconds kWorkerTimeout(30);

// One service, on behalf of one public call.
struct Remote {
  Replicas& replicas;
  const Call& call;
  const v1::ModelRef& model;

  // A worker's refusal is the fleet's fault and not the caller's, so it must not pass for one of
  // the public API's own codes.
  absl::Status Blame(const absl::Status& status) const {
    if (status.ok()) return status;
    RETURN_IF_ERROR(call.Wanted());
    const bool lasting = absl::IsInvalidArgument(status) || absl::IsInternal(status);
    return About("the " + replicas.service(), absl::Status(lasting ? absl::StatusCode::kInternal
                                                                   : absl::StatusCode::kUnavailable,
                                                           status.message()));
  }

  template <typename T>
  absl::StatusOr<T> Blame(absl::StatusOr<T> result) const {
    if (!result.ok()) return Blame(result.status());
    return result;
  }

  absl::Status Try(Lease& lease, const std::function<absl::Status()>& attempt) const {
    return Blame(replicas.Try([&] { return call.Wanted(); }, lease, attempt));
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                               Request& request) const {
    *request.mutable_model() = model;
    Response response;
    Lease lease;
    RETURN_IF_ERROR(Try(lease, [&] {
      return FromGrpc((Stub(lease->channel).*method)(call.NewClientContext(kWorkerTimeout).get(),
                                                     request, &response));
    }));
    return response;
  }
};

// The client's end of an ObjectStream. It keeps its requests, and since answers are deterministic,
// sending them to another replica brings that one to the same state.
template <typename Stub, typename Request, typename Response>
class ObjectClient {
 public:
  using Stream = grpc::ClientReaderWriter<Request, Response>;
  using Open = std::unique_ptr<Stream> (Stub::*)(grpc::ClientContext*);

  ObjectClient(const Remote& remote, View view, Open open)
      : remote_(remote), view_(std::move(view)), open_(open) {}

  ~ObjectClient() {
    if (stream_ != nullptr) context_->TryCancel();
  }

  const Remote& remote() const { return remote_; }
  cv::Size view_size() const { return view_.pixels.size(); }

  absl::StatusOr<Response> Exchange(Request request, Turn turn) {
    if (requests_.empty()) {
      *request.mutable_model() = remote_.model;
      ToMessage(view_, *request.mutable_view());
    }
    request.set_last(turn == Turn::kLast);
    requests_.push_back(std::move(request));
    Response response;
    RETURN_IF_ERROR(remote_.Try(lease_, [&] { return CatchUp(response); }));
    if (turn == Turn::kLast) lease_ = nullptr;
    return response;
  }

 private:
  absl::Status CatchUp(Response& response) {
    if (stream_ == nullptr) {
      context_ = remote_.call.NewClientContext(kWorkerTimeout);
      context_->set_initial_metadata_corked(true);  // The headers travel with the first request.
      stub_ = std::make_unique<Stub>(lease_->channel);
      stream_ = (*stub_.*open_)(context_.get());
      answered_ = 0;
    }
    for (; answered_ < requests_.size(); ++answered_) {
      const Request& request = requests_[answered_];
      grpc::WriteOptions options;
      if (request.last()) options.set_last_message();
      if (stream_->Write(request, options) && stream_->Read(&response)) continue;
      RETURN_IF_ERROR(Finish());
      return absl::UnavailableError("the stream ended early");
    }
    return requests_.back().last() ? Finish() : absl::OkStatus();
  }

  absl::Status Finish() { return FromGrpc(std::exchange(stream_, nullptr)->Finish()); }

  Remote remote_;
  View view_;
  Open open_;
  std::vector<Request> requests_;
  Lease lease_;
  std::unique_ptr<Stub> stub_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<Stream> stream_;
  size_t answered_ = 0;  // On this stream.
};

class RemoteFit : public FitSession {
 public:
  RemoteFit(const Remote& remote, const View& view, std::span<const Pin> pins)
      : client_(remote, view, &v1::DetectorService::Stub::Fit), pins_(pins.begin(), pins.end()) {}

  absl::StatusOr<PartFit> Fit(const Mask& mask, Turn turn) override {
    v1::FitRequest request;
    ToMessage(std::exchange(pins_, {}), request);
    if (!mask.empty()) ToMessage(mask, *request.mutable_mask());
    ASSIGN_OR_RETURN(const v1::FitResponse response, client_.Exchange(std::move(request), turn));
    return client_.remote().Blame(FromMessage(response));
  }

 private:
  ObjectClient<v1::DetectorService::Stub, v1::FitRequest, v1::FitResponse> client_;
  std::vector<Pin> pins_;  // Until they are sent.
};

class RemoteSegment : public SegmentSession {
 public:
  RemoteSegment(const Remote& remote, const View& view)
      : client_(remote, view, &v1::SegmenterService::Stub::Segment) {}

  absl::StatusOr<Mask> Segment(const SaliencyMap& prior, Turn turn) override {
    v1::SegmentRequest request;
    ToMessage(prior, *request.mutable_prior());
    ASSIGN_OR_RETURN(const v1::SegmentResponse response,
                     client_.Exchange(std::move(request), turn));
    return client_.remote().Blame(FromMessage(response.mask(), client_.view_size()));
  }

 private:
  ObjectClient<v1::SegmenterService::Stub, v1::SegmentRequest, v1::SegmentResponse> client_;
};

class FleetClient : public DetectorStage,
                    public SegmenterStage,
                    public EncoderStage,
                    public ClassifierStage {
 public:
  FleetClient(const Fleet& fleet, v1::ModelRef model, const Call& call)
      : fleet_(fleet), model_(std::move(model)), call_(call) {}

  absl::StatusOr<std::vector<Detection>> Detect(const View& view) const override {
    v1::DetectRequest request;
    ToMessage(view, *request.mutable_view());
    const Remote detector = To(*fleet_.detector);
    ASSIGN_OR_RETURN(const v1::DetectResponse response,
                     detector.Ask(&v1::DetectorService::Stub::Detect, request));
    return detector.Blame(FromMessage(response, view.pixels.size()));
  }

  std::unique_ptr<FitSession> StartFit(const View& view, std::span<const Pin> pins) const override {
    return std::make_unique<RemoteFit>(To(*fleet_.detector), view, pins);
  }

  std::unique_ptr<SegmentSession> StartSegment(const View& view) const override {
    return std::make_unique<RemoteSegment>(To(*fleet_.segmenter), view);
  }

  absl::StatusOr<Signature> Encode(const View& view,
                                   std::span<const Region> regions) const override {
    v1::EncodeRequest request;
    ToMessage(view, *request.mutable_view());
    for (const Region& region : regions) ToMessage(region, *request.add_regions());
    ASSIGN_OR_RETURN(const v1::EncodeResponse response,
                     To(*fleet_.encoder).Ask(&v1::EncoderService::Stub::Encode, request));
    return FromMessage(response.blocks());
  }

  absl::StatusOr<Scores> Score(const Signature& signature, const Evidence& evidence,
                               bool by_block) const override {
    v1::ScoreRequest request;
    request.set_by_block(by_block);
    request.set_fit_score(evidence.fit_score);
    request.set_found(evidence.found);
    ToMessage(signature, *request.mutable_blocks());
    ASSIGN_OR_RETURN(const v1::ScoreResponse response,
                     To(*fleet_.classifier).Ask(&v1::ClassifierService::Stub::Score, request));
    return Scores{{response.scores().begin(), response.scores().end()},
                  {response.probabilities().begin(), response.probabilities().end()},
                  response.confidence(),
                  response.min_confidence(),
                  {response.terms().begin(), response.terms().end()}};
  }

 private:
  Remote To(Replicas& replicas) const { return {replicas, call_, model_}; }

  const Fleet& fleet_;
  v1::ModelRef model_;
  const Call& call_;
};

}  // namespace

Stages RemoteStages(const Fleet& fleet, const v1::ModelRef& model, const Call& call) {
  const auto client = std::make_shared<FleetClient>(fleet, model, call);
  return {client, client, client, client};
}

}  // namespace symbio
