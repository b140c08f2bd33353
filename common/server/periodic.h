#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace symbio {

// Runs a task again and again on a thread of its own, until it is destroyed. Declare it after
// everything that the task uses.
class Periodic {
 public:
  using Pause = std::chrono::milliseconds;

  // `task` first runs after `pause`, and returns the pause before its next run.
  Periodic(Pause pause, std::function<Pause()> task)
      : thread_([pause, task = std::move(task)](const std::stop_token& stop) mutable {
          std::mutex mutex;
          std::condition_variable_any never;
          std::unique_lock lock(mutex);
          while (!never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }))
            pause = task();
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace symbio
