#include "common/base/limits.h"

#include "common/base/status.h"

namespace symbio {

Limits& Limits::Get() {
  static Limits limits;
  return limits;
}

absl::Status Limits::CheckRequest(int64_t image_bytes) const {
  if (image_bytes <= request_bytes()) return absl::OkStatus();
  return InvalidArgument("the image's ", image_bytes, " bytes are past the limit of ",
                         request_megabytes, " MiB (--max-request-megabytes)");
}

absl::Status Limits::CheckFile(int64_t bytes) const {
  if (bytes <= int64_t{file_megabytes} << 20) return absl::OkStatus();
  return InvalidArgument(bytes, " bytes is past the limit of ", file_megabytes,
                         " MiB (--max-file-megabytes)");
}

absl::Status Limits::CheckPixels(int64_t width, int64_t height) const {
  if (width * height <= pixels()) return absl::OkStatus();
  return InvalidArgument("the image's ", width, " x ", height, " pixels are past the limit of ",
                         megapixels, " megapixels (--max-megapixels)");
}

absl::Status Limits::CheckBoxes(int64_t count) const {
  if (count <= boxes) return absl::OkStatus();
  return InvalidArgument(count, " boxes are past the limit of ", boxes, " (--max-boxes)");
}

}  // namespace symbio
