#include "tools/batch/manifest.h"

#include <arrow/type.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "tools/datasets/csv_columns.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/stated_boxes.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using enum Column;
using Columns = std::map<Column, int>;

constexpr int kRowsSampled = 100;
constexpr int kNamesHeld = 100'000;  // For finding files whose names are not exact.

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

Path Locate(const Path& folder, const std::string& name, FileFinder& finder) {
  Path file = folder / name;
  return IsFile(file) ? file : finder.FindPhoto(folder / PortablePath(name));
}

// What stays of a cell when its table is saved again. Zeros before a number may be an id's.
std::string Canonical(std::string text, bool of_box) {
  static const RE2 kZerosAtEnd(R"(^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$)");
  if (of_box && IsMissingValue(text)) return "";
  if (of_box) {
    if (const auto number = ParseNumber(text); number.ok()) return absl::StrFormat("%.9g", *number);
  }
  RE2::Replace(&text, kZerosAtEnd, R"(\1\2)");
  return text;
}

absl::Status Read(const NamedCells& row, Input& input) {
  if (input.name.empty()) return InvalidArgument("the row has no path");
  if (absl::StrContains(input.name, '\0')) return InvalidArgument("the path holds a zero byte");
  if (absl::StrContains(input.name, "://"))
    return InvalidArgument("a URL cannot be read; download the photo, or mount its bucket");
  ASSIGN_OR_RETURN(const StatedBox stated, ReadBox(row));
  if (stated.box && SeemsFractional(*stated.box))
    return InvalidArgument("the box's numbers seem to be fractions; give them in pixels");
  input.box = stated.box;
  input.stated_size = stated.picture;
  return absl::OkStatus();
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
    FileFinder finder(kNamesHeld);
    absl::Status status = table_.visit([&](const Cells& cells, const absl::Status&) {
      for (int i = 0; i < folders.size(); ++i)
        found[i] += IsFile(Locate(folders[i], TextOf(cells[columns_.at(kPath)]), finder));
      return ++rows < kRowsSampled ? absl::OkStatus() : absl::CancelledError();
    });
    folder_ = folders[std::ranges::max_element(found) - found.begin()];
    return absl::IsCancelled(status) ? absl::OkStatus() : status;
  }

  absl::Status Visit(const Intake& intake) {
    ThousandsCheck thousands(table_.decimal_commas);
    RETURN_IF_ERROR(table_.visit([&](Cells cells, absl::Status fault) {
      std::vector<std::string> texts(cells.size());
      std::ranges::transform(cells, texts.begin(), TextOf);
      const NamedCells row{texts, columns_};
      if (columns_.contains(kLeft)) thousands.See(row, file_.native());
      Input input{.name = row[kPath], .fault = std::move(fault)};
      if (input.fault.ok()) input.fault = Read(row, input);
      input.key = KeyOf(input.name, input.name, Details(std::move(texts)));
      ASSIGN_OR_RETURN(const bool wanted, intake.Wants(input.key));
      if (!wanted) return absl::OkStatus();
      cells.erase(cells.begin() + columns_.at(kPath));
      input.carried = std::move(cells);
      if (input.fault.ok()) input.file = Locate(folder_, input.name, finder_);
      return intake.visitor.take(std::move(input));
    }));
    return thousands.Verdict();
  }

 private:
  // The cells beside the path, whatever the order of the columns and the form of the numbers.
  std::vector<std::string> Details(std::vector<std::string> texts) const {
    std::vector<bool> of_box(texts.size());
    for (const auto& [column, index] : columns_) of_box[index] = column != kPath;
    for (int i = 0; i < texts.size(); ++i) {
      const std::string& name = table_.fields[i]->name();
      texts[i] = absl::StrCat(name.size(), ":", name, Canonical(std::move(texts[i]), of_box[i]));
    }
    texts.erase(texts.begin() + columns_.at(kPath));
    std::ranges::sort(texts);
    return texts;
  }

  const Path file_;
  Table table_;
  const Columns columns_;
  Path folder_;
  FileFinder finder_{kNamesHeld};
};

}  // namespace

bool NamesPaths(const std::string& header) {
  return ReadHeader({header}).value_or(Columns()).contains(kPath);
}

absl::StatusOr<int> PathColumnOf(const arrow::FieldVector& fields) {
  ASSIGN_OR_RETURN(const Columns columns, ColumnsOf(fields));
  return columns.at(kPath);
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
