// A table with a row for each object: its photo's path, its label, and perhaps a box, a split and
// a group.
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "tools/datasets/annotation_files.h"
#include "tools/datasets/csv_columns.h"
#include "tools/datasets/csv_rows.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/stated_boxes.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using enum Column;
using Cells = std::vector<std::string>;

constexpr int kMaxTitleLines = 100;
constexpr int kMaxSplitSpellings = 20;

struct Header {
  Cells cells;
  int line;
  CsvRows rows;  // Those below it.
};

// The header is the first line that is one with some separator, which is then the file's.
std::optional<Header> FindHeader(std::string_view text) {
  std::optional<Header> first;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvRows rows(text, separator);
    while (!rows.done() && rows.line() < (first ? first->line : kMaxTitleLines)) {
      const int line = rows.line();
      if (const Cells cells = rows.Next().value_or(Cells()); IsHeader(cells))
        first = {cells, line, rows};
    }
  }
  return first;
}

// "None" may be a class.
std::string LabelIn(const std::string& cell) {
  return IsMissingValue(cell) && !absl::EqualsIgnoreCase(cell, "none") ? "" : cell;
}

// The first column that `columns` lacks, in which most cells name splits: training and another.
std::optional<int> FindSplitColumn(CsvRows rows, const std::map<Column, int>& columns) {
  std::map<int, std::map<std::string, int>> counts;  // By column and cell.
  int total = 0;
  while (!rows.done()) {
    const Cells cells = rows.Next().value_or(Cells());
    total += !cells.empty();
    for (int i = 0; i < cells.size(); ++i) {
      if (counts[i].size() < kMaxSplitSpellings || counts[i].contains(cells[i]))
        ++counts[i][cells[i]];
    }
  }
  for (const auto& [column, index] : columns) counts.erase(index);
  for (const auto& [index, cells] : counts) {
    std::set<SplitName> splits;
    int named = 0;
    for (const auto& [cell, count] : cells) {
      const SplitName split = ParseSplitName(cell);
      if (split == SplitName::kNone) continue;
      splits.insert(split);
      named += count;
    }
    if (splits.size() > 1 && splits.contains(SplitName::kTrain) && 2 * named > total) return index;
  }
  return std::nullopt;
}

// Fills the split of `entry`, from the column of splits or else from those such as is_train.
absl::Status ReadSplit(const NamedCells& row, ListedPhoto& entry) {
  if (row.columns.contains(kSplit)) {
    entry.split_name = ParseSplitName(row[kSplit]);
    if (entry.split_name != SplitName::kNone) return absl::OkStatus();
    return InvalidArgument("the split must be train, val or test, not '", row[kSplit], "'");
  }
  static const RE2 kFlag(R"((?i)(1|1\.0|true|t|yes|y)|0|0\.0|false|f|no|n)");
  bool flagged = false;
  for (const auto& [column, split] : {std::pair(kIsTrain, SplitName::kTrain),
                                      {kIsValidation, SplitName::kValidation},
                                      {kIsTest, SplitName::kTest}}) {
    if (!row.columns.contains(column)) continue;
    flagged = true;
    std::string yes;
    if (!RE2::FullMatch(row[column], kFlag, &yes))
      return InvalidArgument("a split's flag must be 1, 0, true or false, not '", row[column], "'");
    if (!yes.empty()) entry.split_name = split;
  }
  if (!flagged || entry.split_name != SplitName::kNone) return absl::OkStatus();
  entry.split_implied = true;
  if (!row.columns.contains(kIsTrain)) {
    entry.split_name = SplitName::kTrain;
  } else if (!row.columns.contains(kIsTest)) {
    entry.split_name = SplitName::kTest;
  }
  return absl::OkStatus();
}

// Gathers rows into photos.
class CsvReader {
 public:
  CsvReader(std::map<Column, int> columns, int width)
      : columns_(std::move(columns)), width_(width) {}

