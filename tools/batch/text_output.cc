// CSV and JSON Lines. Rows are appended, and a last one without its line's end does not count.
#include <arrow/io/file.h>
#include <arrow/scalar.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tools/batch/output.h"
#include "tools/datasets/csv_rows.h"

namespace symbio {
namespace {

using Clock = std::chrono::steady_clock;
using Stream = std::shared_ptr<arrow::io::FileOutputStream>;

// What a power cut can cost. A kill costs only the photos in flight.
constexpr std::chrono::seconds kSyncEvery(30);
constexpr std::string_view kMark = "\uFEFF";

class TextOutput : public Output {
 public:
  absl::Status Scan(const RowVisitor& take) override {
    if (!IsFile(path())) return absl::OkStatus();
    int64_t number = 0;
    return About(path().string(), Read([&](const std::string& record, bool whole, int64_t end) {
                   const absl::StatusOr<StoredRow> row = Parse(record);
                   if (!whole && (row.ok() || absl::IsDataLoss(row.status())))
                     return absl::OkStatus();
                   RETURN_IF_ERROR(About(absl::StrCat("row ", ++number), row.status()));
                   size_ = end;
                   return take(*row);
                 }));
  }

  absl::Status Drop(const Choice& dropped) override {
    ASSIGN_OR_RETURN(const Stream draft,
                     Checked(arrow::io::FileOutputStream::Open(workspace_.draft())));
    RETURN_IF_ERROR(Checked(draft->Write(start_)));
    int64_t row = 0;
    RETURN_IF_ERROR(Read([&](const std::string& record, bool whole, int64_t /*end*/) {
      ASSIGN_OR_RETURN(const bool drop, whole ? dropped(row++) : true);
      return drop ? absl::OkStatus() : Checked(draft->Write(record));
    }));
    ASSIGN_OR_RETURN(size_, Checked(draft->Tell()));
    RETURN_IF_ERROR(Checked(draft->Close()));
    return workspace_.Publish(path());
  }

  absl::Status Append(const Cells& row) override {
    RETURN_IF_ERROR(Open());
    RETURN_IF_ERROR(Write(Format(row) + newline_));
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
  // A file starts with the line `header`, if any, and then `lead`, or with as much of them as it
  // has room for.
  TextOutput(const Workspace& workspace, std::string header, std::string lead)
      : workspace_(workspace), header_(std::move(header)), lead_(std::move(lead)) {}

  // Without the line's end.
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

  // An editor may have added a byte-order mark, and changed the lines' ends.
  absl::Status ReadStart(std::ifstream& file) {
    std::string bytes(header_.size() + lead_.size() + kMark.size() + 2, '\0');
    bytes.resize(file.read(bytes.data(), bytes.size()).gcount());
    if (file.bad()) return absl::ErrnoToStatus(errno, "cannot read it");
    file.clear();
    const std::string_view text = absl::StripPrefix(bytes, kMark);
    if (!header_.empty() && text.starts_with(header_ + "\r")) newline_ = "\r\n";
    const std::string line = header_.empty() ? "" : header_ + newline_;
    if (const std::string own = line + lead_; !own.starts_with(text.substr(0, own.size()))) {
      static const RE2 kResaved(absl::StrCat("^(\"", kFirstColumn, "\"|", kFirstColumn, "[;\t])"));
      if (!RE2::PartialMatch(text, kResaved) && !text.starts_with(header_ + "\r"))
        return OtherColumns();
      return absl::FailedPreconditionError(
          "its header was saved in another form; save it with commas, quotes only where they are "
          "needed, and LF or CRLF");
    }
    start_ = absl::StrCat(bytes.starts_with(kMark) ? kMark : "", line);
    file.seekg(start_.size());
    return absl::OkStatus();
  }

  // Gives each record that is not blank, and the offset of its end.
  absl::Status Read(
      const std::function<absl::Status(const std::string&, bool whole, int64_t end)>& take) {
    static const RE2 kRowEnd(R"(,symbio-batch/[^,]*,"?[0-9a-f]{32}"?(,"*(\[[^\]]*\])?"*)?\r?$)",
                             RE2::Latin1);
    std::ifstream file(path(), std::ios::binary);
    if (!file) return absl::ErrnoToStatus(errno, "cannot read it");
    RETURN_IF_ERROR(ReadStart(file));
    std::string record;
    int64_t end = start_.size();
    int64_t number = !header_.empty();
    bool in_cell = false;
    for (std::string line; std::getline(file, line);) {
      record += line;
      if (file.eof()) break;
      record += '\n';
      end += line.size() + 1;
      ++number;
      in_cell ^= TogglesCell(line);
      // Otherwise all that follows would pass for one unfinished row, and be trimmed.
      if (in_cell && RE2::PartialMatch(line, kRowEnd))
        return absl::DataLossError(
            absl::StrCat("it is damaged: a quote is still open at the end of line ", number));
      if (in_cell) continue;
      if (record.find_first_not_of(", \r\n") != std::string::npos) {
        RETURN_IF_ERROR(take(record, true, end));
      }
      record.clear();
    }
    if (file.bad()) return absl::ErrnoToStatus(errno, "cannot read it");
    return record.empty() ? absl::OkStatus() : take(record, false, end);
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
    return size_ == 0 ? Write(start_) : absl::OkStatus();
  }

