#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"

namespace symbio {

// While both kinds wait, three urgent tasks start for each patient one.
enum class Priority : uint8_t { kUrgent, kPatient };

// Each priority has a queue of its own, within these limits.
struct QueueLimits {
  int tasks = 1024;
  int megabytes = 256;
  // An urgent task that would wait longer than this is refused.
  double wait_seconds = 1;
};

struct Task {
  std::function<void()> run;
  Priority priority = Priority::kUrgent;
  int64_t bytes = 0;  // What it holds while it waits.
  std::chrono::system_clock::time_point deadline = std::chrono::system_clock::time_point::max();
};

// The threads that compute, so that gRPC's own never do, behind bounded queues. Thread-safe.
class WorkerPool {
 public:
  WorkerPool(int threads, QueueLimits limits);
  // Runs the tasks that are left.
  ~WorkerPool();

  // Fails with RESOURCE_EXHAUSTED if the task's queue is full or, judging by the recent tasks, an
  // urgent one would wait too long or miss its deadline. A queue that is empty refuses nothing.
  absl::Status Submit(Task task);

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  struct Queue {
    std::deque<std::pair<Task, Clock::time_point>> tasks;
    int64_t bytes = 0;
  };

  Queue& QueueOf(Priority priority) { return queues_[static_cast<int>(priority)]; }
  bool HasWork() const { return !queues_[0].tasks.empty() || !queues_[1].tasks.empty(); }
  // Empty if it can be queued.
  std::string_view Objection(const Task& task);
  Task Take();
  void WakeOne();
  void Work();

  const QueueLimits limits_;
  std::mutex mutex_;
  // The thread that ran last is woken first, since its memory is still in the cache.
  std::vector<std::condition_variable*> idle_;
  std::array<Queue, 2> queues_;
  int running_ = 0;
  uint64_t turn_ = 0;
  Seconds usual_run_{0.05};
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace symbio
