#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "common/base/status.h"

namespace symbio {

// Runs tasks on several threads, and then each one's sequel on one more, in the order of the tasks.
// An error from either ends the work after the sequels before it.
class OrderedWork {
 public:
  using Sequel = std::function<absl::Status()>;
  using Task = std::function<absl::StatusOr<Sequel>()>;

  // The unfinished tasks hold at most `max_bytes` between them, unless there is only one.
  OrderedWork(int threads, int64_t max_bytes);
  ~OrderedWork() { Finish().IgnoreError(); }

  // Waits for room. Fails once the work has.
  absl::Status Add(Task task, int64_t bytes);
  // Waits for all, and returns the first error.
  absl::Status Finish();

 private:
  struct Slot {
    Task task;
    int64_t bytes;
    bool done = false;
    absl::StatusOr<Sequel> sequel = Sequel();
  };

  void RunTasks();
  void RunSequels();

  const int threads_;
  const int64_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable work_;
  std::condition_variable done_;
  std::deque<Slot> slots_;
  int unstarted_ = 0;  // The last of the slots.
  int64_t bytes_ = 0;
  bool closed_ = false;
  bool failing_ = false;  // No more tasks start.
  absl::Status error_;
  std::vector<std::jthread> runners_;
};

}  // namespace symbio
