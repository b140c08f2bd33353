#include "tools/batch/parquet_file.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <numeric>

namespace symbio {
namespace {

constexpr int kPageBytes = 64 << 10;
constexpr int kBatchBytes = 1 << 20;
constexpr int kRowGroupBytes = 32 << 20;  // Before compression.
constexpr int kRowGroupRows = 32 << 10;
// A file's own figures understate what its repeated values take in memory.
constexpr int kBatchRows = 256;

template <typename Result>
auto Checked(const Path& file, Result&& result) {
  return About(file.string(), FromArrow(std::forward<Result>(result)));
}

absl::StatusOr<std::unique_ptr<parquet::arrow::FileReader>> OpenReader(const Path& file) {
  // By default a reader holds whole columns of a row group, or of the file.
  parquet::ReaderProperties pages;
  pages.enable_buffered_stream();
  pages.set_buffer_size(kPageBytes);
  parquet::ArrowReaderProperties batches;
  batches.set_pre_buffer(false);
  batches.set_arrow_extensions_enabled(true);
  parquet::arrow::FileReaderBuilder builder;
  RETURN_IF_ERROR(Checked(file, builder.OpenFile(file, /*memory_map=*/false, pages)));
  return Checked(file, builder.properties(batches)->Build());
}

}  // namespace

absl::StatusOr<std::shared_ptr<arrow::Schema>> ReadParquetSchema(const Path& file) {
  ASSIGN_OR_RETURN(const auto reader, OpenReader(file));
  std::shared_ptr<arrow::Schema> schema;
  RETURN_IF_ERROR(Checked(file, reader->GetSchema(&schema)));
  return schema;
}

absl::Status ReadParquet(const Path& file, const std::vector<std::string>& columns,
                         const BatchVisitor& take) {
  ASSIGN_OR_RETURN(const auto reader, OpenReader(file));
  const parquet::SchemaDescriptor& leaves = *reader->parquet_reader()->metadata()->schema();
  std::vector<int> wanted(columns.empty() ? leaves.num_columns() : columns.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  for (int i = 0; i < columns.size(); ++i) wanted[i] = leaves.ColumnIndex(columns[i]);
  for (int group = 0; group < reader->num_row_groups(); ++group) {
    const auto facts = reader->parquet_reader()->metadata()->RowGroup(group);
    const int64_t row_bytes = facts->total_byte_size() / std::max<int64_t>(facts->num_rows(), 1);
    reader->set_batch_size(
        std::clamp<int64_t>(kBatchBytes / std::max<int64_t>(row_bytes, 1), 1, kBatchRows));
    ASSIGN_OR_RETURN(const auto batches,
                     Checked(file, reader->GetRecordBatchReader({group}, wanted)));
    for (auto next : *batches) {
      ASSIGN_OR_RETURN(const auto batch, Checked(file, std::move(next)));
      RETURN_IF_ERROR(take(*batch));
    }
  }
  return absl::OkStatus();
}

absl::Status WriteParquet(const Path& file, const arrow::Schema& schema,
                          const std::function<absl::Status(const BatchVisitor&)>& fill) {
  ASSIGN_OR_RETURN(const auto sink, Checked(file, arrow::io::FileOutputStream::Open(file)));
  parquet::WriterProperties::Builder properties;
  properties.compression(arrow::Compression::ZSTD)
      ->disable_dictionary()
      ->data_pagesize(kPageBytes)
      ->max_row_group_length(kRowGroupRows);
  ASSIGN_OR_RETURN(
      const auto writer,
      Checked(file, parquet::arrow::FileWriter::Open(
                        schema, arrow::default_memory_pool(), sink, properties.build(),
                        parquet::ArrowWriterProperties::Builder().store_schema()->build())));
  int64_t held = 0;
  const auto write = [&](const arrow::RecordBatch& batch) {
    if (batch.num_rows() == 0) return absl::OkStatus();
    if (held >= kRowGroupBytes) {
      RETURN_IF_ERROR(Checked(file, writer->NewBufferedRowGroup()));
      held = 0;
    }
    // Arrow cannot measure a slice of every type.
    held += arrow::util::ReferencedBufferSize(batch).ValueOr(arrow::util::TotalBufferSize(batch));
    return Checked(file, writer->WriteRecordBatch(batch));
  };
  // The writer throws when it cannot end a row group.
  RETURN_IF_ERROR(
      fill([&](const arrow::RecordBatch& batch) { return Guarded([&] { return write(batch); }); }));
  RETURN_IF_ERROR(Checked(file, writer->Close()));
  return Checked(file, sink->Close());
}

std::shared_ptr<arrow::DataType> CellType(const std::shared_ptr<arrow::DataType>& type) {
  const auto* extension = dynamic_cast<const arrow::ExtensionType*>(type.get());
  return extension == nullptr ? type : extension->storage_type();
}

absl::StatusOr<Cells> RowOf(const arrow::RecordBatch& batch, int64_t row) {
  Cells cells(batch.num_columns());
  for (int i = 0; i < cells.size(); ++i) {
    if (batch.column(i)->IsNull(row)) continue;
    ASSIGN_OR_RETURN(const Cell cell, FromArrow(batch.column(i)->GetScalar(row)));
    if (const auto* entry = dynamic_cast<const arrow::DictionaryScalar*>(cell.get())) {
      ASSIGN_OR_RETURN(cells[i], FromArrow(entry->GetEncodedValue()));
    } else if (const auto* extended = dynamic_cast<const arrow::ExtensionScalar*>(cell.get())) {
      cells[i] = extended->value;
    } else {
      cells[i] = cell;
    }
  }
  return cells;
}

}  // namespace symbio
