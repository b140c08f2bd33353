// Parquet files, read and written in memory that does not grow with their rows.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "tools/batch/cells.h"

namespace symbio {

using BatchVisitor = std::function<absl::Status(const arrow::RecordBatch&)>;

absl::StatusOr<std::shared_ptr<arrow::Schema>> ReadParquetSchema(const Path& file);

// Reads the named columns, which are not nested, or else all.
absl::Status ReadParquet(const Path& file, const std::vector<std::string>& columns,
                         const BatchVisitor& take);

// Writes the batches that `fill` gives to its argument.
absl::Status WriteParquet(const Path& file, const arrow::Schema& schema,
                          const std::function<absl::Status(const BatchVisitor&)>& fill);

// A column of an extension type, such as UUID, has cells of the type that stores it.
std::shared_ptr<arrow::DataType> CellType(const std::shared_ptr<arrow::DataType>& type);

// A dictionary's entry is given as its value.
absl::StatusOr<Cells> RowOf(const arrow::RecordBatch& batch, int64_t row);

}  // namespace symbio
