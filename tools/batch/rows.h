// The columns of an output, which docs/batch.md lists. They are the same in every format.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "tools/batch/scorer.h"

namespace symbio {

// What a later run reads of a row, as text, from kStoredColumns.
using StoredRow = std::array<std::string, 5>;
inline constexpr auto kStoredColumns =
    std::to_array<const char*>({"key", "error", "bytes", "model_digest", "settings"});
inline constexpr const char* kFirstColumn = "input";

class RowFormat {
 public:
  // A carried column whose name is taken gets "input_" before it.
  RowFormat(const arrow::FieldVector& carried, const Scorer& scorer, const Shard& shard);

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  // Thread-safe.
  absl::StatusOr<Cells> Row(const Input& input, const Scored& scored) const;

  // Fails unless `row` is of this model, these options and this shard.
  absl::Status CheckSameRun(const StoredRow& row) const;

 private:
  v1::ClassifyResponse model_;
  std::string settings_;
  int carried_;
  int signature_length_ = 0;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace symbio
