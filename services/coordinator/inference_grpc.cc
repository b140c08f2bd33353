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

Reactor* Finish(Context* context, const absl::Status& status = absl::OkStatus()) {
  Reactor* reactor = context->DefaultReactor();
  reactor->Finish(ToGrpc(status));
  return reactor;
}

class InferenceService
    : public Protocol::WithRawCallbackMethod_ModelInfer<
          Protocol::WithCallbackMethod_ServerLive<Protocol::WithCallbackMethod_ServerReady<
              Protocol::WithCallbackMethod_ServerMetadata<Protocol::WithCallbackMethod_ModelReady<
                  Protocol::WithCallbackMethod_ModelMetadata<Protocol::Service>>>>>> {
 public:
  explicit InferenceService(const Api& api) : api_(api) {}

  Reactor* ServerLive(Context* context, const inference::ServerLiveRequest* /*request*/,
                      inference::ServerLiveResponse* response) override {
    response->set_live(true);
    return Finish(context);
  }

  Reactor* ServerReady(Context* context, const inference::ServerReadyRequest* /*request*/,
                       inference::ServerReadyResponse* response) override {
    response->set_ready(api_.Readiness().ok());
    return Finish(context);
  }

  Reactor* ServerMetadata(Context* context, const inference::ServerMetadataRequest* /*request*/,
                          inference::ServerMetadataResponse* response) override {
    return Tell(context, kServerMetadata, [&] {
      *response = symbio::ServerMetadata();
      return absl::OkStatus();
    });
  }

  Reactor* ModelReady(Context* context, const inference::ModelReadyRequest* request,
                      inference::ModelReadyResponse* response) override {
    return Tell(context, kModelReady, [&] {
      response->set_ready(symbio::ModelMetadata(api_, request->name(), request->version()).ok());
      return absl::OkStatus();
    });
  }

  Reactor* ModelMetadata(Context* context, const inference::ModelMetadataRequest* request,
                         inference::ModelMetadataResponse* response) override {
    return Tell(context, kModelMetadata, [&] {
      ASSIGN_OR_RETURN(*response, symbio::ModelMetadata(api_, request->name(), request->version()));
      return absl::OkStatus();
    });
  }

  Reactor* ModelInfer(Context* context, const grpc::ByteBuffer* bytes,
                      grpc::ByteBuffer* response) override {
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
