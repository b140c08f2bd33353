// CSV and JSON Lines. Rows are appended, and a last one without its line's end does not count.
#include <arrow/io/file.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/batch/output.h"
#include "tools/datasets/csv_rows.h"

namespace symbio {
namespace {

using Clock = std::chrono::steady_clock;
using Stream = std::shared_ptr<arrow::io::FileOutputStream>;

// What a power cut can cost. A kill costs only the photos in flight.
constexpr std::chrono::seconds kSyncEvery(30);

class TextOutput : public Output {
 public:
  absl::Status Scan(const RowVisitor& take) override {
    if (!IsFile(path())) return absl::OkStatus();
    int64_t number = 0;
    return About(path().string(), Read([&](const std::string& record, bool whole) {
                   const absl::StatusOr<StoredRow> row = Parse(record);
                   if (!whole && (row.ok() || absl::IsDataLoss(row.status())))
                     return absl::OkStatus();
                   RETURN_IF_ERROR(About(absl::StrCat("row ", ++number), row.status()));
                   size_ = std::max<int64_t>(size_, header_.size()) + record.size();
                   return take(*row);
                 }));
  }

  absl::Status Drop(const Choice& dropped) override {
    ASSIGN_OR_RETURN(const Stream draft,
                     Checked(arrow::io::FileOutputStream::Open(workspace_.draft())));
    RETURN_IF_ERROR(Checked(draft->Write(header_)));
    int64_t row = 0;
    RETURN_IF_ERROR(Read([&](const std::string& record, bool whole) {
      ASSIGN_OR_RETURN(const bool drop, whole ? dropped(row++) : true);
      return drop ? absl::OkStatus() : Checked(draft->Write(record));
    }));
    ASSIGN_OR_RETURN(size_, Checked(draft->Tell()));
    RETURN_IF_ERROR(Checked(draft->Close()));
    return workspace_.Publish(path());
  }

  absl::Status Append(const Cells& row) override {
    RETURN_IF_ERROR(Open());
    RETURN_IF_ERROR(Write(Format(row)));
    if (Clock::now() - synced_ < kSyncEvery) return absl::OkStatus();
    synced_ = Clock::now();
    return Sync(path());
  }

  absl::Status Suspend() override { return stream_ == nullptr ? absl::OkStatus() : Finish(); }

  absl::Status Finish() override {
    RETURN_IF_ERROR(Open());
    RETURN_IF_ERROR(Checked(stream_->Close()));
    RETURN_IF_ERROR(Trim());
    RETURN_IF_ERROR(Sync(path()));
    return Sync(path().parent_path());
  }

 protected:
  // A file starts with `header` and then `lead`, or with as much of them as it has room for.
  TextOutput(const Workspace& workspace, std::string header, std::string lead)
      : workspace_(workspace), header_(std::move(header)), lead_(std::move(lead)) {}

  // Records end with '\n'.
  virtual std::string Format(const Cells& row) const = 0;
  // DATA_LOSS for what may be the start of a record.
  virtual absl::StatusOr<StoredRow> Parse(const std::string& record) const = 0;
  // Whether `line` opens or closes a cell that has several lines.
  virtual bool TogglesCell(std::string_view /*line*/) const { return false; }

  static absl::Status Damaged() {
    return absl::DataLossError("it is damaged, or symbio batch did not write it");
  }

 private:
  const Path& path() const { return workspace_.output(); }

  template <typename Result>
  auto Checked(Result&& result) const -> decltype(FromArrow(std::forward<Result>(result))) {
    return About("cannot write " + path().string(), FromArrow(std::forward<Result>(result)));
  }

  absl::Status Read(const std::function<absl::Status(const std::string&, bool whole)>& take) const {
    std::ifstream file(path(), std::ios::binary);
    if (!file) return absl::ErrnoToStatus(errno, "cannot read it");
    std::string record(header_.size() + lead_.size(), '\0');
    record.resize(file.read(record.data(), record.size()).gcount());
    if (!(header_ + lead_).starts_with(record)) return OtherColumns();
    if (!file.bad()) file.clear();
    file.seekg(header_.size());
    record.clear();
    bool in_cell = false;
    for (std::string line; std::getline(file, line);) {
      record += line;
      if (file.eof()) break;
      record += '\n';
      in_cell ^= TogglesCell(line);
      if (in_cell) continue;
      RETURN_IF_ERROR(take(std::exchange(record, ""), true));
    }
    if (file.bad()) return absl::ErrnoToStatus(errno, "cannot read it");
    return record.empty() ? absl::OkStatus() : take(record, false);
  }

