#include "tools/datasets/annotation_files.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

constexpr int64_t kStartBytes = 1 << 16;
constexpr int kPhotosSampled = 100;
constexpr std::string_view kInstances = "instances_";

// Whether `folder` holds annotations of the data set in the folder above it.
bool IsAnnex(const Path& folder) {
  return IsNamed(folder, "annotations") ||
         ParseSplitName(folder.filename().native()) != SplitName::kNone;
}

bool NameStarts(const Path& file, std::string_view prefix) {
  return file.filename().native().starts_with(prefix);
}

// What the folder of the file's photos may be called: "train2017" for instances_train2017.json, and
// "default" for instances_default.json.
std::string SubsetOf(const Path& file) {
  const std::string stem = file.stem();
  for (const std::string_view word : absl::StrSplit(stem, absl::ByAnyChar("_-. "))) {
    if (ParseSplitName(word) != SplitName::kNone) return std::string(word);
  }
  return NameStarts(file, kInstances) ? stem.substr(kInstances.size()) : "";
}

// The folder that the names in `file` start from: of the usual ones, the one that holds the most.
Path PhotoFolder(const Path& file, const std::vector<ListedPhoto>& listed, FileFinder& finder) {
  const Path own = file.has_parent_path() ? file.parent_path() : ".";
  std::vector<Path> bases = {own};
  std::error_code ignored;
  if (IsAnnex(std::filesystem::canonical(own, ignored)))
    bases.push_back((own / "..").lexically_normal());
  std::vector<Path> folders;
  for (const Path& base : bases) {
    const Path images = EntryOf(base, "images");
    if (const std::string word = SubsetOf(file); !word.empty())
      folders.insert(folders.end(), {EntryOf(base, word), EntryOf(images, word)});
    folders.insert(folders.end(), {base, images, EntryOf(base, "data")});
  }
  if (const SplitName split = SplitWordIn(file.stem().native()); split != SplitName::kNone) {
    for (const Path& folder : FoldersIn(bases.back())) {
      if (SplitWordIn(folder.filename().native()) == split) folders.push_back(folder);
    }
  }
  Path best = own;
  int most = 0;
  for (const Path& folder : folders) {
    int found = 0;
    for (size_t i = 0; i < listed.size(); i += 1 + listed.size() / kPhotosSampled)
      found += IsFile(finder.FindPhoto(folder / listed[i].photo.file));
    if (found > most) best = folder;
    most = std::max(most, found);
  }
  return best;
}

// Gives a split to the photos of one file whose rows name none.
void NameSplits(SplitName of_file, bool only_file, std::vector<ListedPhoto>& listed) {
  std::vector<SplitName> splits(listed.size(), of_file);
  if (of_file == SplitName::kNone && !listed.empty()) {
    splits = SplitsOfPaths(listed);
    // Beside files for testing, it is the one for training.
    if (!only_file && std::ranges::max(splits) == SplitName::kNone)
      std::ranges::fill(splits, SplitName::kTrain);
  }
  for (int i = 0; i < listed.size(); ++i) {
    SplitName& own = listed[i].split_name;
    if (own == SplitName::kNone || listed[i].split_implied) own = std::max(own, splits[i]);
  }
}

}  // namespace

std::vector<Path> FindAnnotationFiles(const Path& root, const AnnotationFormat& format) {
  std::vector<Path> files;
  const auto search = [&](const std::vector<Path>& entries) {
    for (const Path& entry : entries) {
      if (HasExtension(entry, format.extensions) && format.recognises(StartOf(entry, kStartBytes)))
        files.push_back(entry);
    }
  };
  const std::vector<Path> entries = EntriesOf(root);
  search(entries);
  for (const Path& entry : entries) {
    if (IsAnnex(entry)) search(EntriesOf(entry));
  }
  return files;
}

absl::StatusOr<SplitFiles> ChooseAnnotationFiles(const Path& data, const AnnotationFormat& format) {
  if (IsFile(data)) return SplitFiles{{SplitName::kNone, data}};
  std::map<SplitName, std::vector<Path>> by_split;
  for (const Path& file : FindAnnotationFiles(data, format)) {
    if (NameStarts(file, "captions_") || NameStarts(file, "image_info_")) continue;  // No labels.
    const SplitName of_folder =
        ParseSplitName(file.lexically_relative(data).parent_path().native());
    by_split[of_folder == SplitName::kNone ? SplitWordIn(file.stem().native()) : of_folder]
        .push_back(file);
  }
  if (by_split.contains(SplitName::kTrain)) by_split.erase(SplitName::kNone);
  SplitFiles chosen;
  for (auto& [split, rivals] : by_split) {
    // COCO's own folder has key points of the same photos too.
    const auto other = [](const Path& file) { return !NameStarts(file, kInstances); };
    if (!std::ranges::all_of(rivals, other)) std::erase_if(rivals, other);
    if (rivals.size() > 1) {
      return InvalidArgument(data.string(), ": both ", rivals[0].string(), " and ",
                             rivals[1].string(),
                             " may list the photos; name one, or move the other away");
    }
    chosen[split] = rivals.front();
  }
  return chosen;
}

absl::StatusOr<std::vector<Photo>> ReadAnnotationFiles(const SplitFiles& files,
                                                       const AnnotationFormat& format,
                                                       Problems& problems) {
  std::vector<ListedPhoto> all;
  FileFinder finder;
  for (const auto& [split, file] : files) {
    ASSIGN_OR_RETURN(std::vector<ListedPhoto> listed, format.read(file, problems));
    NameSplits(split, files.size() == 1, listed);
    const Path folder = PhotoFolder(file, listed, finder);
    for (ListedPhoto& entry : listed) {
      entry.photo.file = finder.FindPhoto(folder / entry.photo.file);
      all.push_back(std::move(entry));
    }
  }
  return AssignSplits(std::move(all), problems);
}

}  // namespace symbio
