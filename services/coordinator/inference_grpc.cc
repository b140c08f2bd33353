#include "services/coordinator/inference_grpc.h"

#include "common/server/parsing.h"
#include "common/server/rpc.h"
#include "inference/inference.grpc.pb.h"
#include "services/coordinator/inference.h"

namespace symbio {
namespace {

using Context = grpc::CallbackServerContext;
using Protocol = inference::GRPCInferenceService;
using Reactor = grpc::ServerUnaryReactor;
using Bytes = grpc::ByteBuffer;

Reactor* Reply(Context* context, const google::protobuf::Message& message, Bytes& bytes) {
  Reactor* reactor = context->DefaultReactor();
  reactor->Finish(ToGrpc(Serialize(message, bytes)));
  return reactor;
}

// Requests stay as bytes until their caller is known.
class InferenceService
    : public Protocol::WithRawCallbackMethod_ModelInfer<
          Protocol::WithRawCallbackMethod_ServerLive<Protocol::WithRawCallbackMethod_ServerReady<
              Protocol::WithRawCallbackMethod_ServerMetadata<
                  Protocol::WithRawCallbackMethod_ModelReady<
                      Protocol::WithRawCallbackMethod_ModelMetadata<Protocol::Service>>>>>> {
 public:
  explicit InferenceService(const Api& api) : api_(api) {}

  Reactor* ServerLive(Context* context, const Bytes* /*request*/, Bytes* response) override {
    inference::ServerLiveResponse answer;
    answer.set_live(true);
    return Reply(context, answer, *response);
  }

  Reactor* ServerReady(Context* context, const Bytes* /*request*/, Bytes* response) override {
    inference::ServerReadyResponse answer;
    answer.set_ready(api_.Readiness().ok());
    return Reply(context, answer, *response);
  }

  Reactor* ServerMetadata(Context* context, const Bytes* /*request*/, Bytes* response) override {
    return Tell(context, kServerMetadata,
                [&] { return Serialize(symbio::ServerMetadata(), *response); });
  }

  Reactor* ModelReady(Context* context, const Bytes* bytes, Bytes* response) override {
    return Tell(context, kModelReady, [&] {
      inference::ModelReadyRequest request;
      RETURN_IF_ERROR(ParseMessage(*bytes, request));
      inference::ModelReadyResponse answer;
      answer.set_ready(symbio::ModelMetadata(api_, request.name(), request.version()).ok());
      return Serialize(answer, *response);
    });
  }

  Reactor* ModelMetadata(Context* context, const Bytes* bytes, Bytes* response) override {
    return Tell(context, kModelMetadata, [&] {
      inference::ModelMetadataRequest request;
      RETURN_IF_ERROR(ParseMessage(*bytes, request));
      ASSIGN_OR_RETURN(const auto answer,
                       symbio::ModelMetadata(api_, request.name(), request.version()));
      return Serialize(answer, *response);
    });
  }

  Reactor* ModelInfer(Context* context, const Bytes* bytes, Bytes* response) override {
    const auto answer = [=, this](Call& call) {
      inference::ModelInferRequest request;
      RETURN_IF_ERROR(ParseMessage(*bytes, request));
      ASSIGN_OR_RETURN(const auto answered, Infer(api_, call, request));
      return Serialize(answered, *response);
    };
    return ServeUnary(context, api_.pool(),
                      {kModelInfer, SizeOf(*bytes),
                       [this](Call& call) { return api_.Authenticate(call); }, answer});
  }

 private:
  // Runs `tell` before it returns, if the caller may ask.
  Reactor* Tell(Context* context, std::string_view method,
                const std::function<absl::Status()>& tell) {
    const auto admit = [&](Call& call) {
      RETURN_IF_ERROR(api_.Authenticate(call));
      return tell();
    };
    return ServeUnary(context, api_.pool(), {.method = method, .admit = admit});
  }

  const Api& api_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewInferenceService(const Api& api) {
  return std::make_unique<InferenceService>(api);
}

}  // namespace symbio
