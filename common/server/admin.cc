#include "common/server/admin.h"

#include "common/server/log.h"
#include "common/server/metrics.h"

namespace symbio {
namespace {

HttpResponse Text(std::string text, int status = 200) {
  return {status, "text/plain; version=0.0.4; charset=utf-8", std::move(text)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> StartAdmin(
    const Address& address, const std::function<absl::Status()>& readiness) {
  const auto ready = [readiness](HttpRequest&) {
    const absl::Status status = readiness();
    return status.ok() ? Text("ok\n") : Text(absl::StrCat(status.message(), "\n"), 503);
  };
  const std::vector<HttpRoute> routes = {
      {"GET", "/livez", [](HttpRequest&) { return Text("ok\n"); }},
      {"GET", "/readyz", ready},
      {"GET", "/metrics", [](HttpRequest&) { return Text(Metrics::Get().Text()); }}};
  ASSIGN_OR_RETURN(auto admin,
                   About("the admin port",
                         HttpServer::Start({.address = address, .max_connections = 64}, routes)));
  Log(spdlog::level::info, "admin port on " + admin->address().ToString());
  return admin;
}

}  // namespace symbio
