#include "common/server/worker_pool.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/server/metrics.h"

namespace symbio {
namespace {

constexpr int kTurnsPerPatientTask = 4;
constexpr double kRecentShare = 1.0 / 16;  // Of the latest task in the usual run's length.

}  // namespace

WorkerPool::WorkerPool(int threads, QueueLimits limits) : limits_(limits) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  while (!idle_.empty()) WakeOne();
}

std::string_view WorkerPool::Objection(const Task& task) {
  const Queue& queue = QueueOf(task.priority);
  // Tasks that a thread is about to take are not waiting.
  const int ahead =
      static_cast<int>(queue.tasks.size()) - (static_cast<int>(threads_.size()) - running_);
  if (ahead <= 0) return {};
  if (ahead >= limits_.tasks || queue.bytes + task.bytes > int64_t{limits_.megabytes} << 20)
    return "the queue is full";
  if (task.priority == Priority::kPatient) return {};
  const Seconds wait = usual_run_ * ahead / threads_.size();
  if (wait.count() > limits_.wait_seconds) return "the queue is too long";
  // Twice the usual run, since work that misses its deadline narrowly is all wasted.
  if (wait + 2 * usual_run_ > task.deadline - std::chrono::system_clock::now())
    return "the call would miss its deadline";
  return {};
}

absl::Status WorkerPool::Submit(Task task) {
  const std::scoped_lock lock(mutex_);
  if (const std::string_view objection = Objection(task); !objection.empty()) {
    return absl::ResourceExhaustedError(absl::StrCat("overloaded: ", objection));
  }
  Metrics::Get().queued_tasks.Increment();
  Metrics::Get().queued_bytes.Increment(task.bytes);
  Queue& queue = QueueOf(task.priority);
  queue.bytes += task.bytes;
  queue.tasks.emplace_back(std::move(task), Clock::now());
  if (!idle_.empty()) WakeOne();
  return absl::OkStatus();
}

void WorkerPool::WakeOne() {
  idle_.back()->notify_one();
  idle_.pop_back();
}

Task WorkerPool::Take() {
  const bool patient =
      QueueOf(Priority::kUrgent).tasks.empty() ||
      (!QueueOf(Priority::kPatient).tasks.empty() && ++turn_ % kTurnsPerPatientTask == 0);
  Queue& queue = QueueOf(patient ? Priority::kPatient : Priority::kUrgent);
  auto [task, queued] = std::move(queue.tasks.front());
  queue.tasks.pop_front();
  queue.bytes -= task.bytes;
  Metrics::Get().queued_tasks.Decrement();
  Metrics::Get().queued_bytes.Decrement(task.bytes);
  Metrics::Get().queue_wait_seconds.Observe(Seconds(Clock::now() - queued).count());
  return std::move(task);
}

void WorkerPool::Work() {
  std::condition_variable woken;
  std::unique_lock lock(mutex_);
  while (HasWork() || !stopping_) {
    if (!HasWork()) {
      idle_.push_back(&woken);
      woken.wait(lock);
      std::erase(idle_, &woken);  // It may have woken by itself.
      continue;
    }
    Task task = Take();
    ++running_;
    lock.unlock();
    Metrics::Get().running_tasks.Increment();
    const Clock::time_point start = Clock::now();
    std::exchange(task, {}).run();
    const Seconds run = Clock::now() - start;
    Metrics::Get().running_tasks.Decrement();
    lock.lock();
    --running_;
    // One task that hung says little about the next.
    usual_run_ += (std::min(run, 3 * usual_run_) - usual_run_) * kRecentShare;
  }
}

}  // namespace symbio
