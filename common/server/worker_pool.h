#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace symbio {

// Threads that run tasks in the order given, so that gRPC's own threads never compute.
class WorkerPool {
 public:
  explicit WorkerPool(int threads);
  // Runs the tasks that are left.
  ~WorkerPool();

  void Submit(std::function<void()> task);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace symbio
