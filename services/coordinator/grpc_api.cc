#include "services/coordinator/grpc_api.h"

#include "common/server/parsing.h"

namespace symbio {
namespace {

absl::Status Stopping() {
  return absl::UnavailableError("the server is stopping; open a new stream");
}

}  // namespace

class GrpcApi::Stream : public LockstepStream<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  Stream(grpc::CallbackServerContext* context, GrpcApi& service)
      : LockstepStream(context, "symbio.v1.SymbioService/ClassifyStream", service.api_.pool()),
        service_(service) {
    const std::scoped_lock lock(service_.mutex_);
    service_.streams_.insert(this);
    if (service_.closing_) Close(Stopping());
  }

  ~Stream() override {
    const std::scoped_lock lock(service_.mutex_);
    service_.streams_.erase(this);
  }

 private:
  absl::Status Handle(const grpc::ByteBuffer& request, grpc::ByteBuffer& bytes) override {
    RETURN_IF_ERROR(service_.api_.Authenticate(call()));  // The token may have been withdrawn.
    Call image(call(), "symbio.v1.SymbioService/ClassifyStream.image");
    v1::ClassifyStreamResponse response;
    const absl::Status status = RunHandler(image, [&] {
      ASSIGN_OR_RETURN(*response.mutable_response(), service_.Answer(image, request));
      return absl::OkStatus();
    });
    image.End(status);
    if (!status.ok()) {
      response.mutable_error()->set_code(status.raw_code());
      response.mutable_error()->set_message(status.message());
    }
    return Serialize(response, bytes);
  }

  GrpcApi& service_;
};

absl::StatusOr<v1::ClassifyResponse> GrpcApi::Answer(Call& call,
                                                     const grpc::ByteBuffer& bytes) const {
  v1::ClassifyRequest request;
  RETURN_IF_ERROR(ParseMessage(bytes, request));
  return api_.Classify(call, request);
}

grpc::ServerUnaryReactor* GrpcApi::Classify(grpc::CallbackServerContext* context,
                                            const grpc::ByteBuffer* request,
                                            grpc::ByteBuffer* response) {
  const auto answer = [=, this](Call& call) {
    ASSIGN_OR_RETURN(const v1::ClassifyResponse answered, Answer(call, *request));
    return Serialize(answered, *response);
  };
  return ServeUnary(context, api_.pool(),
                    {"symbio.v1.SymbioService/Classify", SizeOf(*request),
                     [this](Call& call) { return api_.Authenticate(call); }, answer});
}

grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* GrpcApi::ClassifyStream(
    grpc::CallbackServerContext* context) {
  auto* stream = new Stream(context, *this);
  return stream->Start(api_.Authenticate(stream->call()));
}

grpc::ServerUnaryReactor* GrpcApi::ListModels(grpc::CallbackServerContext* context,
                                              const grpc::ByteBuffer* /*request*/,
                                              grpc::ByteBuffer* response) {
  const auto list = [=, this](Call& call) {
    RETURN_IF_ERROR(api_.Authenticate(call));
    return Serialize(api_.models().List(), *response);
  };
  return ServeUnary(context, api_.pool(),
                    {.method = "symbio.v1.SymbioService/ListModels", .admit = list});
}

void GrpcApi::CloseStreams() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  for (Stream* stream : streams_) stream->Close(Stopping());
}

}  // namespace symbio
