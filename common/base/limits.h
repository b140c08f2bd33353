#pragma once

#include <cstdint>

#include "absl/status/status.h"

namespace symbio {

// The most that this process takes from its users. Each check is INVALID_ARGUMENT, and names the
// flag that moves its limit.
struct Limits {
  int request_megabytes = 64;  // An image sent to a server, in MiB.
  int file_megabytes = 1024;   // A file read from disk, in MiB.
  int megapixels = 250;
  int boxes = 256;  // In one request.

  // Flags set these before any other thread starts.
  static Limits& Get();

  int64_t request_bytes() const { return int64_t{request_megabytes} << 20; }
  int64_t pixels() const { return int64_t{megapixels} * 1'000'000; }

  absl::Status CheckRequest(int64_t image_bytes) const;
  absl::Status CheckFile(int64_t bytes) const;
  absl::Status CheckPixels(int64_t width, int64_t height) const;
  absl::Status CheckBoxes(int64_t count) const;
};

}  // namespace symbio
