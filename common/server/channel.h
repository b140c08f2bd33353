#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace symbio {

// Channel arguments, for both ends, that spare each call the messages and the filters that it does
// not need.
std::vector<std::pair<const char*, int>> LeanTransport();

struct ChannelOptions {
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  // A server that leaves a ping unanswered for half of this loses its connection and its calls, so
  // a frozen one is noticed within this time. 0 sends no pings.
  double keepalive_seconds = 0;
};

// Starts connecting to a gRPC target. Unless `name` is empty, the server is addressed, and its
// certificate checked, as `name` (HOST:PORT).
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& target, const ChannelOptions& options,
                                           const std::string& name = "");

}  // namespace symbio
