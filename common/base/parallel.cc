#include "common/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/base/progress.h"
#include "common/base/status.h"

namespace symbio {

namespace {

// Without a limit, the quota is "max" or -1.
double CoresOf(std::istream& quota, std::istream& period) {
  double allowed = 0;
  double every = 0;
  return quota >> allowed && period >> every && allowed > 0 ? allowed / every : HUGE_VAL;
}

}  // namespace

int AvailableCores(const std::string& root) {
  cpu_set_t affinity;
  double cores = sched_getaffinity(0, sizeof(affinity), &affinity) == 0 ? CPU_COUNT(&affinity) : 1;
  const std::string groups = root + "/sys/fs/cgroup";
  std::ifstream quota(groups + "/cpu/cpu.cfs_quota_us");  // Control groups, version 1.
  std::ifstream period(groups + "/cpu/cpu.cfs_period_us");
  cores = std::min(cores, CoresOf(quota, period));
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;  // Version 2, where each group above may have a limit.
    for (std::string group = line.substr(3) + "/"; !group.empty(); group.resize(group.rfind('/'))) {
      std::ifstream limit(groups + group.substr(0, group.rfind('/')) + "/cpu.max");
      cores = std::min(cores, CoresOf(limit, limit));
    }
  }
  return static_cast<int>(std::ceil(cores));
}

void ParallelFor(int count, int threads, const std::function<void(int)>& body) {
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int i = next++; i < count; i = next++) body(i);
  };
  std::vector<std::jthread> helpers;
  for (int i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(work);
  work();
}

absl::Status ParallelTry(int count, int threads, std::string_view task,
                         const std::function<absl::Status(int)>& body) {
  std::optional<Progress> progress;
  if (!task.empty()) progress.emplace(task, count);
  std::mutex mutex;
  std::atomic<int> first_failed = count;
  absl::Status first_error;
  ParallelFor(count, threads, [&](int i) {
    if (i > first_failed) return;
    const absl::Status status = Guarded([&] { return body(i); });
    if (progress) progress->Advance();
    if (status.ok()) return;
    const std::scoped_lock lock(mutex);
    if (i < first_failed) {
      first_failed = i;
      first_error = status;
    }
  });
  return first_error;
}

}  // namespace symbio
