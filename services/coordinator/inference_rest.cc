#include "services/coordinator/inference_rest.h"

#include "common/model/json.h"
#include "common/server/http_call.h"
#include "services/coordinator/http_api.h"
#include "services/coordinator/inference.h"
#include "services/coordinator/inference_json.h"

namespace symbio {
namespace {

using Answer = absl::StatusOr<HttpResponse>;

HttpResponse Tell(const Api& api, HttpRequest& http, std::string_view method,
                  const std::function<Answer()>& tell) {
  const auto answer = [&](Call& call) -> Answer {
    RETURN_IF_ERROR(api.Authenticate(call));
    return tell();
  };
  return ServeHttp(http, method, answer, InferenceError);
}

HttpResponse DescribeServer(const Api& api, HttpRequest& http) {
  return Tell(api, http, kServerMetadata, []() -> Answer {
    ASSIGN_OR_RETURN(std::string json, ToJson(ServerMetadata()));
    return HttpResponse{.body = std::move(json)};
  });
}

HttpResponse DescribeModel(const Api& api, HttpRequest& http) {
  return Tell(api, http, kModelMetadata, [&]() -> Answer {
    ASSIGN_OR_RETURN(const auto metadata, ModelMetadata(api, http.Group(0), http.Group(1)));
    return MetadataToJson(metadata);
  });
}

HttpResponse ModelReady(const Api& api, HttpRequest& http) {
  return Tell(api, http, kModelReady, [&] {
    return ReadinessToJson(ModelMetadata(api, http.Group(0), http.Group(1)).ok(), http.Group(0));
  });
}

HttpResponse ModelInfer(const Api& api, HttpRequest& http) {
  const auto answer = [&](Call& call) {
    return AnswerUpload(api, call, http, [&](HttpBody body) -> Answer {
      ASSIGN_OR_RETURN(
          inference::ModelInferRequest request,
          InferRequestFromJson(std::exchange(body, {}).bytes, http.Header(kJsonLengthHeader)));
      request.set_model_name(http.Group(0));
      request.set_model_version(http.Group(1));
      ASSIGN_OR_RETURN(const auto response, Infer(api, call, request));
      return InferResponseToJson(request, response);
    });
  };
  return ServeHttp(http, kModelInfer, answer, InferenceError);
}

}  // namespace

std::vector<HttpRoute> InferenceRoutes(const Api& api) {
  const std::string model = "/v2/models/([^/]+)(?:/versions/([^/]+))?";
  return {{"GET", "/v2/health/live",
           [](HttpRequest&) { return HttpResponse{.body = R"({"live":true})"}; }},
          {"GET", "/v2/health/ready",
           [&](HttpRequest&) { return ReadinessToJson(api.Readiness().ok()); }},
          {"GET", "/v2/?", std::bind_front(DescribeServer, std::cref(api))},
          {"GET", model, std::bind_front(DescribeModel, std::cref(api))},
          {"GET", model + "/ready", std::bind_front(ModelReady, std::cref(api))},
          {"POST", model + "/infer", std::bind_front(ModelInfer, std::cref(api))}};
}

}  // namespace symbio
