#include "common/base/progress.h"

#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_format.h"

namespace symbio {
namespace {

using std::chrono_literals::operator""ms;

constexpr std::string_view kEraseLine = "\033[K";

std::string Readable(std::chrono::duration<double> duration) {
  if (duration.count() < 60) return absl::StrFormat("%.1f s", duration.count());
  const int seconds = static_cast<int>(duration.count());
  return absl::StrFormat("%d min %02d s", seconds / 60, seconds % 60);
}

}  // namespace

Progress::Progress(std::string_view task, int steps)
    : task_(task), steps_(steps), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  absl::FPrintF(stderr, "%s%s: %s\n", terminal_ ? kEraseLine : "", task_,
                Readable(Clock::now() - start_));
}

void Progress::Advance() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (++done_ >= steps_ || now - last_shown_ < (terminal_ ? 200ms : 10000ms)) return;
  last_shown_ = now;
  const double left_per_done = static_cast<double>(steps_ - done_) / done_;
  absl::FPrintF(stderr, "%s%s: %d of %d, %s left%s", terminal_ ? kEraseLine : "", task_, done_,
                steps_, Readable((now - start_) * left_per_done), terminal_ ? "\r" : "\n");
}

}  // namespace symbio
