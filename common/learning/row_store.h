#pragma once

#include <memory>
#include <span>

#include "common/base/files.h"

namespace symbio {

// A matrix on disk, in half precision, so that training's memory does not grow with its data.
// Thread-safe for different rows.
class RowStore {
 public:
  RowStore(File file, int columns)
      : file_(std::make_shared<File>(std::move(file))), stride_(columns), columns_(columns) {}

  // `count` of the columns, from `first`, in the same file.
  RowStore Columns(int first, int count) const;

  int columns() const { return columns_; }

  absl::Status Write(int row, std::span<const float> values) const;
  absl::Status Read(int row, std::span<float> values) const;
  absl::Status Sync() const { return file_->Sync(); }

 private:
  int64_t Offset(int64_t row) const { return (row * stride_ + first_) * sizeof(uint16_t); }

  std::shared_ptr<const File> file_;
  int stride_;
  int first_ = 0;
  int columns_;
};

}  // namespace symbio
