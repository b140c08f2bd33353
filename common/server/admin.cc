#include "common/server/admin.h"

#include <httplib.h>

#include "common/server/log.h"
#include "common/server/metrics.h"

namespace symbio {

absl::StatusOr<std::shared_ptr<void>> StartAdmin(Address address,
                                                 std::function<absl::Status()> readiness) {
  constexpr const char* kText = "text/plain; version=0.0.4; charset=utf-8";
  const auto http = std::make_shared<httplib::Server>();
  // A connection holds a thread, so none may linger.
  http->set_keep_alive_max_count(1);
  http->set_keep_alive_timeout(1);
  http->set_read_timeout(1);
  http->set_write_timeout(1);
  http->set_payload_max_length(0);
  // The library's default would share the port with another server.
  http->set_socket_options(
      [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  http->Get("/livez",
            [](const auto&, httplib::Response& response) { response.set_content("ok\n", kText); });
  http->Get(
      "/readyz", [readiness = std::move(readiness)](const auto&, httplib::Response& response) {
        const absl::Status status = readiness();
        response.status = status.ok() ? httplib::OK_200 : httplib::ServiceUnavailable_503;
        response.set_content(absl::StrCat(status.ok() ? "ok" : status.message(), "\n"), kText);
      });
  http->Get("/metrics", [](const auto&, httplib::Response& response) {
    response.set_content(Metrics::Get().Text(), kText);
  });

  const std::string wanted = address.ToString();
  const bool bound = address.port == 0 ? (address.port = http->bind_to_any_port(address.host)) > 0
                                       : http->bind_to_port(address.host, address.port);
  if (!bound) return absl::UnavailableError("cannot open the admin port " + wanted);
  const auto thread = std::make_shared<std::jthread>([http] { http->listen_after_bind(); });
  http->wait_until_ready();
  Log(spdlog::level::info, "admin port on " + address.ToString());
  return std::shared_ptr<void>(nullptr, [http, thread](void*) { http->stop(); });
}

}  // namespace symbio
