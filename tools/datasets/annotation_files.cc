#include "tools/datasets/annotation_files.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

constexpr int64_t kStartBytes = 1 << 16;
constexpr int kPhotosSampled = 100;

absl::StatusOr<std::string> ReadStart(const Path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path));
  ASSIGN_OR_RETURN(const int64_t size, file.Size());
  std::string bytes(std::min(size, kStartBytes), '\0');
  RETURN_IF_ERROR(file.Read(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

// Whether `folder` holds annotations of the data set in the folder above it.
bool IsAnnex(const Path& folder) {
  return IsNamed(folder, "annotations") ||
         ParseSplitName(folder.filename().native()) != SplitName::kNone;
}

// The word of the file's name that names a split, as "train2017" in instances_train2017.json.
std::string SplitWord(const Path& file) {
  const std::string stem = file.stem();
  for (const std::string_view word : absl::StrSplit(stem, absl::ByAnyChar("_-. "))) {
    if (ParseSplitName(word) != SplitName::kNone) return std::string(word);
  }
  return "";
}

absl::StatusOr<std::map<SplitName, Path>> ChooseFiles(const Path& root,
                                                      const std::vector<Path>& files) {
  std::map<SplitName, std::vector<Path>> by_split;
  for (const Path& file : files) {
    const SplitName of_folder = SplitNameIn(file.lexically_relative(root));
    by_split[of_folder == SplitName::kNone ? ParseSplitName(SplitWord(file)) : of_folder].push_back(
        file);
  }
  // Beside a file for training, one without a split is a summary. Otherwise it is that file.
  if (by_split.contains(SplitName::kTrain)) by_split.erase(SplitName::kNone);
  std::map<SplitName, Path> chosen;
  for (const auto& [split, rivals] : by_split) {
    if (rivals.size() > 1) {
      return InvalidArgument(root.string(), ": both ", rivals[0].string(), " and ",
                             rivals[1].string(),
                             " may list the photos; name one, or move the other away");
    }
    chosen[split] = rivals.front();
  }
  return chosen;
}

// Tables may leave out the extension.
Path WithExtension(Path file) {
  if (HasExtension(file, kPhotoExtensions) || IsFile(file)) return file;
  for (const std::string_view extension : kPhotoExtensions) {
    if (Path longer = absl::StrCat(file.native(), extension); IsFile(longer)) return longer;
  }
  return file;
}

// The folder that the names in `file` start from: of the usual ones, the one that holds the most.
Path PhotoFolder(const Path& file, const std::vector<ListedPhoto>& listed) {
  const Path own = file.has_parent_path() ? file.parent_path() : ".";
  std::vector<Path> bases = {own};
  std::error_code ignored;
  if (IsAnnex(std::filesystem::canonical(own, ignored)))
    bases.push_back((own / "..").lexically_normal());
  std::vector<Path> folders;
  for (const Path& base : bases) {
    const Path images = EntryOf(base, "images");
    if (const std::string word = SplitWord(file); !word.empty())
      folders.insert(folders.end(), {EntryOf(base, word), EntryOf(images, word)});
    folders.insert(folders.end(), {base, images, EntryOf(base, "data")});
  }
  Path best = own;
  int most = 0;
  for (const Path& folder : folders) {
    int found = 0;
    for (size_t i = 0; i < listed.size(); i += 1 + listed.size() / kPhotosSampled)
      found += IsFile(WithExtension(folder / listed[i].photo.file));
    if (found > most) best = folder;
    most = std::max(most, found);
  }
  return best;
}

}  // namespace

std::vector<Path> FindAnnotationFiles(const Path& root, const AnnotationFormat& format) {
  std::vector<Path> files;
  const auto search = [&](const std::vector<Path>& entries) {
    for (const Path& entry : entries) {
      if (HasExtension(entry, format.extensions) &&
          format.recognises(ReadStart(entry).value_or("")))
        files.push_back(entry);
    }
  };
  const std::vector<Path> entries = EntriesOf(root);
  search(entries);
  for (const Path& entry : entries) {
    if (IsAnnex(entry)) search(EntriesOf(entry));
  }
  // COCO's own folder has captions and key points of the same photos too.
  const auto other = [](const Path& file) {
    return !absl::StartsWith(file.filename().native(), "instances_");
  };
  if (!std::ranges::all_of(files, other)) std::erase_if(files, other);
  return files;
}

absl::StatusOr<std::vector<Photo>> ReadAnnotationFiles(const Path& data,
                                                       const AnnotationFormat& format,
                                                       Problems& problems) {
  std::map<SplitName, Path> files = {{SplitName::kNone, data}};
  if (!IsFile(data)) {
    ASSIGN_OR_RETURN(files, ChooseFiles(data, FindAnnotationFiles(data, format)));
  }
  std::vector<ListedPhoto> all;
  for (const auto& [split, file] : files) {
    ASSIGN_OR_RETURN(std::vector<ListedPhoto> listed, format.read(file, problems));
    const Path folder = PhotoFolder(file, listed);
    for (ListedPhoto& entry : listed) {
      entry.photo.file = WithExtension(folder / entry.photo.file);
      if (entry.split_name == SplitName::kNone) entry.split_name = split;
      all.push_back(std::move(entry));
    }
  }
  return AssignSplits(std::move(all));
}

}  // namespace symbio
