// The layout of PASCAL VOC: JPEGImages/, Annotations/, and split lists in ImageSets/Main/.
#include <algorithm>
#include <map>
#include <span>

#include "absl/strings/match.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/text_table.h"
#include "tools/datasets/voc_annotation.h"

namespace symbio {
namespace {

using FilesByName = std::map<std::string, Path>;

constexpr std::array<std::string_view, 1> kXml = {".xml"};
constexpr std::array<std::string_view, 1> kPng = {".png"};

// By name without extension. Files of other kinds, such as another tool's labels, may lie beside
// them.
absl::StatusOr<FilesByName> IndexFolder(const Path& folder,
                                        std::span<const std::string_view> extensions) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListFolder(folder));
  FilesByName index;
  for (const std::string_view extension : extensions) {
    for (const Path& file : files) {
      if (absl::EqualsIgnoreCase(file.extension().native(), extension))
        index.emplace(BareName(file), file);
    }
  }
  return index;
}

absl::StatusOr<FilesByName> IndexPhotos(const Path& folder) {
  ASSIGN_OR_RETURN(FilesByName index, IndexFolder(folder, kPhotoExtensions));
  for (const Path& file : EntriesOf(folder)) {
    if (IsPhoto(file)) index.emplace(BareName(file), file);
  }
  return index;
}

// People list names with and without their folder and extension. Empty if it has no annotation.
std::string NameIn(const Line& line, const FilesByName& annotations) {
  std::string name = Composed(Unquote(line.text.substr(0, line.text.find_last_not_of(",;") + 1)));
  if (!annotations.contains(name)) name = BareName(PortablePath(name));
  return annotations.contains(name) ? name : "";
}

absl::Status AddList(const Path& file, Split split, const FilesByName& annotations,
                     std::map<std::string, Split>& splits, Problems& problems) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  for (const Line& line : lines) {
    const std::string name = NameIn(line, annotations);
    const std::string place = PlaceOf(file, line.number);
    if (name.empty()) {
      problems.Add(Problem::kBadAnnotation,
                   InvalidArgument(place, ": '", line.text, "' has no annotation"));
    } else if (splits.emplace(name, split).first->second != split) {
      problems.Add(
          Problem::kUnreadableRow,
          InvalidArgument(place, ": '", name, "' is listed both for training and for testing"));
    }
  }
  return absl::OkStatus();
}

// The test split is test.txt or, as VOC 2012 keeps its test labels back, val.txt.
absl::StatusOr<std::map<std::string, Split>> ListPhotos(const Path& root,
                                                        const FilesByName& annotations,
                                                        Problems& problems) {
  const Path folder = EntryOf(EntryOf(root, "ImageSets"), "Main");
  const Path trainval = EntryOf(folder, "trainval.txt");
  const Path train = EntryOf(folder, "train.txt");
  const Path val = EntryOf(folder, "val.txt");
  Path test = EntryOf(folder, "test.txt");
  std::vector<Path> training = IsFile(trainval) ? std::vector{trainval} : std::vector{train, val};
  const absl::StatusOr<std::vector<Line>> tests = ReadLines(test);
  const auto annotated = [&](const Line& line) { return !NameIn(line, annotations).empty(); };
  if (tests.ok() && std::ranges::none_of(*tests, annotated)) test.clear();
  if (!IsFile(test) && IsFile(val) && (IsFile(train) || !IsFile(trainval))) {
    training = {train};
    test = val;
  }
  std::erase_if(training, [](const Path& file) { return !IsFile(file); });

  std::map<std::string, Split> splits;
  const Split rest = IsFile(test) ? Split::kTrain : Split::kNone;
  for (const Path& file : training)
    RETURN_IF_ERROR(AddList(file, rest, annotations, splits, problems));
  if (IsFile(test)) {
    RETURN_IF_ERROR(AddList(test, Split::kTest, annotations, splits, problems));
  }
  if (training.empty()) {
    for (const auto& [name, file] : annotations) splits.emplace(name, rest);
  }
  return splits;
}

}  // namespace

bool HoldsVoc(const Path& root) {
  return !IndexFolder(EntryOf(root, "Annotations"), kXml).value_or(FilesByName()).empty();
}

absl::StatusOr<std::vector<Photo>> ReadVoc(const Path& root, Problems& problems) {
  const Path image_folder = EntryOf(root, "JPEGImages");
  ASSIGN_OR_RETURN(FilesByName annotations, IndexFolder(EntryOf(root, "Annotations"), kXml));
  ASSIGN_OR_RETURN(FilesByName images, IndexPhotos(image_folder));
  FilesByName masks =
      IndexFolder(EntryOf(root, "SegmentationObject"), kPng).value_or(FilesByName());
  ASSIGN_OR_RETURN(const auto listed, ListPhotos(root, annotations, problems));
  std::vector<Photo> photos;
  for (const auto& [name, split] : listed) {
    Photo photo{.file = images.contains(name) ? images[name] : image_folder / (name + ".jpg"),
                .split = split,
                .mask = masks[name]};
    photo.fault = ReadAnnotation(annotations[name], 1, photo);
    photos.push_back(std::move(photo));
  }
  return photos;
}

}  // namespace symbio
