// One folder of photos for each class, without boxes, perhaps inside a folder for each split.
#include <algorithm>
#include <map>

#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/split_names.h"

namespace symbio {
namespace {

constexpr int kMaxWrappers = 2;  // Folders that only hold the data set, as from an archive.

// A photo's file, and the names of the folders that lead to it.
struct Placed {
  Path file;
  std::vector<std::string> folders;
};

// The folders at `level`, and whether each holds nothing but more folders.
std::map<std::string, bool> FoldersAt(const std::vector<Placed>& photos, int level) {
  std::map<std::string, bool> folders;
  for (const Placed& photo : photos) {
    if (photo.folders.size() <= level) continue;
    folders.try_emplace(photo.folders[level], true).first->second &=
        photo.folders.size() > level + 1;
  }
  return folders;
}

bool NamesSplit(const std::string& folder) { return ParseSplitName(folder) != SplitName::kNone; }

// Whether the folders at `level` are splits. A class may be called "train", too.
absl::StatusOr<bool> AreSplits(const std::vector<Placed>& photos, int level) {
  const std::map<std::string, bool> folders = FoldersAt(photos, level);
  const auto is_split = [](const auto& folder) { return NamesSplit(folder.first); };
  const int splits = std::ranges::count_if(folders, is_split);
  if (splits != 1 || folders.size() == 1) return splits > 0;
  const auto split = std::ranges::find_if(folders, is_split);
  if (!split->second) return false;
  return InvalidArgument("'", split->first,
                         "' may be a split or a class, as it holds only folders and lies beside '",
                         std::ranges::find_if_not(folders, is_split)->first,
                         "'; name the folder that holds the classes, or rename it");
}

absl::StatusOr<std::vector<Placed>> PlacePhotos(const Path& root) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListDataBelow(root));
  std::vector<Placed> photos;
  for (const Path& file : files) {
    if (!HasExtension(file, kPhotoExtensions)) continue;
    const Path folder = file.lexically_relative(root).parent_path();
    photos.push_back({file, {folder.begin(), folder.end()}});
  }
  std::ranges::sort(photos, {}, &Placed::file);
  return photos;
}

}  // namespace

absl::StatusOr<std::vector<Photo>> ReadClassFolders(const Path& root, Problems& problems) {
  ASSIGN_OR_RETURN(const std::vector<Placed> photos, PlacePhotos(root));
  int level = 0;
  for (; level < kMaxWrappers; ++level) {
    const std::map<std::string, bool> folders = FoldersAt(photos, level);
    if (folders.size() != 1 || !folders.begin()->second || NamesSplit(folders.begin()->first))
      break;
  }
  ASSIGN_OR_RETURN(const bool has_splits, About(root.string(), AreSplits(photos, level)));
  const int class_level = has_splits ? level + 1 : level;
  std::vector<ListedPhoto> listed;
  for (const auto& [file, folders] : photos) {
    const bool in_class = folders.size() > class_level;
    const SplitName split =
        in_class && has_splits ? ParseSplitName(folders[level]) : SplitName::kNone;
    if (!in_class || (has_splits && split == SplitName::kNone)) {
      problems.Add(Problem::kBadAnnotation,
                   InvalidArgument(file.string(), ": it is not in the folder of a ",
                                   in_class ? "split" : "class"));
      continue;
    }
    const std::string& label = folders[class_level];
    // Such a folder belongs to another layout, whose labels are missing or not understood.
    if (IsNamed(label, "images") || IsNamed(label, "JPEGImages")) return std::vector<Photo>();
    listed.push_back({{.file = file, .objects = {{.label = label, .boxed = false}}}, split});
  }
  return AssignSplits(std::move(listed));
}

}  // namespace symbio
