#include "common/server/http_server.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100'000
#include <httplib.h>
#include <re2/re2.h>

#include <atomic>
#include <future>
#include <list>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/server/http_call.h"
#include "common/server/http_tls.h"

namespace symbio {
namespace {

using Clock = std::chrono::system_clock;
using Handled = httplib::Server::HandlerResponse;

constexpr int kStallSeconds = 10;
constexpr size_t kMaxPathBytes = 1024;
// Most clients read no answer until they have sent the whole body, so one that is refused is
// still received, and dropped, up to this size.
constexpr size_t kMaxDroppedBytes = size_t{2} << 30;

// The library's own pool can leave a connection waiting behind one that idles.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  explicit ThreadPerConnection(int limit) : limit_(limit) {}

  bool enqueue(std::function<void()> serve) override {
    connections_.remove_if([](const Connection& connection) { return connection.ended.load(); });
    if (connections_.size() >= limit_) return false;
    Connection& connection = connections_.emplace_back();
    try {
      connection.thread = std::jthread([&connection, serve = std::move(serve)] {
        serve();
        connection.ended = true;
      });
    } catch (const std::system_error&) {  // The process may have no more threads.
      connection.ended = true;
    }
    return connection.thread.joinable();
  }

  void shutdown() override { connections_.clear(); }

 private:
  struct Connection {
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  int limit_;
  std::list<Connection> connections_;
};

absl::StatusOr<HttpFields> ParseForm(const std::string& type, std::string_view bytes) {
  constexpr size_t kMaxBoundaryBytes = 70;  // RFC 2046's.
  HttpFields form;
  const auto start_field = [&](const httplib::FormData& field) {
    form.emplace_back(field.name, "");
    return true;
  };
  const auto receive = [&](const char* data, size_t size) {
    form.back().second.append(data, size);
    return true;
  };
  std::string boundary;
  httplib::detail::FormDataParser parser;
  if (httplib::detail::parse_multipart_boundary(type, boundary) &&
      boundary.size() <= kMaxBoundaryBytes) {
    parser.set_boundary(std::move(boundary));
    if (parser.parse(bytes.data(), bytes.size(), start_field, receive) && parser.is_valid())
      return form;
  }
  return InvalidArgument("the form is cut short, or its boundary is not that of its Content-Type");
}

// What a server's requests share.
struct Shared {
  std::atomic<int64_t> body_room;
  std::atomic<Clock::time_point> deadline = Clock::time_point::max();
};

class Request : public HttpRequest {
 public:
  Request(const httplib::Request& request, const httplib::ContentReader* reader,
          std::vector<std::string> groups, Shared& shared)
      : request_(request), reader_(reader), groups_(std::move(groups)), shared_(shared) {}

  ~Request() override { shared_.body_room += held_; }

  const std::string& Group(int index) const override { return groups_[index]; }

  std::string_view Header(std::string_view name) const override {
    const auto found = request_.headers.find(std::string(name));
    return found == request_.headers.end() ? std::string_view() : found->second;
  }

  // The library's own list drops a pair that is repeated.
  HttpFields Query() const override {
    HttpFields fields;
    const size_t mark = request_.target.find('?');
    if (mark == std::string::npos) return fields;
    for (const std::string_view pair : absl::StrSplit(
             std::string_view(request_.target).substr(mark + 1), '&', absl::SkipEmpty())) {
      const std::pair<std::string, std::string> field =
          absl::StrSplit(pair, absl::MaxSplits('=', 1));
      fields.emplace_back(httplib::decode_query_component(field.first),
                          httplib::decode_query_component(field.second));
    }
    return fields;
  }

  bool Abandoned() const override { return OutOfGrace() || request_.is_connection_closed(); }