  absl::Status Add(const Cells& cells) {
    if (cells.size() > width_) {
      return InvalidArgument("the row has ", cells.size(), " cells, but the header has ", width_,
                             "; put quotes round a cell that holds the separator");
    }
    const NamedCells row{cells, columns_};
    if (row[kPath].empty()) return InvalidArgument("the row has no path");
    if (absl::StrContains(row[kPath] + row[kLabel], '\n'))
      return InvalidArgument("the path or the label holds a line break; a quote may be missing");
    ListedPhoto entry{{PortablePath(row[kPath])}};
    RETURN_IF_ERROR(ReadSplit(row, entry));
    ASSIGN_OR_RETURN(const StatedBox stated, ReadBox(row));
    const cv::Size2d stated_size = stated.picture;
    LabelledObject object{LabelIn(row[kLabel])};
    object.boxed = stated.box.has_value();
    object.box = stated.box.value_or(object.box);

    const auto [index, added] =
        indices_.try_emplace({entry.photo.file, entry.split_name}, photos_.size());
    if (added) photos_.push_back(std::move(entry));
    Photo& photo = photos_[index->second].photo;
    if (!IsMissingValue(row[kGroup])) photo.groups.insert(Composed(row[kGroup]));
    if (photo.stated_size.empty()) photo.stated_size = stated_size;
    if (!stated_size.empty() && stated_size != photo.stated_size)
      photo.fault = InvalidArgument(row[kPath], ": its rows state different sizes for it");
    const Box& box = object.box;
    if (seen_
            .insert(absl::StrCat(index->second, " ", box.x, " ", box.y, " ", box.width, " ",
                                 box.height, " ", object.label))
            .second)
      photo.objects.push_back(std::move(object));
    return absl::OkStatus();
  }

  std::vector<ListedPhoto> Finish() && { return std::move(photos_); }

 private:
  const std::map<Column, int> columns_;
  const int width_;
  std::vector<ListedPhoto> photos_;
  std::map<std::pair<std::string, SplitName>, int> indices_;  // In photos_.
  std::set<std::string> seen_;  // Objects, so that a repeated row counts once.
};

absl::StatusOr<std::vector<ListedPhoto>> ReadCsvFile(const Path& file, Problems& problems) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(file));
  std::optional<Header> header = FindHeader(text);
  if (!header) {
    return InvalidArgument(
        file.string(),
        ": no header names a column of paths and one of labels; "
        "start with a line such as 'path,label' or 'path,label,x,y,width,height'");
  }
  ASSIGN_OR_RETURN(auto columns, About(PlaceOf(file, header->line), ReadHeader(header->cells)));
  if (const std::optional<int> index = FindSplitColumn(header->rows, columns))
    columns.emplace(kSplit, *index);
  CsvReader reader(columns, header->cells.size());
  ThousandsCheck thousands(header->rows.separator() == ';');
  for (CsvRows& rows = header->rows; !rows.done();) {
    const std::string place = PlaceOf(file, rows.line());
    const absl::StatusOr<Cells> cells = rows.Next();
    if (cells.ok() && (cells->empty() || *cells == header->cells)) continue;
    if (cells.ok() && cells->size() == 1 && cells->front().starts_with('#')) continue;
    if (cells.ok()) thousands.See({*cells, columns}, place);
    problems.Add(Problem::kUnreadableRow,
                 About(place, cells.ok() ? reader.Add(*cells) : cells.status()));
  }
  problems.Add(Problem::kUnreadableRow, thousands.Verdict());
  return std::move(reader).Finish();
}

// Text in UTF-16 is recognised too, so that reading it says what is wrong.
bool StartsLikeCsv(std::string_view start) {
  using std::string_view_literals::operator""sv;
  return FindHeader(
             absl::StrReplaceAll(
                 start,
                 {{"\r", "\n"}, {"\uFEFF", ""}, {"\u00A0", " "}, {"\xFF\xFE", ""}, {"\0"sv, ""}}))
      .has_value();
}

constexpr std::array<std::string_view, 2> kExtensions = {".csv", ".tsv"};

}  // namespace

const AnnotationFormat kCsvFormat = {kExtensions, StartsLikeCsv, ReadCsvFile};

}  // namespace symbio
