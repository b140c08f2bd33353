// The layout of CUB-200-2011: text tables keyed by image id.
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "tools/datasets/layouts.h"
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

absl::StatusOr<Table> Read(const Path& file, int fields) {
  Table table{file};
  ASSIGN_OR_RETURN(table.rows, ReadTable(file, fields));
  return table;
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
  std::array<double, 4> numbers{};
  for (int i = 0; i < numbers.size(); ++i) {
    ASSIGN_OR_RETURN(numbers[i], About(row->place, ParseNumber(row->fields[i])));
  }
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
      return InvalidArgument(file.string(), ":", line.number,
                             ": the columns must be id, x, y, width and height, not '", line.text,
                             "'");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Split> SplitOf(int64_t id, const Table& splits) {
  if (splits.rows.empty()) return Split::kNone;
  ASSIGN_OR_RETURN(const TableRow* row, splits.Find(id));
  const std::string value = absl::AsciiStrToLower(row->fields[0]);
  bool training = value == "train";
  if (!training && value != "test" && !absl::SimpleAtob(value, &training)) {
    return InvalidArgument(row->place, ": expected 1 (training) or 0 (test), not '", row->fields[0],
                           "'");
  }
  return training ? Split::kTrain : Split::kTest;
}

}  // namespace

absl::StatusOr<std::vector<Photo>> ReadCub(const Path& root) {
  ASSIGN_OR_RETURN(const Table images, Read(EntryOf(root, "images.txt"), 1));
  ASSIGN_OR_RETURN(const Table labels, Read(EntryOf(root, "image_class_labels.txt"), 1));
  ASSIGN_OR_RETURN(const Table classes, Read(EntryOf(root, "classes.txt"), 1));
  ASSIGN_OR_RETURN(const Table boxes, Read(EntryOf(root, "bounding_boxes.txt"), 4));
  RETURN_IF_ERROR(CheckBoxHeader(boxes.file));
  Table splits;
  if (const Path file = EntryOf(root, "train_test_split.txt"); IsFile(file)) {
    ASSIGN_OR_RETURN(splits, Read(file, 1));
  }
  const Path image_folder = EntryOf(root, "images");
  const Path mask_folder = EntryOf(root, "segmentations");

  std::vector<Photo> photos;
  const auto describe = [&](int64_t id, Photo& photo) {
    ASSIGN_OR_RETURN(photo.split, SplitOf(id, splits));
    LabelledObject object;
    ASSIGN_OR_RETURN(object.label, LabelOf(id, labels, classes));
    ASSIGN_OR_RETURN(object.box, BoxOf(id, boxes));
    photo.objects.push_back(std::move(object));
    return absl::OkStatus();
  };
  for (const auto& [id, row] : images.rows) {
    std::string name = row.fields[0];
    std::ranges::replace(name, '\\', '/');
    // One whose split is missing is warned about by training.
    Photo& photo = photos.emplace_back(image_folder / name,
                                       splits.rows.empty() ? Split::kNone : Split::kTrain);
    if (const Path mask = (mask_folder / name).replace_extension(".png"); IsFile(mask))
      photo.mask = mask;
    absl::Status status = describe(id, photo);
    if (!status.ok() && !absl::IsNotFound(status)) return status;
    photo.fault = About(photo.file.string(), status);
  }
  return photos;
}

}  // namespace symbio