  absl::StatusOr<HttpBody> ReadBody(int64_t limit) override {
    const uint64_t announced = request_.get_header_value_u64("Content-Length");
    if (announced > limit) return TooLarge();
    if (const auto coding = Header("Content-Encoding"); !coding.empty() && coding != "identity") {
      return InvalidArgument("a compressed body is not accepted; send it without Content-Encoding");
    }
    // While it reads a form, the library holds all that precedes a boundary, without limit, and
    // searches it again and again. So it is not told that this is one.
    const std::string form_type =
        request_.is_multipart_form_data() ? request_.get_header_value("Content-Type") : "";
    if (!form_type.empty()) const_cast<httplib::Request&>(request_).headers.erase("Content-Type");
    std::string bytes;
    bytes.reserve(announced);
    absl::Status status;
    const bool whole = (*reader_)([&](const char* data, size_t size) {
      if (status.ok()) status = Hold(size, limit);
      if (status.ok()) {
        bytes.append(data, size);
      } else {
        std::string().swap(bytes);
      }
      return !OutOfGrace();
    });
    RETURN_IF_ERROR(status);
    if (OutOfGrace()) return absl::UnavailableError("the server is stopping");
    if (!whole) return InvalidArgument("the body is cut short");
    if (form_type.empty()) return HttpBody{.bytes = std::move(bytes), .size = held_};
    ASSIGN_OR_RETURN(HttpFields form, ParseForm(form_type, bytes));
    return HttpBody{.form = std::move(form), .size = held_};
  }

 private:
  static absl::Status TooLarge() { return absl::OutOfRangeError("the body is too large"); }

  bool OutOfGrace() const { return Clock::now() > shared_.deadline.load(); }

  absl::Status Hold(int64_t bytes, int64_t limit) {
    held_ += bytes;
    const bool has_room = (shared_.body_room -= bytes) >= 0;
    if (held_ <= limit && has_room) return absl::OkStatus();
    const bool too_large = held_ > limit;
    shared_.body_room += std::exchange(held_, 0);
    return too_large ? TooLarge()
                     : absl::ResourceExhaustedError("overloaded: too many bytes are arriving");
  }

  const httplib::Request& request_;
  const httplib::ContentReader* reader_;
  std::vector<std::string> groups_;
  Shared& shared_;
  int64_t held_ = 0;
};

void Write(HttpResponse from, httplib::Response& to) {
  to.status = from.status;
  for (const auto& [name, value] : from.headers) to.set_header(name, value);
  to.set_content(std::move(from.body), from.type);
}

bool NamesLoopback(const std::string& host) {
  absl::StatusOr<Address> address = ParseAddress(absl::AsciiStrToLower(host));
  if (!address.ok()) address = ParseAddress(absl::AsciiStrToLower(host) + ":0");
  return address.ok() && address->IsLoopback();
}

bool ComesFromLoopback(const httplib::Request& request) {
  const std::string origin = request.get_header_value("Origin");
  return NamesLoopback(request.get_header_value("Host")) &&
         (origin.empty() || NamesLoopback(origin.substr(origin.rfind('/') + 1)));
}

class Listener : public HttpServer {
 public:
  Listener(HttpOptions options, const std::vector<HttpRoute>& routes, std::unique_ptr<HttpTls> tls)
      : options_(std::move(options)), shared_{options_.body_budget}, tls_(std::move(tls)) {
    for (const HttpRoute& route : routes) routes_.emplace_back(route.pattern, route);
    if (tls_ == nullptr) {
      server_ = std::make_unique<httplib::Server>();
    } else {
      server_ = std::make_unique<httplib::SSLServer>([&](void* context) {
        tls_->Attach(static_cast<SSL_CTX*>(context));
        return true;
      });
    }
    Configure(*server_);
  }

  ~Listener() override { StopListening(); }

  absl::Status Listen() {
    Address& address = options_.address;
    const std::string wanted = address.ToString();
    const bool bound = address.port == 0
                           ? (address.port = server_->bind_to_any_port(address.host)) > 0
                           : server_->bind_to_port(address.host, address.port);
    if (!bound) return absl::UnavailableError("cannot listen on " + wanted);
    listening_ = std::async(std::launch::async, [this] { server_->listen_after_bind(); });
    server_->wait_until_ready();
    return absl::OkStatus();
  }

