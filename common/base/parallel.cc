#include "common/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/base/progress.h"

namespace symbio {

int AvailableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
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
    const absl::Status status = body(i);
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
