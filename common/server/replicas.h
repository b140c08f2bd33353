#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/server/address.h"
#include "common/server/channel.h"
#include "common/server/periodic.h"

namespace symbio {

struct Replica {
  std::string address;
  std::shared_ptr<grpc::Channel> channel;
  std::atomic<int> leases = 0;
  // Until then it is used only if no other will do.
  std::atomic<std::chrono::steady_clock::time_point> shunned_until{};
};

// Counts as work on its replica while it is held.
using Lease = std::shared_ptr<Replica>;

// The replicas of one service, each with a channel of its own. gRPC's own balancing can neither
// avoid a busy replica nor send a retry elsewhere. Thread-safe.
class Replicas {
 public:
  // `target` is a comma-separated list of HOST:PORT and dns://[SERVER]/HOST:PORT, whose names are
  // resolved again and again; or any other gRPC target, which counts as one replica.
  static absl::StatusOr<std::unique_ptr<Replicas>> Create(std::string service,
                                                          const std::string& target,
                                                          ChannelOptions options);

  const std::string& service() const { return service_; }

  std::vector<std::shared_ptr<Replica>> Connected() const;

  // Calls `attempt` on `lease`, or if that is empty, on a new lease of the least busy replica.
  // After a failure it tries other replicas, while `wanted` stays OK and within limits on the
  // attempts, the time, and the share of all calls that are retries.
  absl::Status Try(const std::function<absl::Status()>& wanted, Lease& lease,
                   const std::function<absl::Status()>& attempt);

 private:
  struct Name {
    Address address;
    std::string name_server;
    std::vector<Address> resolved;  // The last good answer.
    absl::Status status;
  };

  Replicas(std::string service, ChannelOptions options)
      : service_(std::move(service)), options_(std::move(options)) {}
  Periodic::Pause Refresh();
  Lease Pick(const std::vector<std::string>& avoided);
  // Adds `change` to the retry budget unless that would overdraw it.
  bool ChangeBudget(double change);

  const std::string service_;
  const ChannelOptions options_;
  std::vector<Name> names_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Replica>> replicas_;  // By address.
  double budget_ = 0;
  std::atomic<size_t> turn_ = 0;
  std::optional<Periodic> refresher_;
};

}  // namespace symbio
