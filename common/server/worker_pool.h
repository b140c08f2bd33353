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
  void WakeOne();
  void Work();

  std::mutex mutex_;
  // The thread that ran last is woken first, since its memory is still in the cache.
  std::vector<std::condition_variable*> idle_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace symbio
