#include "services/coordinator/api_service.h"

#include <CLI/CLI.hpp>
#include <set>

#include "common/base/limits.h"
#include "common/server/metrics.h"
#include "common/server/process.h"
#include "common/server/rpc.h"
#include "common/server/security.h"
#include "services/coordinator/pipeline.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {
namespace {

using std::chrono_literals::operator""ms;
using ImageStream = LockstepStream<v1::ClassifyRequest, v1::ClassifyStreamResponse>;

absl::Status Stopping() {
  return absl::UnavailableError("the server is stopping; open a new stream");
}

// Classify's request stays as bytes until its caller is known and its turn has come.
using Api = v1::SymbioService;
using ApiBase = Api::WithRawCallbackMethod_Classify<
    Api::WithCallbackMethod_ClassifyStream<Api::WithCallbackMethod_ListModels<Api::Service>>>;

class ApiService : public ApiBase {
 public:
  // `tokens` may be null.
  ApiService(const ModelRegistry& models, const Tokens* tokens, WorkerPool& pool)
      : models_(models), tokens_(tokens), pool_(pool) {}

  grpc::ServerUnaryReactor* Classify(grpc::CallbackServerContext* context,
                                     const grpc::ByteBuffer* request_bytes,
                                     grpc::ByteBuffer* response_bytes) override {
    const auto answer = [=, this](Call& call) {
      grpc::ByteBuffer bytes = *request_bytes;
      v1::ClassifyRequest request;
      if (!grpc::SerializationTraits<v1::ClassifyRequest>::Deserialize(&bytes, &request).ok())
        return InvalidArgument("the message is not a ClassifyRequest");
      v1::ClassifyResponse response;
      RETURN_IF_ERROR(Answer(call, request, response));
      bool owned = false;
      return FromGrpc(grpc::SerializationTraits<v1::ClassifyResponse>::Serialize(
          response, response_bytes, &owned));
    };
    return ServeUnary(
        context, pool_,
        {"symbio.v1.SymbioService/Classify", static_cast<int64_t>(request_bytes->Length()),
         [this](Call& call) { return Authenticate(call); }, answer});
  }

  grpc::ServerBidiReactor<v1::ClassifyRequest, v1::ClassifyStreamResponse>* ClassifyStream(
      grpc::CallbackServerContext* context) override {
    auto* stream = new Stream(context, *this);
    return stream->Start(Authenticate(stream->call()));
  }

  grpc::ServerUnaryReactor* ListModels(grpc::CallbackServerContext* context,
                                       const v1::ListModelsRequest* /*request*/,
                                       v1::ListModelsResponse* response) override {
    const auto list = [=, this](Call& call) {
      RETURN_IF_ERROR(Authenticate(call));
      *response = models_.List();
      return absl::OkStatus();
    };
    return ServeUnary(context, pool_,
                      {.method = "symbio.v1.SymbioService/ListModels", .admit = list});
  }

  void CloseStreams() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    for (ImageStream* stream : streams_) stream->Close(Stopping());
  }

 private:
  class Stream : public ImageStream {
   public:
    Stream(grpc::CallbackServerContext* context, ApiService& service)
        : LockstepStream(context, "symbio.v1.SymbioService/ClassifyStream", service.pool_),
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
    absl::Status Handle(const v1::ClassifyRequest& request,
                        v1::ClassifyStreamResponse& response) override {
      RETURN_IF_ERROR(service_.Authenticate(call()));  // The token may have been withdrawn.
      Call image(call(), "symbio.v1.SymbioService/ClassifyStream.image");
      const absl::Status status = RunHandler(
          image, [&] { return service_.Answer(image, request, *response.mutable_response()); });
      image.End(status);
      if (!status.ok()) {
        response.mutable_error()->set_code(status.raw_code());
        response.mutable_error()->set_message(status.message());
      }
      return absl::OkStatus();
    }

    ApiService& service_;
  };

  absl::Status Authenticate(const Call& call) const {
    return tokens_ == nullptr ? absl::OkStatus() : tokens_->Check(call.Header("authorization"));
  }

  absl::Status Answer(Call& call, const v1::ClassifyRequest& request,
                      v1::ClassifyResponse& response) const {
    RETURN_IF_ERROR(Limits::Get().CheckRequest(request.image().size()));
    ASSIGN_OR_RETURN(const auto model, models_.Find(request.model()));
    call.SetModel(model->version.name(), model->version.version());
    const auto after_fit = [&](int rounds) {
      Metrics::Get().fit_rounds.Observe(rounds);
      return call.Wanted();
    };
    ASSIGN_OR_RETURN(response,
                     symbio::Classify(model->version, model->stages(call), request, after_fit));
    return absl::OkStatus();
  }

  const ModelRegistry& models_;
  const Tokens* tokens_;
  WorkerPool& pool_;
  std::mutex mutex_;
  std::set<ImageStream*> streams_;
  bool closing_ = false;
};

}  // namespace

void AddApiFlags(CLI::App& app, ApiFlags& flags) {
  AddServerFlags(app, flags.server);
  AddRequestLimitFlags(app);
  app.add_option("--token-file", flags.server.token_file,
                 "Requires one of these bearer tokens, one a line")
      ->type_name("FILE");
  app.add_option("--config", flags.config, "Pins versions and aliases; read again while running")
      ->type_name("FILE");
}

absl::Status ServeApi(Server& server, const ApiFlags& flags, Backend& backend, int images) {
  std::unique_ptr<Tokens> tokens;
  if (!flags.server.token_file.empty()) {
    ASSIGN_OR_RETURN(tokens, Tokens::Watch(flags.server.token_file));
  }
  ModelRegistry models(
      [&] {
        return flags.model.empty() ? ListModels(flags.server.models) : ListModel(flags.model);
      },
      flags.config, backend);
  RETURN_IF_ERROR(models.ReloadConfig());
  absl::Status fault = models.Refresh();
  if (!flags.model.empty() && !models.Readiness().ok()) return fault;
  const Periodic refresher(100ms, [&] {
    models.Refresh().IgnoreError();  // It has logged its faults.
    return models.Readiness().ok() ? 1000ms : 250ms;
  });
  WorkerPool pool(images, flags.server.queue);
  ApiService service(models, tokens.get(), pool);
  return server.Run({{&service},
                     v1::SymbioService::service_full_name(),
                     [&] { return models.Readiness(); },
                     [&] { service.CloseStreams(); }});
}

}  // namespace symbio
