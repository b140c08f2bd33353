// A file of rows that is the whole record of a batch, and that survives a kill at any moment.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "tools/batch/rows.h"
#include "tools/batch/workspace.h"

namespace symbio {

// Call Scan, perhaps Drop, Append for each new row, and then Finish or Suspend.
class Output {
 public:
  using RowVisitor = std::function<absl::Status(const StoredRow&)>;
  // Asked once about each row, counted from 0, in order.
  using Choice = std::function<absl::StatusOr<bool>(int64_t row)>;

  virtual ~Output() = default;

  // Reads the whole rows of earlier runs, and leaves the file as it is. Fails if the file has other
  // columns.
  virtual absl::Status Scan(const RowVisitor& take) = 0;
  // Removes rows, all at once.
  virtual absl::Status Drop(const Choice& dropped) = 0;
  virtual absl::Status Append(const Cells& row) = 0;
  // Keeps the rows so far for the next run.
  virtual absl::Status Suspend() = 0;
  virtual absl::Status Finish() = 0;
};

// `workspace` must outlive these.
std::unique_ptr<Output> CsvOutput(const Workspace& workspace,
                                  const std::shared_ptr<arrow::Schema>& schema);
std::unique_ptr<Output> JsonLinesOutput(const Workspace& workspace,
                                        const std::shared_ptr<arrow::Schema>& schema);
std::unique_ptr<Output> ParquetOutput(const Workspace& workspace,
                                      const std::shared_ptr<arrow::Schema>& schema);

inline absl::Status OtherColumns() {
  return absl::FailedPreconditionError(
      "symbio batch did not write this file, or wrote it with other columns; write to another");
}

}  // namespace symbio
