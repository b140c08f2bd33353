#include "common/server/http_call.h"

#include <nlohmann/json.hpp>

namespace symbio {
namespace {

int HttpStatusOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kInvalidArgument:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kUnimplemented:
      return 405;
    case kOutOfRange:
      return 413;
    case kResourceExhausted:
      return 429;
    case kCancelled:  // A caller that is still there was cut off by a server that is stopping.
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

HttpResponse HttpError(const absl::Status& status) {
  HttpResponse response{.status = HttpStatusOf(status.code())};
  const nlohmann::ordered_json error = {{"code", response.status},
                                        {"status", absl::StatusCodeToString(status.code())},
                                        {"message", ToGrpc(status).error_message()}};
  response.body = nlohmann::ordered_json{{"error", error}}.dump(
                      -1, ' ', false, nlohmann::json::error_handler_t::replace) +
                  "\n";
  if (absl::IsUnauthenticated(status)) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (response.status == 429 || response.status == 503) {
    response.headers.emplace_back("Retry-After", "1");
  }
  return response;
}

HttpResponse ServeHttp(HttpRequest& request, std::string_view method,
                       const std::function<absl::StatusOr<HttpResponse>(Call&)>& answer,
                       HttpResponse (*describe)(const absl::Status&)) {
  Call call(request, method);
  absl::StatusOr<HttpResponse> answered = Guarded([&] { return answer(call); });
  call.End(answered.status());
  HttpResponse response = answered.ok() ? *std::move(answered) : describe(answered.status());
  response.headers.emplace_back("X-Request-Id", call.request_id());
  return response;
}

}  // namespace symbio
