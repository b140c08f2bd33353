#pragma once

#include <functional>
#include <string>

#include "common/base/files.h"

namespace CLI {
class App;
}
namespace grpc {
class Service;
}

namespace symbio {

// Serves `service`, with health checks and reflection, on `address` (HOST:PORT; port 0 takes any
// free one) until SIGINT or SIGTERM. Then finishes the calls in flight. Logs "listening on
// HOST:PORT" once calls are accepted.
absl::Status Serve(grpc::Service& service, const std::string& address);

void AddListenFlag(CLI::App& app, std::string& address);

// The flags that all five service programs take.
struct ServiceFlags {
  Path models;
  std::string listen;
  int threads = 1;
};

// The main function of the program symbio-`name`. `add_flags` may add flags of its own.
int ServiceMain(const std::string& name, int argc, char** argv,
                const std::function<absl::Status(const ServiceFlags&)>& run,
                const std::function<void(CLI::App&)>& add_flags = nullptr);

}  // namespace symbio
