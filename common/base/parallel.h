#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace symbio {

// The number of cores that this process may run on, or if that is less, its container's CPU limit,
// rounded up. `root` is where /proc and /sys are.
int AvailableCores(const std::string& root = "");

// Calls `body(i)` for each i in [0, count), on up to `threads` threads. Results are the same at
// any thread count as long as each call writes only to its own slot.
void ParallelFor(int count, int threads, const std::function<void(int)>& body);

// The same for calls that can fail. After a failure no further call starts, and the error of the
// lowest i is returned. Unless `task` is empty, progress is shown under that name.
absl::Status ParallelTry(int count, int threads, std::string_view task,
                         const std::function<absl::Status(int)>& body);

}  // namespace symbio
