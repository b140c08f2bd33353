#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "tools/batch/manifest.h"
#include "tools/batch/parquet_file.h"

namespace symbio {

absl::StatusOr<Table> OpenParquetTable(const Path& file) {
  ASSIGN_OR_RETURN(const auto schema, ReadParquetSchema(file));
  Table table;
  for (const auto& field : schema->fields()) {
    const auto* dictionary = dynamic_cast<const arrow::DictionaryType*>(field->type().get());
    if (arrow::is_nested(field->type()->id()) && NamesPaths(field->name())) {
      return InvalidArgument(file.string(), ": the column '", field->name(),
                             "' must hold paths, not ", field->type()->ToString());
    }
    table.fields.push_back(
        arrow::field(field->name(), dictionary ? dictionary->value_type() : field->type()));
  }
  table.visit = [file](const Table::RowVisitor& take) {
    return ReadParquet(file, {}, [&](const arrow::RecordBatch& batch) {
      for (int64_t row = 0; row < batch.num_rows(); ++row) {
        ASSIGN_OR_RETURN(Cells cells, RowOf(batch, row));
        RETURN_IF_ERROR(take(std::move(cells), absl::OkStatus()));
      }
      return absl::OkStatus();
    });
  };
  return table;
}

}  // namespace symbio
