#include "common/server/server_flags.h"

#include <CLI/CLI.hpp>

#include "common/server/address.h"
#include "common/server/process.h"

namespace symbio {
namespace {

std::string AddressFault(const std::string& text) {
  return std::string(ParseAddress(text).status().message());
}

}  // namespace

CLI::Option* AddAddressFlag(CLI::App& app, const std::string& name, std::string& address,
                            const std::string& help) {
  return app.add_option(name, address, help)->type_name("HOST:PORT")->check(AddressFault);
}

void AddTlsFlags(CLI::App& app, const std::string& prefix, const std::string& purpose,
                 TlsFiles& files) {
  app.add_option("--" + prefix + "-cert", files.certificate, "The certificate to show " + purpose)
      ->type_name("FILE");
  app.add_option("--" + prefix + "-key", files.key, "Its private key")->type_name("FILE");
  app.add_option("--" + prefix + "-ca", files.authority,
                 "Requires a certificate signed by this authority from " + purpose)
      ->type_name("FILE");
}

void AddServerFlags(CLI::App& app, ServerFlags& flags) {
  constexpr double kDaySeconds = 86400;
  ReadFlagsFromEnvironment(app);
  app.option_defaults()->always_capture_default();
  app.add_option("--models", flags.models, "The folder of models, as NAME/VERSION/")
      ->type_name("DIR")
      ->required(flags.models.empty());
  AddAddressFlag(app, "--listen", flags.listen, "Where to serve gRPC; port 0 takes any free one")
      ->required(flags.listen.empty());
  AddAddressFlag(app, "--admin", flags.admin,
                 "Where to serve /livez, /readyz and /metrics, in plain HTTP");
  AddThreadsFlag(app, flags.threads);
  app.add_option("--queue-size", flags.queue.tasks, "The most requests that may wait")
      ->check(Between(1, 1e6));
  app.add_option("--queue-megabytes", flags.queue.megabytes, "The most that they may hold")
      ->check(Between(1, 1e6));
  app.add_option("--queue-seconds", flags.queue.wait_seconds,
                 "A call that would wait longer is refused")
      ->check(Between(0, kDaySeconds));
  AddTlsFlags(app, "tls", "clients", flags.tls);
  app.add_flag("--allow-unauthenticated", flags.allow_unauthenticated,
               "Lets anyone call, even beyond loopback, as behind a service mesh");
  app.add_option("--drain-seconds", flags.drain_seconds,
                 "After SIGTERM, how long to take calls while not ready")
      ->check(Between(0, kDaySeconds));
  app.add_option("--grace-seconds", flags.grace_seconds, "How long the calls in flight then have")
      ->check(Between(0, kDaySeconds));
  app.add_option("--max-connection-age-seconds", flags.max_connection_age_seconds,
                 "Makes clients connect again, and so find new servers; 0 never does")
      ->check(Between(0, kDaySeconds));
  app.add_option("--log-level", flags.log_level)
      ->transform(CLI::IsMember({"debug", "info", "warning", "error"}, CLI::ignore_case));
  app.add_option("--otlp-endpoint", flags.otlp_endpoint,
                 "Sends traces here by OTLP/gRPC, as in http://collector:4317")
      ->type_name("URL")
      ->check([](const std::string& url) {
        const bool has_scheme = url.starts_with("http://") || url.starts_with("https://");
        return has_scheme ? AddressFault(url.substr(url.find("//") + 2))
                          : "expected http://HOST:PORT or https://HOST:PORT";
      });
  app.add_option("--trace-share", flags.trace_share,
                 "The share to trace of calls without a traceparent")
      ->check(Between(0, 1));
}

}  // namespace symbio
