#include "common/server/replicas.h"

#include <algorithm>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/server/log.h"
#include "common/server/metrics.h"

namespace symbio {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono_literals::operator""ms;

constexpr auto kResolveEvery = 2000ms;
// A request that kills its worker can take no more replicas than this.
constexpr int kMaxFailures = 3;
// How long a call waits for a replica that is connected and has its model.
constexpr auto kPatience = 1500ms;
constexpr auto kPause = 25ms;
// A replica that is connected but fails, or that lets a call expire after this long, is shunned.
constexpr auto kSuspectAfter = 250ms;
constexpr auto kShunFor = 10'000ms;
// Retries may be a tenth of all calls, and this many at once.
constexpr double kBudgetPerCall = 0.1;
constexpr double kMaxBudget = 500;

bool HasOwnScheme(std::string_view target) {
  return std::ranges::any_of(
      std::array{"unix:", "unix-abstract:", "ipv4:", "ipv6:", "xds:", "vsock:"},
      [&](const char* scheme) { return target.starts_with(scheme); });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Replicas>> Replicas::Create(std::string service,
                                                           const std::string& target,
                                                           ChannelOptions options) {
  std::unique_ptr<Replicas> replicas(new Replicas(std::move(service), std::move(options)));
  replicas->budget_ = kMaxBudget;
  if (HasOwnScheme(target)) {
    replicas->replicas_[target] =
        std::make_shared<Replica>(target, OpenChannel(target, replicas->options_));
  } else {
    for (std::string_view entry : absl::StrSplit(target, ',', absl::SkipWhitespace())) {
      Name& name = replicas->names_.emplace_back();
      entry = absl::StripAsciiWhitespace(entry);
      if (absl::ConsumePrefix(&entry, "dns://")) {
        name.name_server = entry.substr(0, entry.find('/'));
        entry.remove_prefix(std::min(entry.size(), name.name_server.size() + 1));
      } else if (std::ranges::count(entry, ':') > 1) {
        absl::ConsumePrefix(&entry, "dns:");
      }
      ASSIGN_OR_RETURN(name.address, ParseAddress(entry));
    }
    if (replicas->names_.empty()) return InvalidArgument("the target is empty");
  }
  replicas->refresher_.emplace(0ms, [&self = *replicas] { return self.Refresh(); });
  Metrics::Get().retries.Add({{"worker", replicas->service_}});
  return replicas;
}

Periodic::Pause Replicas::Refresh() {
  std::map<std::string, std::string> wanted;  // Each address's name.
  for (Name& name : names_) {
    absl::StatusOr<std::vector<Address>> resolved = Resolve(name.address, name.name_server);
    if (std::exchange(name.status, resolved.status()) != resolved.status() && !resolved.ok()) {
      Log(spdlog::level::warn, resolved.status().message());
    }
    if (resolved.ok()) name.resolved = *std::move(resolved);
    for (const Address& address : name.resolved)
      wanted.emplace(address.ToString(), name.address.ToString());
  }
  if (!names_.empty()) {
    const std::scoped_lock lock(mutex_);
    // Calls on a replica that has left keep its channel until they end.
    std::erase_if(replicas_, [&](const auto& entry) { return !wanted.contains(entry.first); });
    for (const auto& [address, name] : wanted) {
      if (replicas_.contains(address)) continue;
      const std::string target = (address.starts_with('[') ? "ipv6:" : "ipv4:") + address;
      replicas_[address] = std::make_shared<Replica>(address, OpenChannel(target, options_, name));
    }
  }
  const size_t connected = Connected().size();
  Metrics::Get().replicas.Add({{"worker", service_}}).Set(connected);
  return connected > 0 ? kResolveEvery : kResolveEvery / 4;
}

std::vector<std::shared_ptr<Replica>> Replicas::Connected() const {
  std::vector<std::shared_ptr<Replica>> connected;
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, replica] : replicas_) {
    if (replica->channel->GetState(/*try_to_connect=*/true) == GRPC_CHANNEL_READY)
      connected.push_back(replica);
  }
  return connected;
}

// A replica that hangs keeps its leases, and so gets no more than its share of the calls in flight.
Lease Replicas::Pick(const std::vector<std::string>& avoided) {
  std::vector<std::shared_ptr<Replica>> choices = Connected();
  std::erase_if(choices, [&](const auto& replica) {
    return std::ranges::count(avoided, replica->address) > 0;
  });
  if (choices.empty()) return nullptr;
  std::ranges::rotate(choices, choices.begin() + turn_++ % choices.size());
  const std::shared_ptr<Replica> best =
      *std::ranges::min_element(choices, {}, [now = Clock::now()](const auto& replica) {
        return std::pair(now < replica->shunned_until.load(), replica->leases.load());
      });
  ++best->leases;
  return {best.get(), [best](Replica*) { --best->leases; }};
}

bool Replicas::ChangeBudget(double change) {
  const std::scoped_lock lock(mutex_);
  if (budget_ + change < 0) return false;
  budget_ = std::min(kMaxBudget, budget_ + change);
  return true;
}

absl::Status Replicas::Try(const std::function<absl::Status()>& wanted, Lease& lease,
                           const std::function<absl::Status()>& attempt) {
  ChangeBudget(kBudgetPerCall);
  absl::Status status = absl::UnavailableError("no replica can be reached");
  std::vector<std::string> avoided;
  Clock::duration waited{};
  for (int failures = 0;;) {
    RETURN_IF_ERROR(wanted());
    if (lease == nullptr) lease = Pick(avoided);
    if (lease == nullptr) {
      waited += kPause;
      if (waited > kPatience) return status;
      std::this_thread::sleep_for(kPause);
      avoided.clear();
      continue;
    }
    const Clock::time_point start = Clock::now();
    status = attempt();
    if (status.ok()) return status;
    // A caller whose deadline passes may cancel a moment before it passes here.
    const bool expired = absl::IsDeadlineExceeded(status) || !wanted().ok();
    if (absl::IsInternal(status) || absl::IsResourceExhausted(status) ||
        (expired && Clock::now() - start > kSuspectAfter)) {
      lease->shunned_until = Clock::now() + kShunFor;
    }
    RETURN_IF_ERROR(wanted());
    avoided.push_back(std::exchange(lease, nullptr)->address);
    // A replica that has not loaded the model yet says so at once, and has done no work.
    if (absl::IsInvalidArgument(status) || (!absl::IsFailedPrecondition(status) &&
                                            (++failures == kMaxFailures || !ChangeBudget(-1)))) {
      return status;
    }
    Metrics::Get().retries.Add({{"worker", service_}}).Increment();
  }
}

}  // namespace symbio
