#include "common/learning/row_store.h"

#include <vector>

#include "common/math/kernels.h"

namespace symbio {

RowStore RowStore::Columns(int first, int count) const {
  RowStore some = *this;
  some.first_ += first;
  some.columns_ = count;
  return some;
}

absl::Status RowStore::Write(int row, std::span<const float> values) const {
  std::vector<uint16_t> halves(columns_);
  ToHalf(values, halves);
  return file_->Write(Offset(row), std::as_bytes(std::span(halves)));
}

absl::Status RowStore::Read(int row, std::span<float> values) const {
  std::vector<uint16_t> halves(columns_);
  RETURN_IF_ERROR(file_->Read(Offset(row), std::as_writable_bytes(std::span(halves))));
  FromHalf(halves, values);
  return absl::OkStatus();
}

}  // namespace symbio
