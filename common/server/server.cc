#include "common/server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <semaphore.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <csignal>

#include "absl/strings/numbers.h"
#include "common/server/process.h"
#include "common/server/rpc.h"

namespace symbio {
namespace {

constexpr std::chrono::seconds kShutdownGrace(10);

// A semaphore is among the few things that a signal handler may touch.
sem_t stop_requested;

void CatchStopSignals() {
  sem_init(&stop_requested, 0, 0);
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int) { sem_post(&stop_requested); });
  }
}

std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = -1;
  const bool valid = colon != std::string::npos && colon > 0 &&
                     absl::SimpleAtoi(address.substr(colon + 1), &port) && port >= 0 &&
                     port < 65536;
  return valid ? "" : "expected HOST:PORT, not " + address;
}

}  // namespace

absl::Status Serve(grpc::Service& service, const std::string& address) {
  CatchStopSignals();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  // Otherwise a second server on this port would start, and take half of the first one's calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  for (const auto& [name, value] : LeanTransport()) builder.AddChannelArgument(name, value);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return absl::UnavailableError("cannot listen on " + address);
  spdlog::info("listening on {}:{}", address.substr(0, address.rfind(':')), port);

  while (sem_wait(&stop_requested) != 0) {
  }
  server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  return absl::OkStatus();
}

void AddListenFlag(CLI::App& app, std::string& address) {
  app.add_option("--listen", address, "Where to serve gRPC; port 0 takes any free one")
      ->type_name("HOST:PORT")
      ->check(CheckAddress)
      ->required(address.empty())
      ->capture_default_str();
}

int ServiceMain(const std::string& name, int argc, char** argv,
                const std::function<absl::Status(const ServiceFlags&)>& run,
                const std::function<void(CLI::App&)>& add_flags) {
  CLI::App app("Symbio's " + name + " service.", "symbio-" + name);
  ServiceFlags flags;
  app.add_option("--models", flags.models, "The folder of models, as NAME/VERSION/")
      ->type_name("DIR")
      ->required();
  AddListenFlag(app, flags.listen);
  AddThreadsFlag(app, flags.threads);
  if (add_flags) add_flags(app);
  return RunProgram(app, argc, argv, [&] { return run(flags); });
}

}  // namespace symbio
