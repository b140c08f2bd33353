#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace symbio {

// Shows on standard error how far a task has come and how long it still needs: one line that
// rewrites itself on a terminal, and a line every ten seconds elsewhere. Thread-safe.
class Progress {
 public:
  Progress(std::string_view task, int steps);
  // Reports the time taken.
  ~Progress();

  void Advance();

 private:
  using Clock = std::chrono::steady_clock;

  const std::string task_;
  const int steps_;
  const bool terminal_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  int done_ = 0;
  Clock::time_point last_shown_ = start_;
};

}  // namespace symbio
