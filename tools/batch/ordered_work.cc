#include "tools/batch/ordered_work.h"

namespace symbio {
namespace {

// Lets the others go on while one task is slow, or the disk is.
constexpr int kSlotsPerThread = 32;

}  // namespace

OrderedWork::OrderedWork(int threads, int64_t max_bytes)
    : threads_(threads), max_bytes_(max_bytes) {
  for (int i = 0; i < threads; ++i) runners_.emplace_back([this] { RunTasks(); });
  runners_.emplace_back([this] { RunSequels(); });
}

absl::Status OrderedWork::Add(Task task, int64_t bytes) {
  std::unique_lock lock(mutex_);
  room_.wait(lock, [&] {
    return !error_.ok() ||
           (slots_.size() < kSlotsPerThread * threads_ && unstarted_ < 2 * threads_ &&
            (bytes_ == 0 || bytes_ + bytes <= max_bytes_));
  });
  RETURN_IF_ERROR(error_);
  slots_.push_back({std::move(task), bytes});
  ++unstarted_;
  bytes_ += bytes;
  work_.notify_one();
  return absl::OkStatus();
}

absl::Status OrderedWork::Finish() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  lock.unlock();
  work_.notify_all();
  done_.notify_all();
  runners_.clear();
  return error_;
}

void OrderedWork::RunTasks() {
  for (std::unique_lock lock(mutex_);;) {
    work_.wait(lock, [&] { return unstarted_ > 0 || closed_; });
    if (unstarted_ == 0 || failing_) return;
    Slot& slot = slots_[slots_.size() - unstarted_--];
    room_.notify_one();
    lock.unlock();
    slot.sequel = Guarded(std::exchange(slot.task, nullptr));
    lock.lock();
    slot.done = true;
    failing_ |= !slot.sequel.ok();
    bytes_ -= slot.bytes;
    room_.notify_one();
    if (&slot == &slots_.front()) done_.notify_one();
  }
}

void OrderedWork::RunSequels() {
  for (std::unique_lock lock(mutex_); error_.ok();) {
    done_.wait(lock, [&] { return slots_.empty() ? closed_ : slots_.front().done; });
    if (slots_.empty()) return;
    const absl::StatusOr<Sequel> sequel = std::move(slots_.front().sequel);
    slots_.pop_front();
    lock.unlock();
    const absl::Status status = sequel.ok() ? Guarded(*sequel) : sequel.status();
    lock.lock();
    error_ = status;
    failing_ |= !status.ok();
    room_.notify_one();
  }
}

}  // namespace symbio
