#include "tools/datasets/dataset.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/ascii.h"
#include "tools/datasets/layouts.h"

namespace symbio {
namespace {

constexpr int kMaxDepth = 2;  // VOCdevkit/VOC2007.
constexpr int kMaxFoldersSearched = 100;

struct Layout {
  const char* marker;  // The entry by which it is recognised.
  absl::StatusOr<std::vector<Photo>> (*read)(const Path&);
};

constexpr std::array<Layout, 3> kLayouts = {
    {{"images.txt", ReadCub}, {"Annotation", ReadDogs}, {"Annotations", ReadVoc}}};

struct Found {
  Path root;
  const Layout* layout;
};

void FindLayouts(const Path& folder, int depth, std::vector<Found>& found) {
  for (const Layout& layout : kLayouts) {
    const Path marker = EntryOf(folder, layout.marker);
    if (IsFile(marker) || IsFolder(marker)) return found.push_back({folder, &layout});
  }
  std::vector<Path> below = ListFolder(folder).value_or(std::vector<Path>());
  std::erase_if(
      below, [](const Path& entry) { return !IsFolder(entry) || entry.filename() == "__MACOSX"; });
  if (depth == kMaxDepth || below.size() > kMaxFoldersSearched) return;
  for (const Path& entry : below) FindLayouts(entry, depth + 1, found);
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

absl::StatusOr<std::vector<Photo>> ReadDataset(const Path& folder) {
  RETURN_IF_ERROR(ListFolder(folder).status());
  std::vector<Found> found;
  FindLayouts(folder, 0, found);
  if (found.empty()) {
    return InvalidArgument(folder.string(),
                           ": no data set is recognised here; expected images.txt (CUB-200-2011), "
                           "Annotation/ (Stanford Dogs) or Annotations/ (PASCAL VOC)");
  }
  if (found.size() > 1) {
    return InvalidArgument(folder.string(),
                           ": there are several data sets here; name one, such as ",
                           found[0].root.string(), " or ", found[1].root.string());
  }
  ASSIGN_OR_RETURN(std::vector<Photo> photos, found.front().layout->read(found.front().root));
  if (photos.empty()) return InvalidArgument(folder.string(), ": the data set has no photo");
  UnifySpellings(photos);
  return photos;
}

}  // namespace symbio
