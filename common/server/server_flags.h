#pragma once

#include <string>

#include "common/base/files.h"
#include "common/server/worker_pool.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace symbio {

// PEM files. Any may be empty.
struct TlsFiles {
  Path certificate;
  Path key;
  Path authority;  // Signs the other side's certificates.

  bool empty() const { return certificate.empty() && key.empty() && authority.empty(); }
};

// Adds --`prefix`-cert, -key and -ca.
void AddTlsFlags(CLI::App& app, const std::string& prefix, const std::string& purpose,
                 TlsFiles& files);

// The settings of every server. The flags' help describes them.
struct ServerFlags {
  Path models;
  std::string listen;
  std::string admin;
  int threads = 1;
  QueueLimits queue;
  TlsFiles tls;
  // The public API alone has these two.
  std::string http;
  Path token_file;

  bool allow_unauthenticated = false;
  double drain_seconds = 2;
  double grace_seconds = 20;
  double max_connection_age_seconds = 0;
  std::string log_level = "info";
  std::string otlp_endpoint;
  double trace_share = 0.01;
};

// Adds a flag that takes HOST:PORT.
CLI::Option* AddAddressFlag(CLI::App& app, const std::string& name, std::string& address,
                            const std::string& help);

// `models` and `listen` are required unless they have a value.
void AddServerFlags(CLI::App& app, ServerFlags& flags);

}  // namespace symbio