  absl::Status Write(const std::string& text) {
    RETURN_IF_ERROR(Checked(stream_->Write(text)));
    size_ += text.size();
    return absl::OkStatus();
  }

  const Workspace& workspace_;
  const std::string header_;
  const std::string lead_;
  std::string newline_ = "\n";
  std::string start_ = header_.empty() ? "" : header_ + newline_;  // What is before the rows.
  int64_t size_ = 0;  // Of the part of the file that counts.
  Stream stream_;
  Clock::time_point synced_ = Clock::now();
};

// An apostrophe keeps a spreadsheet from running text as a formula. One that splits lines at
// semicolons or tabs does not see the quotes, and starts cells within this one.
void AppendCsvCell(std::string* line, std::string text) {
  static const RE2 kFormula(R"((^|[;\t\r\n])([ \v\f"]*[=+@-]))", RE2::Latin1);
  if (double number = 0;
      !text.empty() && !(absl::ascii_isdigit(text.back()) && absl::SimpleAtod(text, &number)))
    RE2::GlobalReplace(&text, kFormula, R"(\1'\2)");
  if (text.find_first_of(",;\t\r\n\"") == std::string::npos) {
    *line += text;
  } else {
    absl::StrAppend(line, "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }
}

class Csv : public TextOutput {
 public:
  Csv(const Workspace& workspace, std::shared_ptr<arrow::Schema> schema)
      : TextOutput(workspace, absl::StrJoin(schema->field_names(), ",", AppendCsvCell), ""),
        schema_(std::move(schema)) {}

 private:
  std::string Format(const Cells& row) const override {
    const auto append = [](std::string* line, const Cell& cell) {
      AppendCsvCell(line, ShownText(cell));
    };
    return absl::StrJoin(row, ",", append);
  }

  absl::StatusOr<StoredRow> Parse(const std::string& record) const override {
    CsvRows rows(record, ',');
    const absl::StatusOr<std::vector<std::string>> cells = rows.Next();
    StoredRow row;
    for (int i = 0; i < row.size(); ++i) {
      const int column = schema_->GetFieldIndex(kStoredColumns[i]);
      if (!cells.ok() || !rows.done() || column >= cells->size()) return Damaged();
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
    return line;
  }

  absl::StatusOr<StoredRow> Parse(const std::string& record) const override {
    const auto object = nlohmann::json::parse(record, nullptr, /*allow_exceptions=*/false);
    if (!object.is_object() && absl::StrContains(record, "\r{"))
      return absl::FailedPreconditionError("its lines end with CR; save it with LF or CRLF");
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
