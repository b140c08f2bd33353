#include "services/coordinator/http_api.h"

#include <algorithm>
#include <future>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/base/limits.h"
#include "common/model/json.h"
#include "common/server/http_call.h"
#include "common/server/parsing.h"
#include "common/server/rpc.h"
#include "services/coordinator/embedded_files.h"
#include "services/coordinator/request_fields.h"

namespace symbio {
namespace {

constexpr int64_t kRoomForFields = 1 << 20;

bool SaysJson(const HttpRequest& request) {
  const std::string_view type = request.Header("Content-Type");
  return absl::StrContainsIgnoreCase(type.substr(0, type.find(';')), "json");
}

absl::StatusOr<v1::ClassifyRequest> RequestOf(const HttpRequest& http, HttpBody body) {
  v1::ClassifyRequest request;
  // No image starts with a brace, and `curl -d` does not say that it sends JSON.
  if (SaysJson(http) || body.bytes.starts_with('{')) {
    RETURN_IF_ERROR(ParseJson(body.bytes, request));
  } else {
    request.set_image(std::move(body.bytes));
  }
  HttpFields fields = http.Query();
  for (auto& [name, value] : body.form) {
    if (!absl::EqualsIgnoreCase(name, "image")) {
      fields.emplace_back(name, std::move(value));
    } else if (request.image().empty()) {
      request.set_image(std::move(value));
    } else {
      return InvalidArgument("the form has several images; send each in a request of its own");
    }
  }
  std::ranges::stable_partition(
      fields, [](const auto& field) { return absl::EqualsIgnoreCase(field.first, "box"); });
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });  // Left blank.
  for (const auto& [name, value] : fields) RETURN_IF_ERROR(SetRequestField(name, value, request));
  if (request.image().empty()) {
    return InvalidArgument(
        "there is no image: send it as the form's file 'image', as the body, or in JSON");
  }
  if (const absl::Status size = Limits::Get().CheckRequest(request.image().size()); !size.ok()) {
    return absl::OutOfRangeError(size.message());
  }
  return request;
}

absl::StatusOr<HttpResponse> AsJson(const google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(std::string json, ToJson(message));
  return HttpResponse{.body = std::move(json) + "\n"};
}

HttpResponse Classify(const Api& api, HttpRequest& http) {
  return ServeHttp(http, "symbio.v1.SymbioService/Classify", [&](Call& call) {
    return AnswerUpload(api, call, http, [&](HttpBody body) -> absl::StatusOr<HttpResponse> {
      ASSIGN_OR_RETURN(const v1::ClassifyRequest request, RequestOf(http, std::move(body)));
      ASSIGN_OR_RETURN(const v1::ClassifyResponse response, api.Classify(call, request));
      return AsJson(response);
    });
  });
}

HttpResponse ListModels(const Api& api, HttpRequest& http) {
  return ServeHttp(http, "symbio.v1.SymbioService/ListModels",
                   [&](Call& call) -> absl::StatusOr<HttpResponse> {
                     RETURN_IF_ERROR(api.Authenticate(call));
                     return AsJson(api.models().List());
                   });
}

HttpRoute RouteTo(const EmbeddedFile& file) {
  const std::map<Path, std::string> types = {{".html", "text/html"},
                                             {".css", "text/css"},
                                             {".js", "text/javascript"},
                                             {".svg", "image/svg+xml"},
                                             {".yaml", "application/yaml"}};
  const HttpResponse response{.type = types.at(Path(file.name).extension()) + "; charset=utf-8",
                              .body = std::string(file.bytes)};
  const std::string name = absl::StrReplaceAll(file.name, {{".", R"(\.)"}});
  return {"GET", file.name == "index.html" ? "/" : "/" + name,
          [=](HttpRequest&) { return HttpResponse(response); }};
}

}  // namespace

absl::StatusOr<HttpResponse> AnswerUpload(
    const Api& api, const Call& call, HttpRequest& request,
    const std::function<absl::StatusOr<HttpResponse>(HttpBody)>& answer) {
  RETURN_IF_ERROR(api.Authenticate(call));
  const int64_t limit = Limits::Get().request_bytes();
  absl::StatusOr<HttpBody> body =
      request.ReadBody((SaysJson(request) ? limit / 3 * 4 : limit) + kRoomForFields);
  if (absl::IsOutOfRange(body.status())) {
    return absl::OutOfRangeError(absl::StrCat("the body is past the limit of ",
                                              Limits::Get().request_megabytes,
                                              " MiB for its images (--max-request-megabytes)"));
  }
  RETURN_IF_ERROR(body.status());
  const auto outcome = std::make_shared<std::promise<absl::StatusOr<HttpResponse>>>();
  auto answered = outcome->get_future();
  const auto run = [&, outcome] {
    outcome->set_value(RunHandler(call, [&] { return answer(*std::move(body)); }));
  };
  RETURN_IF_ERROR(api.pool().Submit({run, Priority::kUrgent, body->size}));
  return answered.get();
}

std::vector<HttpRoute> ApiRoutes(const Api& api) {
  std::vector<HttpRoute> routes = {
      {"POST", "/v1/classify", [&](HttpRequest& http) { return Classify(api, http); }},
      {"GET", "/v1/models", [&](HttpRequest& http) { return ListModels(api, http); }}};
  for (const EmbeddedFile& file : EmbeddedFiles()) routes.push_back(RouteTo(file));
  return routes;
}

}  // namespace symbio
