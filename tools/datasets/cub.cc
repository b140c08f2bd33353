// The layout of CUB-200-2011: text tables keyed by image id.
#include <re2/re2.h>

#include <climits>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

struct Table {
  Path file;
  std::map<int64_t, TableRow> rows;

  absl::StatusOr<const TableRow*> Find(int64_t id) const {
    const auto found = rows.find(id);
    if (found == rows.end())
      return absl::NotFoundError(absl::StrCat(file.string(), " has no row for id ", id));
    return &found->second;
  }
};

absl::StatusOr<Table> Read(const Path& file, int fields, Problems& problems) {
  Table table{file};
  ASSIGN_OR_RETURN(table.rows, ReadTable(file, fields, problems));
  return table;
}

// A table without a file, if there is none.
absl::StatusOr<Table> ReadOptional(const Path& file, int fields, Problems& problems) {
  return IsFile(file) ? Read(file, fields, problems) : Table();
}

absl::StatusOr<std::string> LabelOf(int64_t id, const Table& labels, const Table& classes) {
  ASSIGN_OR_RETURN(const TableRow* row, labels.Find(id));
  int64_t class_id = 0;
  if (!absl::SimpleAtoi(row->fields[0], &class_id)) {
    return InvalidArgument(row->place, ": '", row->fields[0], "' is not a class's id");
  }
  ASSIGN_OR_RETURN(const TableRow* named, classes.Find(class_id));
  return named->fields[0];
}

absl::StatusOr<Box> BoxOf(int64_t id, const Table& boxes) {
  ASSIGN_OR_RETURN(const TableRow* row, boxes.Find(id));
  ASSIGN_OR_RETURN(const std::vector<double> numbers, NumbersOf(*row));
  return Box(numbers[0], numbers[1], numbers[2], numbers[3]);
}

// A header such as "id,xmin,ymin,xmax,ymax" shows that the numbers mean something else.
absl::Status CheckBoxHeader(const Path& file) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  for (const Line& line : lines) {
    if (absl::ascii_isdigit(line.text.front())) break;
    const std::string header = absl::AsciiStrToLower(line.text);
    static const RE2 kColumns(R"((\b|_)(x|xmin|x_min|x1|left)\b)");
    static const RE2 kExpected(
        R"((x|xmin|x_min|x1|left)\W+\w*(y|ymin|y_min|y1|top)\W+\w*(w|width)\W+\w*(h|height)\W*$)");
    if (RE2::PartialMatch(header, kColumns) && !RE2::PartialMatch(header, kExpected)) {
      return InvalidArgument(PlaceOf(file, line.number),
                             ": the columns must be id, x, y, width and height, not '", line.text,
                             "'");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Split> SplitOf(int64_t id, const Table& splits) {
  if (splits.file.empty()) return Split::kNone;
  ASSIGN_OR_RETURN(const TableRow* row, splits.Find(id));
  const std::string value = absl::AsciiStrToLower(row->fields[0]);
  bool training = value == "train";
  if (!training && value != "test" && !absl::SimpleAtob(value, &training)) {
    return InvalidArgument(row->place, ": expected 1 (training) or 0 (test), not '", row->fields[0],
                           "'");
  }
  return training ? Split::kTrain : Split::kTest;
}

using PointsById = std::map<int64_t, decltype(LabelledObject::points)>;

// `row` holds a part's id, x, y, and whether it is visible.
absl::Status AddPoint(const TableRow& row, const Table& names, PointsById& points) {
  ASSIGN_OR_RETURN(const std::vector<double> numbers, NumbersOf(row));
  if (numbers[3] == 0) return absl::OkStatus();
  if (numbers[3] != 1 || !std::isfinite(numbers[1] + numbers[2]) ||
      numbers[0] != std::round(numbers[0]) || std::abs(numbers[0]) > INT_MAX) {
    return InvalidArgument(row.place, ": expected a photo's id, a part's id, x, y, and 1 or 0");
  }
  ASSIGN_OR_RETURN(const TableRow* name, About(row.place, names.Find(numbers[0])));
  points[row.id][absl::AsciiStrToLower(name->fields[0])] = {numbers[1], numbers[2]};
  return absl::OkStatus();
}

absl::StatusOr<PointsById> ReadPoints(const Path& folder, Problems& problems) {
  PointsById points;
  const Path names_file = EntryOf(folder, "parts.txt");
  const Path places_file = EntryOf(folder, "part_locs.txt");
  if (!IsFile(names_file) || !IsFile(places_file)) return points;
  ASSIGN_OR_RETURN(const Table names, Read(names_file, 1, problems));
  ASSIGN_OR_RETURN(const std::vector<TableRow> rows, ReadRows(places_file, 4, problems));
  for (const TableRow& row : rows)
    problems.Add(Problem::kUnreadableRow, AddPoint(row, names, points));
  return points;
}

}  // namespace

absl::StatusOr<std::vector<Photo>> ReadCub(const Path& root, Problems& problems) {
  ASSIGN_OR_RETURN(const Table images, Read(EntryOf(root, "images.txt"), 1, problems));
  ASSIGN_OR_RETURN(const Table labels, Read(EntryOf(root, "image_class_labels.txt"), 1, problems));
  ASSIGN_OR_RETURN(const Table classes, Read(EntryOf(root, "classes.txt"), 1, problems));
  ASSIGN_OR_RETURN(const Table boxes,
                   ReadOptional(EntryOf(root, "bounding_boxes.txt"), 4, problems));
  const bool boxed = !boxes.file.empty();
  if (boxed) {
    RETURN_IF_ERROR(CheckBoxHeader(boxes.file));
  }
  ASSIGN_OR_RETURN(const Table splits,
                   ReadOptional(EntryOf(root, "train_test_split.txt"), 1, problems));
  ASSIGN_OR_RETURN(PointsById points, ReadPoints(EntryOf(root, "parts"), problems));
  const Path image_folder = EntryOf(root, "images");
  const Path mask_folder = EntryOf(root, "segmentations");

  std::vector<Photo> photos;
  FileFinder finder;
  for (const auto& [id, row] : images.rows) {
    const Path name = PortablePath(row.fields[0]);
    Photo& photo = photos.emplace_back(finder.Find(image_folder / name));
    const Path mask = finder.Find((mask_folder / name).replace_extension(".png"));
    if (IsFile(mask)) photo.mask = mask;
    const absl::StatusOr<Split> split = SplitOf(id, splits);
    const absl::StatusOr<std::string> label = LabelOf(id, labels, classes);
    const absl::StatusOr<Box> box = boxed ? BoxOf(id, boxes) : Box();
    for (const absl::Status& status : {split.status(), label.status(), box.status()}) {
      if (!absl::IsNotFound(status)) problems.Add(Problem::kUnreadableRow, status);
      photo.fault.Update(About(photo.file.string(), status));
    }
    photo.split = split.value_or(Split::kTrain);  // So that training warns about it.
    if (photo.fault.ok()) photo.objects.push_back({*label, *box, 0, boxed, std::move(points[id])});
  }
  return photos;
}

}  // namespace symbio
