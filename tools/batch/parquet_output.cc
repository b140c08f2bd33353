// Parquet cannot be appended to, so new rows wait in the workspace, in segments, and are joined to
// the output at the end. A segment is named after the number of rows before it. Those that a kill
// leaves behind after the joining therefore no longer follow on, and are not counted twice.
#include <arrow/builder.h>
#include <arrow/extension_type.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <chrono>

#include "tools/batch/output.h"
#include "tools/batch/parquet_file.h"

namespace symbio {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kSegmentBytes = 32 << 20;
constexpr int64_t kSegmentRows = 2048;

class Parquet : public Output {
 public:
  Parquet(const Workspace& workspace, std::shared_ptr<arrow::Schema> schema)
      : workspace_(workspace), schema_(std::move(schema)) {}

  absl::Status Scan(const RowVisitor& take) override {
    std::error_code ignored;
    exists_ =
        IsFile(workspace_.output()) && !std::filesystem::is_empty(workspace_.output(), ignored);
    if (exists_) {
      RETURN_IF_ERROR(ScanFile(workspace_.output(), take));
    }
    while (IsFile(Segment(rows_)) && (segments_.empty() || segments_.back() < rows_)) {
      segments_.push_back(rows_);
      RETURN_IF_ERROR(ScanFile(Segment(rows_), take));
    }
    return segments_.empty() ? workspace_.Clear() : absl::OkStatus();
  }

  absl::Status Drop(const Choice& dropped) override {
    RETURN_IF_ERROR(Finish());  // Segments' names would not hold afterwards.
    int64_t seen = rows_ = 0;
    const auto keep = [&](const arrow::RecordBatch& batch, const BatchVisitor& write) {
      for (int64_t first = 0, end = 0; end <= batch.num_rows(); ++end) {
        ASSIGN_OR_RETURN(const bool cut, end == batch.num_rows() ? true : dropped(seen++));
        if (!cut) continue;
        RETURN_IF_ERROR(write(*batch.Slice(first, end - first)));
        rows_ += end - std::exchange(first, end + 1);
      }
      return absl::OkStatus();
    };
    return Write(workspace_.output(), [&](const BatchVisitor& write) {
      return ReadParquet(workspace_.output(), {},
                         [&](const arrow::RecordBatch& batch) { return keep(batch, write); });
    });
  }

  absl::Status Append(const Cells& row) override {
    for (int i = builders_.size(); i < row.size(); ++i) {
      ASSIGN_OR_RETURN(builders_.emplace_back(),
                       FromArrow(arrow::MakeBuilder(CellType(schema_->field(i)->type()), &pool_)));
    }
    for (int i = 0; i < row.size(); ++i) {
      arrow::ArrayBuilder& builder = *builders_[i];
      // Arrow cannot read a null list of fixed length back, so a missing signature is zeros.
      const bool fixed = schema_->field(i)->type()->id() == arrow::Type::FIXED_SIZE_LIST;
      RETURN_IF_ERROR(About(schema_->field(i)->name(),
                            FromArrow(row[i] != nullptr ? builder.AppendScalar(*row[i])
                                      : fixed           ? builder.AppendEmptyValue()
                                                        : builder.AppendNull())));
    }
    // A kill costs at most a tenth of the work, and a long run leaves few segments.
    const Clock::duration patience = std::clamp<Clock::duration>(
        (saved_ - start_) / 10, std::chrono::milliseconds(250), std::chrono::minutes(1));
    const bool full = ++waiting_ >= kSegmentRows || pool_.bytes_allocated() >= kSegmentBytes;
    return full || Clock::now() - saved_ >= patience ? Suspend() : absl::OkStatus();
  }

  absl::Status Suspend() override {
    const int64_t count = std::exchange(waiting_, 0);
    if (count == 0) return absl::OkStatus();
    arrow::ArrayVector columns;
    for (const auto& builder : std::exchange(builders_, {})) {
      const auto& type = schema_->field(columns.size())->type();
      ASSIGN_OR_RETURN(const auto cells, FromArrow(builder->Finish()));
      const bool extended = type->id() == arrow::Type::EXTENSION;
      // An Append that failed may have left part of a row.
      columns.push_back(
          (extended ? arrow::ExtensionType::WrapArray(type, cells) : cells)->Slice(0, count));
    }
    RETURN_IF_ERROR(Write(Segment(rows_), [&](const BatchVisitor& write) {
      return write(*arrow::RecordBatch::Make(schema_, count, columns));
    }));
    segments_.push_back(rows_);
    rows_ += count;
    saved_ = Clock::now();
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    RETURN_IF_ERROR(Suspend());
    if (exists_ && segments_.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(Write(workspace_.output(), [&](const BatchVisitor& write) {
      if (exists_) {
        RETURN_IF_ERROR(ReadParquet(workspace_.output(), {}, write));
      }
      for (const int64_t start : segments_) RETURN_IF_ERROR(ReadParquet(Segment(start), {}, write));
      return absl::OkStatus();
    }));
    exists_ = true;
    segments_.clear();
    return workspace_.Clear();
  }

 private:
  Path Segment(int64_t rows_before) const {
    return workspace_.folder() / absl::StrCat(absl::Dec(rows_before, absl::kZeroPad12), ".parquet");
  }

  absl::Status Write(const Path& target,
                     const std::function<absl::Status(const BatchVisitor&)>& fill) const {
    RETURN_IF_ERROR(WriteParquet(workspace_.draft(), *schema_, fill));
    return workspace_.Publish(target);
  }

  absl::Status ScanFile(const Path& file, const RowVisitor& take) {
    const absl::StatusOr<std::shared_ptr<arrow::Schema>> schema = ReadParquetSchema(file);
    if (!schema.ok()) return About(OtherColumns().message(), schema.status());
    if (!(*schema)->Equals(*schema_)) return About(file.string(), OtherColumns());
    const std::vector<std::string> names(kStoredColumns.begin(), kStoredColumns.end());
    return ReadParquet(file, names, [&](const arrow::RecordBatch& batch) {
      for (int64_t i = 0; i < batch.num_rows(); ++i, ++rows_) {
        ASSIGN_OR_RETURN(const Cells cells, RowOf(batch, i));
        StoredRow row;
        std::ranges::transform(cells, row.begin(), TextOf);
        RETURN_IF_ERROR(About(file.string(), take(row)));
      }
      return absl::OkStatus();
    });
  }

  const Workspace& workspace_;
  const std::shared_ptr<arrow::Schema> schema_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point saved_ = start_;
  bool exists_ = false;
  int64_t rows_ = 0;  // In the output and the segments.
  std::vector<int64_t> segments_;
  arrow::ProxyMemoryPool pool_{arrow::default_memory_pool()};  // Measures the builders.
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders_;
  int64_t waiting_ = 0;  // Rows in the builders.
};

}  // namespace

std::unique_ptr<Output> ParquetOutput(const Workspace& workspace,
                                      const std::shared_ptr<arrow::Schema>& schema) {
  return std::make_unique<Parquet>(workspace, schema);
}

}  // namespace symbio
