#include "tools/batch/manifest.h"

#include <arrow/type.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/match.h"
#include "tools/batch/file_kinds.h"
#include "tools/datasets/csv_columns.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using enum Column;
using Columns = std::map<Column, int>;

constexpr int kRowsSampled = 100;

// Labels, splits and groups mean nothing here, so a manifest may have several of each.
absl::StatusOr<Columns> ColumnsOf(const arrow::FieldVector& fields) {
  std::vector<std::string> header;
  for (const auto& field : fields) {
    const Columns alone = ReadHeader({field->name()}).value_or(Columns());
    const bool idle =
        std::ranges::any_of(std::array{kLabel, kSplit, kIsTrain, kIsValidation, kIsTest, kGroup},
                            [&](Column column) { return alone.contains(column); });
    header.push_back(idle ? "" : field->name());
  }
  ASSIGN_OR_RETURN(Columns columns, ReadHeader(header));
  if (!columns.contains(kPath)) return InvalidArgument("no column is called path, file or image");
  return columns;
}

// The name may have backslashes, or lack its extension.
Path Locate(const Path& folder, const std::string& name) {
  Path file = folder / name;
  if (absl::StrContains(name, '\\') && !IsFile(file)) file = folder / PortablePath(name);
  if (HasPhotoExtension(file) || IsFile(file)) return file;
  const auto with = [&](std::string_view ending) { return absl::StrCat(file.native(), ending); };
  const auto* found = std::ranges::find_if(kPhotoExtensions, IsFile, with);
  return found == kPhotoExtensions.end() ? file : Path(with(*found));
}

class Manifest {
 public:
  Manifest(Path file, Table table, Columns columns)
      : file_(std::move(file)), table_(std::move(table)), columns_(std::move(columns)) {}

  // Paths start from whichever usual folder holds most of the first photos.
  absl::Status ChooseFolder() {
    const Path own = file_.parent_path();
    const std::array<Path, 3> folders = {own, own / "images", ""};
    std::array<int, 3> found{};
    int rows = 0;
    absl::Status status = table_.visit([&](const Cells& cells, const absl::Status&) {
      for (int i = 0; i < folders.size(); ++i)
        found[i] += IsFile(Locate(folders[i], Text(cells, kPath)));
      return ++rows < kRowsSampled ? absl::OkStatus() : absl::CancelledError();
    });
    folder_ = folders[std::ranges::max_element(found) - found.begin()];
    return absl::IsCancelled(status) ? absl::OkStatus() : status;
  }

  absl::Status Visit(const Intake& intake) {
    RETURN_IF_ERROR(table_.visit([&](Cells cells, absl::Status fault) {
      Input input{.name = Text(cells, kPath), .fault = std::move(fault)};
      if (input.fault.ok()) input.fault = Read(cells, input);
      cells.erase(cells.begin() + columns_.at(kPath));
      input.key = KeyOf(input.name, input.name, cells);
      ASSIGN_OR_RETURN(const bool wanted, intake.Wants(input.key));
      if (!wanted) return absl::OkStatus();
      input.carried = std::move(cells);
      if (input.fault.ok()) input.file = Locate(folder_, input.name);
      return intake.visitor.take(std::move(input));
    }));
    if (!table_.decimal_commas || decimal_points_ || grouped_.empty()) return absl::OkStatus();
    return InvalidArgument(file_.string(), ": '", grouped_, "' could be a decimal or thousands; ",
                           "give it a fourth decimal, or no point");
  }

 private:
  std::string Text(const Cells& cells, Column column) const {
    return columns_.contains(column) ? TextOf(cells[columns_.at(column)]) : "";
  }

  // Nothing if all the cells are blank.
  absl::StatusOr<std::vector<double>> Numbers(const Cells& cells,
                                              std::initializer_list<Column> columns) {
    static const RE2 kBlank(R"((?i)|-|na|#?n/a|nan|none|null)");
    static const RE2 kMaybeThousands(R"([1-9]\d{0,2}\.\d{3})");
    std::vector<double> numbers;
    for (const Column column : columns) {
      const std::string text = Text(cells, column);
      if (RE2::FullMatch(text, kBlank)) continue;
      ASSIGN_OR_RETURN(numbers.emplace_back(), ParseNumber(text));
      if (absl::StrContains(text, ',')) table_.decimal_commas = true;
      if (RE2::FullMatch(text, kMaybeThousands)) {
        grouped_ = text;
      } else if (absl::StrContains(text, '.')) {
        decimal_points_ = true;
      }
    }
    if (numbers.empty() || numbers.size() == columns.size()) return numbers;
    return InvalidArgument("the row has only some of its box's numbers");
  }

  absl::Status Read(const Cells& cells, Input& input) {
    if (input.name.empty()) return InvalidArgument("the row has no path");
    if (absl::StrContains(input.name, '\0')) return InvalidArgument("the path holds a zero byte");
    if (absl::StrContains(input.name, "://"))
      return InvalidArgument("a URL cannot be read; download the photo, or mount its bucket");
    if (!columns_.contains(kLeft)) return absl::OkStatus();
    const bool corners = columns_.contains(kRight);
    ASSIGN_OR_RETURN(
        const std::vector<double> n,
        Numbers(cells, {kLeft, kTop, corners ? kRight : kWidth, corners ? kBottom : kHeight}));
    if (n.empty()) return absl::OkStatus();
    const Box box =
        corners ? Box(n[0], n[1], n[2] - n[0], n[3] - n[1]) : Box(n[0], n[1], n[2], n[3]);
    if (!box.empty() && std::ranges::max(n) <= 1)
      return InvalidArgument("the box's numbers seem to be fractions; give them in pixels");
    input.box = box;

    const auto size = [&](Column width, Column height) {
      const auto sides = Numbers(cells, {width, height}).value_or(std::vector<double>());
      return sides.empty() ? cv::Size2d() : cv::Size2d(sides[0], sides[1]);
    };
    input.stated_size = size(kPhotoWidth, kPhotoHeight);
    // A width and height that are not the box's are the photo's.
    if (const cv::Size2d other = size(kWidth, kHeight);
        input.stated_size.empty() &&
        (std::abs(other.width - box.width) > 1 || std::abs(other.height - box.height) > 1))
      input.stated_size = other;
    return absl::OkStatus();
  }

  const Path file_;
  Table table_;
  const Columns columns_;
  Path folder_;
  bool decimal_points_ = false;
  std::string grouped_;  // A number such as 1.325, if there is one.
};

}  // namespace

bool NamesPaths(const std::string& header) {
  return ReadHeader({header}).value_or(Columns()).contains(kPath);
}

absl::StatusOr<Source> OpenManifest(const Path& file, Table table, const Shard& shard) {
  ASSIGN_OR_RETURN(const Columns columns, About(file.string(), ColumnsOf(table.fields)));
  Source source{.carried = table.fields};
  source.carried.erase(source.carried.begin() + columns.at(kPath));
  const auto manifest = std::make_shared<Manifest>(file, std::move(table), columns);
  RETURN_IF_ERROR(manifest->ChooseFolder());
  source.visit = [=](const Visitor& visitor) { return manifest->Visit({shard, visitor}); };
  return source;
}

}  // namespace symbio
