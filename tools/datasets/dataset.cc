#include "tools/datasets/dataset.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/ascii.h"
#include "common/base/lines.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

constexpr int kMaxDepth = 2;  // VOCdevkit/VOC2007.
constexpr int kMaxFoldersSearched = 100;

struct Layout {
  bool (*is_in)(const Path& folder);
  absl::StatusOr<std::vector<Photo>> (*read)(const Path&, Problems&);
};

// A folder that holds several has the first.
constexpr std::array<Layout, 6> kLayouts = {{
    {[](const Path& folder) { return IsFile(EntryOf(folder, "images.txt")); }, ReadCub},
    {[](const Path& folder) { return IsFolder(EntryOf(folder, "Annotation")); }, ReadDogs},
    {HoldsVoc, ReadVoc},
    {HoldsCoco, ReadCoco},
    {HoldsYolo, ReadYolo},
    {HoldsCsv, ReadCsv},
}};

struct Found {
  Path root;
  const Layout* layout;
};

void FindLayouts(const Path& folder, int depth, std::vector<Found>& found) {
  for (const Layout& layout : kLayouts) {
    if (layout.is_in(folder)) return found.push_back({folder, &layout});
  }
  if (depth == kMaxDepth) return;
  const std::vector<Path> below = FoldersIn(folder);
  if (below.size() > kMaxFoldersSearched) return;
  for (const Path& entry : below) FindLayouts(entry, depth + 1, found);
}

absl::StatusOr<std::vector<Photo>> ReadLayout(const Path& data, Problems& problems) {
  if (IsFile(data)) {
    if (HasExtension(data, kCocoExtensions)) return ReadCoco(data, problems);
    if (HasExtension(data, kCsvExtensions)) return ReadCsv(data, problems);
    return InvalidArgument(data.string(), ": expected a folder, or a .csv, .tsv or .json file");
  }
  RETURN_IF_ERROR(ListFolder(data).status());
  std::vector<Found> found;
  FindLayouts(data, 0, found);
  if (found.size() > 1) {
    return InvalidArgument(data.string(), ": there are several data sets here; name one, such as ",
                           found[0].root.string(), " or ", found[1].root.string());
  }
  if (!found.empty()) return found.front().layout->read(found.front().root, problems);
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadClassFolders(data, problems));
  if (photos.empty()) {
    return InvalidArgument(
        data.string(),
        ": no data set is recognised here; expected images.txt (CUB-200-2011), Annotation/ "
        "(Stanford Dogs), Annotations/ (PASCAL VOC), COCO JSON, YOLO labels, a CSV file with path "
        "and label columns, or a folder of photos for each class. To learn why a .csv or .json "
        "file is not recognised, name the file itself");
  }
  return photos;
}

absl::Status CheckLabels(const Photo& photo) {
  for (const LabelledObject& object : photo.objects) {
    if (absl::StripAsciiWhitespace(object.label).empty())
      return InvalidArgument("an object has no label");
    RETURN_IF_ERROR(About("its label", CheckUtf8(object.label)));
  }
  return absl::OkStatus();
}

// Labels that differ only in letter case are one label, in its commonest spelling.
void UnifySpellings(std::vector<Photo>& photos) {
  std::map<std::string, std::map<std::string, int>> spellings;
  for (const Photo& photo : photos) {
    for (const LabelledObject& object : photo.objects) {
      ++spellings[absl::AsciiStrToLower(object.label)][object.label];
    }
  }
  for (Photo& photo : photos) {
    for (LabelledObject& object : photo.objects) {
      object.label = std::ranges::max_element(spellings[absl::AsciiStrToLower(object.label)], {},
                                              [](const auto& entry) { return entry.second; })
                         ->first;
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<Photo>> ReadDataset(const Path& data, Problems& problems) {
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadLayout(data, problems));
  if (photos.empty()) {
    RETURN_IF_ERROR(problems.Failure());
    return InvalidArgument(data.string(), ": the data set has no photo");
  }
  for (Photo& photo : photos) photo.fault.Update(About(photo.file.string(), CheckLabels(photo)));
  UnifySpellings(photos);
  return photos;
}

absl::StatusOr<std::vector<Photo>> ReadDataset(const Path& data) {
  Problems problems;
  absl::StatusOr<std::vector<Photo>> photos = ReadDataset(data, problems);
  problems.Report();
  if (photos.ok()) {
    RETURN_IF_ERROR(problems.Failure());
  }
  return photos;
}

}  // namespace symbio
