// Reads CSV manifests and lists of paths, a megabyte at a time.
#include <arrow/type.h>

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/base/text.h"
#include "tools/batch/file_kinds.h"
#include "tools/batch/manifest.h"
#include "tools/datasets/csv_rows.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using Texts = std::vector<std::string>;

constexpr int kMaxRowBytes = 1 << 20;
constexpr int kMaxTitleLines = 100;
constexpr int kMaxQuotedBytes = 200;
constexpr std::string_view kSeparators = ",;\t|";

// The text of a file from some line on, with '\n' for every line ending.
class TextWindow {
 public:
  static absl::StatusOr<TextWindow> Open(const Path& path) {
    ASSIGN_OR_RETURN(File file, File::Open(path));
    ASSIGN_OR_RETURN(const int64_t size, file.Size());
    TextWindow window(path, std::move(file), size);
    RETURN_IF_ERROR(window.Fill());
    if (window.text().starts_with("\uFEFF")) window.at_ = 3;
    return window;
  }

  // At least kMaxRowBytes, or all that is left.
  std::string_view text() const { return std::string_view(buffer_).substr(at_); }
  std::string_view line() const { return text().substr(0, text().find('\n')); }
  std::string place() const { return absl::StrCat(path_.string(), ":", line_number_); }

  absl::Status Skip(int lines) {
    for (; lines > 0 && !text().empty(); --lines, ++line_number_) {
      if (line().size() >= kMaxRowBytes) return InvalidArgument(place(), ": the line is too long");
      at_ = std::min(buffer_.size(), at_ + line().size() + 1);
      RETURN_IF_ERROR(Fill());
    }
    return absl::OkStatus();
  }

 private:
  TextWindow(Path path, File file, int64_t size)
      : path_(std::move(path)), file_(std::move(file)), size_(size) {}

  absl::Status Fill() {
    while (text().size() < kMaxRowBytes && read_ < size_) {
      std::string more(std::min<int64_t>(size_ - read_, kMaxRowBytes / 4), '\0');
      RETURN_IF_ERROR(file_.Read(read_, std::as_writable_bytes(std::span(more))));
      // Half of a "\r\n" waits for the other.
      if (more.size() > 1 && more.back() == '\r') more.pop_back();
      if (absl::StrContains(more, '\0')) return About(path_.string(), CheckUtf8(more));
      read_ += more.size();
      buffer_.erase(0, std::exchange(at_, 0));
      buffer_ += absl::StrReplaceAll(more, {{"\r\n", "\n"}, {"\r", "\n"}});
    }
    return absl::OkStatus();
  }

  Path path_;
  File file_;
  int64_t size_;
  int64_t read_ = 0;
  std::string buffer_;
  size_t at_ = 0;
  int64_t line_number_ = 1;
};

struct Header {
  Texts cells;
  char separator = ',';
  int lines = 0;  // Its own, and those above it.
  int paths = 0;  // The column that has them.
};

// The widest row that names a column of paths, above the first that has a photo's name.
Header FindHeader(std::string_view text, int max_lines) {
  const auto names_paths = [](const std::string& cell) {
    return cell.find_first_of(kSeparators) == std::string::npos && NamesPaths(cell);
  };
  Header widest;
  for (const char separator : kSeparators) {
    for (CsvRows rows(text, separator); !rows.done() && rows.line() <= max_lines;) {
      const int first_line = rows.line();
      Texts cells = rows.Next().value_or(Texts());
      if (std::ranges::any_of(cells, HasPhotoExtension)) break;
      if (cells.size() > widest.cells.size() && std::ranges::any_of(cells, names_paths))
        widest = {std::move(cells), separator, std::max(first_line, rows.line() - 1)};
    }
  }
  return widest;
}

bool IsComment(const std::string& line) {
  return line.starts_with('#') && !HasPhotoExtension(line);
}

absl::Status VisitList(const Path& file, const Table::RowVisitor& take) {
  ASSIGN_OR_RETURN(TextWindow window, TextWindow::Open(file));
  while (!window.text().empty()) {
    std::string name = Unquote(window.line());
    RETURN_IF_ERROR(window.Skip(1));
    if (name.empty() || IsComment(name)) continue;
    RETURN_IF_ERROR(take({TextCell(std::move(name))}, absl::OkStatus()));
  }
  return absl::OkStatus();
}

absl::Status VisitCsv(const Path& file, const Header& header, const Table::RowVisitor& take) {
  ASSIGN_OR_RETURN(TextWindow window, TextWindow::Open(file));
  RETURN_IF_ERROR(window.Skip(header.lines));
  const int width = header.cells.size();
  while (!window.text().empty()) {
    CsvRows rows(window.text(), header.separator);
    absl::StatusOr<Texts> texts = rows.Next();
    if (texts.ok() && texts->size() > 1 && width == 1) texts = Texts{Unquote(window.line())};
    if (texts.ok() && texts->size() > width)
      texts = InvalidArgument("the row has more cells than the header; a cell may lack its quotes");
    Cells cells(width);
    absl::Status fault = texts.status();
    if (texts.ok()) {
      // A file's name keeps its bytes, to be opened by.
      for (int i = 0; i < texts->size(); ++i)
        cells[i] = TextCell(i == header.paths ? (*texts)[i] : AsUtf8((*texts)[i]));
    } else {
      cells[header.paths] = TextCell(Shortened(AsUtf8(window.line()), kMaxQuotedBytes));
    }
    // A spreadsheet pads "# A note" with separators, but "#5,," is a row.
    const bool comment =
        texts.ok() && texts->size() == 1 && IsComment(texts->front()) &&
        (texts->front().starts_with("# ") || !absl::StrContains(window.line(), header.separator));
    RETURN_IF_ERROR(window.Skip(std::max(1, rows.line() - 1)));
    if (comment || (texts.ok() && (texts->empty() || *texts == header.cells))) continue;
    RETURN_IF_ERROR(take(std::move(cells), std::move(fault)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Table> OpenTextTable(const Path& file) {
  ASSIGN_OR_RETURN(const TextWindow window, TextWindow::Open(file));
  const bool csv = HasExtension(file, std::to_array<std::string_view>({".csv", ".tsv"}));
  Header header = FindHeader(window.text(), csv ? kMaxTitleLines : 1);
  if (header.cells.empty()) {
    if (csv && !HasPhotoExtension(Unquote(window.line()))) {
      return InvalidArgument(file.string(),
                             ": no header names a column of paths; start with a line such as "
                             "'id,path' or 'id,path,x,y,width,height'");
    }
    return Table{.fields = {arrow::field("path", arrow::utf8())},
                 .visit = [file](const Table::RowVisitor& take) { return VisitList(file, take); }};
  }
  Table table{.decimal_commas = header.separator == ';'};
  for (const std::string& name : header.cells)
    table.fields.push_back(arrow::field(AsUtf8(name), arrow::utf8()));
  ASSIGN_OR_RETURN(header.paths, About(file.string(), PathColumnOf(table.fields)));
  table.visit = [=](const Table::RowVisitor& take) { return VisitCsv(file, header, take); };
  return table;
}

}  // namespace symbio