  absl::Status Trim() const {
    std::error_code error;
    if (std::filesystem::file_size(path(), error) > size_ && !error)
      std::filesystem::resize_file(path(), size_, error);
    return absl::ErrnoToStatus(error.value(), path().string());
  }

  absl::Status Open() {
    if (stream_ != nullptr) return absl::OkStatus();
    ASSIGN_OR_RETURN(stream_, Checked(arrow::io::FileOutputStream::Open(path(), /*append=*/true)));
    RETURN_IF_ERROR(Trim());
    return size_ == 0 ? Write(header_) : absl::OkStatus();
  }

  absl::Status Write(const std::string& text) {
    RETURN_IF_ERROR(Checked(stream_->Write(text)));
    size_ += text.size();
    return absl::OkStatus();
  }

  const Workspace& workspace_;
  const std::string header_;
  const std::string lead_;
  int64_t size_ = 0;  // Of the part of the file that counts.
  Stream stream_;
  Clock::time_point synced_ = Clock::now();
};

// An apostrophe keeps a spreadsheet from running text as a formula.
void AppendCsvCell(std::string* line, std::string text) {
  const std::string_view start = absl::StripLeadingAsciiWhitespace(text).substr(0, 1);
  if (double number = 0; !start.empty() && absl::StrContains("=+-@", start) &&
                         !(absl::ascii_isdigit(text.back()) && absl::SimpleAtod(text, &number)))
    text.insert(0, "'");
  if (text.find_first_of(",;\t\r\n\"") == std::string::npos) {
    *line += text;
  } else {
    absl::StrAppend(line, "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }
}

class Csv : public TextOutput {
 public:
  Csv(const Workspace& workspace, std::shared_ptr<arrow::Schema> schema)
      : TextOutput(workspace, absl::StrJoin(schema->field_names(), ",", AppendCsvCell) + "\n", ""),
        schema_(std::move(schema)) {}

 private:
  std::string Format(const Cells& row) const override {
    const auto append = [](std::string* line, const Cell& cell) {
      AppendCsvCell(line, ShownText(cell));
    };
    return absl::StrJoin(row, ",", append) + "\n";
  }

  absl::StatusOr<StoredRow> Parse(const std::string& record) const override {
    const absl::StatusOr<std::vector<std::string>> cells = CsvRows(record, ',').Next();
    StoredRow row;
    for (int i = 0; i < row.size(); ++i) {
      const int column = schema_->GetFieldIndex(kStoredColumns[i]);
      if (!cells.ok() || column >= cells->size()) return Damaged();
      row[i] = (*cells)[column];
    }
    return row;
  }

  bool TogglesCell(std::string_view line) const override {
    return std::ranges::count(line, '"') % 2 == 1;
  }

  const std::shared_ptr<arrow::Schema> schema_;
};

class JsonLines : public TextOutput {
 public:
  JsonLines(const Workspace& workspace, const arrow::Schema& schema)
      : TextOutput(workspace, "", absl::StrCat("{\"", kFirstColumn, "\":\"")),
        names_(schema.field_names()),
        type_(arrow::struct_(schema.fields())) {}

 private:
  std::string Format(const Cells& row) const override {
    std::string line;
    AppendJson(std::make_shared<arrow::StructScalar>(row, type_), line);
    return line + "\n";
  }

  absl::StatusOr<StoredRow> Parse(const std::string& record) const override {
    const auto object = nlohmann::json::parse(record, nullptr, /*allow_exceptions=*/false);
    if (!object.is_object()) return Damaged();
    if (object.size() != names_.size() ||
        !std::ranges::all_of(names_,
                             [&](const std::string& name) { return object.contains(name); }))
      return OtherColumns();
    StoredRow row;
    for (int i = 0; i < row.size(); ++i) {
      const nlohmann::json& value = object[kStoredColumns[i]];
      if (!value.is_null()) row[i] = value.is_string() ? value.get<std::string>() : value.dump();
    }
    return row;
  }

  const std::vector<std::string> names_;
  const std::shared_ptr<arrow::DataType> type_;
};

}  // namespace

std::unique_ptr<Output> CsvOutput(const Workspace& workspace,
                                  const std::shared_ptr<arrow::Schema>& schema) {
  return std::make_unique<Csv>(workspace, schema);
}

std::unique_ptr<Output> JsonLinesOutput(const Workspace& workspace,
                                        const std::shared_ptr<arrow::Schema>& schema) {
  return std::make_unique<JsonLines>(workspace, *schema);
}

}  // namespace symbio
