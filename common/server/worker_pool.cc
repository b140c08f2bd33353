#include "common/server/worker_pool.h"

namespace symbio {

WorkerPool::WorkerPool(int threads) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  while (!idle_.empty()) WakeOne();
}

void WorkerPool::Submit(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (!idle_.empty()) WakeOne();
}

void WorkerPool::WakeOne() {
  idle_.back()->notify_one();
  idle_.pop_back();
}

void WorkerPool::Work() {
  std::condition_variable woken;
  while (true) {
    std::unique_lock lock(mutex_);
    while (tasks_.empty() && !stopping_) {
      idle_.push_back(&woken);
      woken.wait(lock);
      std::erase(idle_, &woken);  // It may have woken by itself.
    }
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace symbio
