// One folder of photos for each class, without boxes, perhaps inside a folder for each split.
#include <algorithm>
#include <map>
#include <set>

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

// The folders at `level`, if they are splits. A class may be called "train", too.
absl::StatusOr<std::map<std::string, SplitName>> SplitsAt(const std::vector<Placed>& photos,
                                                          int level) {
  std::map<std::string, bool> folders = FoldersAt(photos, level);
  std::set<std::string> names;
  for (const auto& [name, only_folders] : folders) names.insert(name);
  std::map<std::string, SplitName> splits = SplitFolders(names);
  if (splits.size() != 1 || folders.size() == 1) return splits;
  const std::string& split = splits.begin()->first;
  if (!folders[split]) return std::map<std::string, SplitName>();
  names.erase(split);
  return InvalidArgument("'", split,
                         "' may be a split or a class, as it holds only folders and lies beside '",
                         *names.begin(), "'; name the folder that holds the classes, or rename it");
}

// The folders at `level` that hold only a folder of their own name, which holds only folders.
std::set<std::string> DoubledAt(const std::vector<Placed>& photos, int level) {
  std::set<std::string> doubled;
  for (const auto& [name, only_folders] : FoldersAt(photos, level)) doubled.insert(name);
  for (const auto& [file, folders] : photos) {
    if (folders.size() <= level) continue;
    if (folders.size() <= level + 2 || folders[level + 1] != folders[level])
      doubled.erase(folders[level]);
  }
  return doubled;
}

absl::StatusOr<std::vector<Placed>> PlacePhotos(const Path& root) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListDataBelow(root));
  std::vector<Placed> photos;
  for (const Path& file : files) {
    if (!IsPhoto(file)) continue;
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
    if (folders.size() != 1 || !folders.begin()->second ||
        ParseSplitName(folders.begin()->first) != SplitName::kNone)
      break;
  }
  ASSIGN_OR_RETURN(const auto splits, About(root.string(), SplitsAt(photos, level)));
  const std::set<std::string> doubled = DoubledAt(photos, level);
  std::vector<ListedPhoto> listed;
  for (const auto& [file, folders] : photos) {
    const std::string top = folders.size() > level ? folders[level] : "";
    const int class_level = splits.empty() ? level : level + 1 + doubled.count(top);
    const bool in_class = folders.size() > class_level;
    const SplitName split = splits.contains(top) ? splits.at(top) : SplitName::kNone;
    if (!in_class || (!splits.empty() && split == SplitName::kNone)) {
      problems.Add(in_class ? Problem::kNoSplit : Problem::kBadAnnotation,
                   InvalidArgument(file.string(), ": it is not in the folder of a ",
                                   in_class ? "split" : "class"));
      continue;
    }
    const std::string& label = folders[class_level];
    // Such a folder belongs to another layout, whose labels are missing or not understood.
    if (IsNamed(label, "images") || IsNamed(label, "JPEGImages")) return std::vector<Photo>();
    listed.push_back({{.file = file, .objects = {{.label = label, .boxed = false}}}, split});
  }
  return AssignSplits(std::move(listed), problems);
}

}  // namespace symbio
