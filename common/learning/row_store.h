#pragma once

#include <span>

#include "common/base/files.h"

namespace symbio {

// A matrix on disk, in half precision, so that training's memory does not grow with its data.
// Thread-safe for different rows.
class RowStore {
 public:
  RowStore(File file, int columns) : file_(std::move(file)), columns_(columns) {}

  int columns() const { return columns_; }

  absl::Status Write(int row, std::span<const float> values) const;
  absl::Status Read(int row, std::span<float> values) const;
  absl::Status Sync() const { return file_.Sync(); }

 private:
  int64_t Offset(int64_t row) const { return row * columns_ * sizeof(uint16_t); }

  File file_;
  int columns_;
};

}  // namespace symbio
