#pragma once

#include <grpcpp/channel.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace symbio {

// One channel for a gRPC target, or one for each address of a comma-separated list of HOST:PORT.
// A channel's calls take turns over the addresses that its name resolves to.
std::vector<std::shared_ptr<grpc::Channel>> OpenChannels(const std::string& target);

// The replicas of one service. Thread-safe.
template <typename Service>
class Replicas {
 public:
  explicit Replicas(const std::string& target) : channels_(OpenChannels(target)) {
    for (const auto& channel : channels_) stubs_.push_back(Service::NewStub(channel));
  }

  // Takes turns, passing over replicas that are not connected while another is.
  typename Service::Stub& Next() {
    size_t index = 0;
    for (size_t tries = 0; tries < channels_.size(); ++tries) {
      index = turn_++ % channels_.size();
      if (channels_[index]->GetState(/*try_to_connect=*/true) == GRPC_CHANNEL_READY) break;
    }
    return *stubs_[index];
  }

 private:
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
  std::vector<std::unique_ptr<typename Service::Stub>> stubs_;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace symbio