  const Address& address() const override { return options_.address; }

  void Stop(Clock::time_point deadline) override {
    shared_.deadline = deadline;
    StopListening();
  }

  bool WaitForConnections() override {
    return listening_.wait_until(shared_.deadline.load() + std::chrono::seconds(1)) ==
           std::future_status::ready;
  }

 private:
  void StopListening() {
    if (!std::exchange(stopped_, true)) server_->stop();
  }

  void Configure(httplib::Server& server) {
    server.new_task_queue = [this] { return new ThreadPerConnection(options_.max_connections); };
    // Clients connect again now and then, and so spread over new servers.
    server.set_keep_alive_max_count(options_.keep_alive_seconds > 0 ? 1000 : 1);
    server.set_keep_alive_timeout(std::max(1, options_.keep_alive_seconds));
    server.set_read_timeout(kStallSeconds);
    server.set_write_timeout(kStallSeconds);
    server.set_tcp_nodelay(true);
    server.set_payload_max_length(kMaxDroppedBytes);
    server.set_default_headers({options_.headers.begin(), options_.headers.end()});
    // The library's default would share the port with another server.
    server.set_socket_options(
        [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    server.set_post_routing_handler([this](const auto&, httplib::Response& response) {
      const bool stopping = shared_.deadline.load() != Clock::time_point::max();
      if (stopping && response.headers.erase("Keep-Alive") > 0)
        response.set_header("Connection", "close");
    });
    // Left to its own routing, the library would hold the body of any request.
    server.set_pre_routing_handler([this](const auto& request, httplib::Response& response) {
      const bool to_read = request.method == "POST" && request.path.size() <= kMaxPathBytes;
      if (!to_read) Write(Answer(request, nullptr), response);
      return to_read ? Handled::Unhandled : Handled::Handled;
    });
    server.Post(R"([\s\S]*)", [this](const httplib::Request& request, httplib::Response& response,
                                     const httplib::ContentReader& reader) {
      Write(Answer(request, &reader), response);
    });
  }

  HttpResponse Answer(const httplib::Request& request, const httplib::ContentReader* reader) {
    if (options_.loopback_hosts_only && !ComesFromLoopback(request)) {
      return HttpError(absl::PermissionDeniedError(
          "this server trusts only its own machine, but the Host or Origin names another; behind "
          "a proxy, start it with --token-file or --allow-unauthenticated"));
    }
    std::string allowed;
    for (const auto& [pattern, route] : routes_) {
      std::vector<std::string_view> groups(1 + pattern.NumberOfCapturingGroups());
      if (request.path.size() > kMaxPathBytes ||
          !pattern.Match(request.path, 0, request.path.size(), RE2::ANCHOR_BOTH, groups.data(),
                         groups.size())) {
        continue;
      }
      allowed = route.method;
      if (route.method != (request.method == "HEAD" ? "GET" : request.method)) continue;
      Request own(request, reader, {groups.begin() + 1, groups.end()}, shared_);
      return route.handle(own);
    }
    if (allowed.empty()) return HttpError(absl::NotFoundError("there is no such path"));
    HttpResponse refusal = HttpError(absl::UnimplementedError("this path takes " + allowed));
    refusal.headers.emplace_back("Allow", allowed);
    return refusal;
  }

  HttpOptions options_;
  Shared shared_;
  std::list<std::pair<RE2, HttpRoute>> routes_;
  std::unique_ptr<HttpTls> tls_;
  std::unique_ptr<httplib::Server> server_;
  bool stopped_ = false;
  std::future<void> listening_;  // Until the last connection has ended.
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    const HttpOptions& options, const std::vector<HttpRoute>& routes) {
  std::unique_ptr<HttpTls> tls;
  if (!options.tls.empty()) {
    ASSIGN_OR_RETURN(tls, HttpTls::Watch(options.tls));
  }
  auto listener = std::make_unique<Listener>(options, routes, std::move(tls));
  RETURN_IF_ERROR(listener->Listen());
  return listener;
}

}  // namespace symbio
