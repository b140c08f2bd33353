// An HTTP/1.1 server. Only its source includes the library behind it, which is slow to compile.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/server/address.h"
#include "common/server/server_flags.h"

namespace symbio {

using HttpFields = std::vector<std::pair<std::string, std::string>>;

// A body is either bytes, or the fields of a multipart form.
struct HttpBody {
  std::string bytes;
  HttpFields form;
  int64_t size = 0;
};

class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  // What the route's group number `index`, from 0, matched in the path.
  virtual const std::string& Group(int index) const = 0;
  // Empty if the caller did not send it.
  virtual std::string_view Header(std::string_view name) const = 0;
  virtual HttpFields Query() const = 0;
  // Whether the caller has hung up, or the server's grace has run out. Thread-safe.
  virtual bool Abandoned() const = 0;

  // At most once, and only for a POST. A body past `limit` bytes is OUT_OF_RANGE, and is not held;
  // one for which the server has no room now is RESOURCE_EXHAUSTED.
  virtual absl::StatusOr<HttpBody> ReadBody(int64_t limit) = 0;
};

struct HttpResponse {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  HttpFields headers;
};

struct HttpRoute {
  std::string method;   // GET, which takes HEAD too, or POST.
  std::string pattern;  // RE2's, for the whole decoded path.
  std::function<HttpResponse(HttpRequest&)> handle;
};

struct HttpOptions {
  Address address;
  TlsFiles tls;
  // Each has a thread. Further ones are closed at once.
  int max_connections = 1024;
  int keep_alive_seconds = 0;
  // The most bytes of all bodies together.
  int64_t body_budget = 0;
  // Refuses a request whose Host or Origin is not a name of loopback. Otherwise any web site could
  // call a server that trusts loopback, from a visitor's browser.
  bool loopback_hosts_only = false;
  HttpFields headers;  // Of every response.
};

class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const HttpOptions& options,
                                                           const std::vector<HttpRoute>& routes);

  // Stops, and waits for the requests in flight.
  virtual ~HttpServer() = default;

  virtual const Address& address() const = 0;

  // Takes no more connections. Requests still in flight at `deadline` are abandoned.
  virtual void Stop(std::chrono::system_clock::time_point deadline) = 0;
  // After Stop. Returns false if some client is still sending a little after the deadline.
  virtual bool WaitForConnections() = 0;
};

}  // namespace symbio
