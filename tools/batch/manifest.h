// Tables with a row for each input: its photo's path, perhaps a box, and cells to carry through.
#pragma once

#include <functional>
#include <string>

#include "tools/batch/input.h"

namespace symbio {

struct Table {
  // Takes a cell for each field, and what is wrong with the row, if anything.
  using RowVisitor = std::function<absl::Status(Cells, absl::Status fault)>;

  arrow::FieldVector fields;
  bool decimal_commas = false;  // Whether its form suggests them.
  std::function<absl::Status(const RowVisitor&)> visit;
};

// CSV, or a list of paths, which is a table of one column.
absl::StatusOr<Table> OpenTextTable(const Path& file);
absl::StatusOr<Table> OpenParquetTable(const Path& file);

// Whether a column of this name may hold the paths.
bool NamesPaths(const std::string& header);

absl::StatusOr<int> PathColumnOf(const arrow::FieldVector& fields);

// `table` is what `file` holds.
absl::StatusOr<Source> OpenManifest(const Path& file, Table table, const Shard& shard);

}  // namespace symbio
