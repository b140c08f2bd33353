#include "tools/datasets/dataset.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/base/lines.h"
#include "common/base/text.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

constexpr int kMaxDepth = 2;  // VOCdevkit/VOC2007.
constexpr int kMaxFoldersSearched = 100;

// It has either a format, or the two functions.
struct Layout {
  std::string_view name;
  const AnnotationFormat* format = nullptr;
  bool (*is_in)(const Path& folder) = nullptr;
  absl::StatusOr<std::vector<Photo>> (*read)(const Path&, Problems&) = nullptr;

  bool IsIn(const Path& folder) const {
    return format == nullptr ? is_in(folder) : !FindAnnotationFiles(folder, *format).empty();
  }
};

// A folder that holds several has the first.
constexpr std::array<Layout, 6> kLayouts = {{
    {"CUB-200-2011", nullptr,
     [](const Path& folder) { return IsFile(EntryOf(folder, "images.txt")); }, ReadCub},
    {"Stanford Dogs", nullptr,
     [](const Path& folder) { return IsFolder(EntryOf(folder, "Annotation")); }, ReadDogs},
    {"PASCAL VOC", nullptr, HoldsVoc, ReadVoc},
    {"COCO", &kCocoFormat},
    {"YOLO", nullptr, HoldsYolo, ReadYolo},
    {"CSV", &kCsvFormat},
}};

struct Found {
  Path root;
  const Layout* layout;
};

void FindLayouts(const Path& folder, int depth, std::vector<Found>& found) {
  for (const Layout& layout : kLayouts) {
    if (layout.IsIn(folder)) return found.push_back({folder, &layout});
  }
  if (depth == kMaxDepth) return;
  const std::vector<Path> below = FoldersIn(folder);
  if (below.size() > kMaxFoldersSearched) return;
  for (const Path& entry : below) FindLayouts(entry, depth + 1, found);
}

struct Reading {
  std::string_view layout;
  std::vector<std::string> sources;  // Its annotation files, or else its folder.
  std::vector<Photo> photos;
};

std::set<std::string> LabelsOf(const std::vector<Photo>& photos) {
  std::set<std::string> labels;
  for (const Photo& photo : photos) {
    if (!photo.fault.ok()) continue;
    for (const LabelledObject& object : photo.objects) labels.insert(object.label);
  }
  return labels;
}

// Adds to `problems` each annotation file in `root` that `reading` is not from.
void NotePassedOver(const Path& root, const Reading& reading, Problems& problems) {
  for (const Layout& layout : kLayouts) {
    if (layout.format == nullptr) continue;
    for (const Path& file : FindAnnotationFiles(root, *layout.format)) {
      if (std::ranges::count(reading.sources, file.string()) == 0)
        problems.Add(Problem::kFilePassedOver, InvalidArgument(file.string()));
    }
  }
}

absl::StatusOr<Reading> ReadFound(const Found& found, Problems& problems) {
  const auto& [root, layout] = found;
  Reading reading{layout->name};
  if (layout->format == nullptr) {
    reading.sources = {root.string()};
    ASSIGN_OR_RETURN(reading.photos, layout->read(root, problems));
  } else {
    ASSIGN_OR_RETURN(const SplitFiles files, ChooseAnnotationFiles(root, *layout->format));
    for (const auto& [split, file] : files) reading.sources.push_back(file);
    ASSIGN_OR_RETURN(reading.photos, ReadAnnotationFiles(files, *layout->format, problems));
  }
  NotePassedOver(root, reading, problems);
  return reading;
}

// Fails if `reading`, from `root`, may be a stray file among the class folders of `data`: it has
// under half as many photos as they do, or `root` is one of them.
absl::Status CheckNotStray(const Path& data, const Path& root, const Reading& reading) {
  const std::string source = reading.sources.size() == 1 ? reading.sources.front() : root.string();
  if (source == data.string()) return absl::OkStatus();
  Problems ignored;
  const std::vector<Photo> photos = ReadClassFolders(data, ignored).value_or(std::vector<Photo>());
  const std::set<std::string> classes = LabelsOf(photos);
  const bool in_class = root != data && classes.contains(root.filename());
  if (classes.size() < 2 || (!in_class && 2 * reading.photos.size() >= photos.size()))
    return absl::OkStatus();
  return InvalidArgument(data.string(), ": this may be ", reading.layout, " with ",
                         reading.photos.size(), " photos in ", source, ", or ", classes.size(),
                         " class folders with ", photos.size(), " photos. For the first, name ",
                         source, " itself; for the second, move the annotations away");
}

absl::StatusOr<Reading> ReadLayout(const Path& data, Problems& problems) {
  if (IsFile(data)) {
    for (const Layout& layout : kLayouts) {
      if (layout.format != nullptr && HasExtension(data, layout.format->extensions))
        return ReadFound({data, &layout}, problems);
    }
    return InvalidArgument(data.string(), ": expected a folder, or a .csv, .tsv or .json file");
  }
  RETURN_IF_ERROR(ListFolder(data).status());
  std::vector<Found> found;
  FindLayouts(data, 0, found);
  const auto is_yolo = [](const Found& one) { return one.layout->read == ReadYolo; };
  if (!found.empty() && std::ranges::all_of(found, is_yolo)) {
    Reading boxed{"class folders with YOLO boxes", {data}, ReadBoxedClassFolders(data, problems)};
    if (!boxed.photos.empty()) {
      NotePassedOver(data, boxed, problems);
      return boxed;
    }
  }
  if (found.size() > 1) {
    return InvalidArgument(data.string(), ": there are several data sets here; name one, such as ",
                           found[0].root.string(), " or ", found[1].root.string());
  }
  if (!found.empty()) {
    const Found& only = found.front();
    ASSIGN_OR_RETURN(Reading reading, ReadFound(only, problems));
    if (only.layout->format != nullptr || is_yolo(only)) {
      RETURN_IF_ERROR(CheckNotStray(data, only.root, reading));
    }
    return reading;
  }
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadClassFolders(data, problems));
  if (photos.empty()) {
    return InvalidArgument(
        data.string(),
        ": no data set is recognised here; expected images.txt (CUB-200-2011), Annotation/ "
        "(Stanford Dogs), Annotations/ (PASCAL VOC), COCO JSON, YOLO labels, a CSV file with path "
        "and label columns, or a folder of photos for each class. To learn why a .csv or .json "
        "file is not recognised, name the file itself");
  }
  return Reading{"class folders", {data}, std::move(photos)};
}

void Announce(const Reading& reading) {
  const std::vector<Photo>& photos = reading.photos;
  const size_t tests = std::ranges::count(photos, Split::kTest, &Photo::split);
  const size_t classes = LabelsOf(photos).size();
  std::cerr << Printable(absl::StrCat("Read ", reading.layout, " from ",
                                      absl::StrJoin(reading.sources, " and "), ": ", photos.size(),
                                      photos.size() == 1 ? " photo, " : " photos, ", classes,
                                      classes == 1 ? " class, " : " classes, ",
                                      photos.front().split == Split::kNone
                                          ? "no split"
                                          : absl::StrCat(photos.size() - tests, " to train on and ",
                                                         tests, " to test on")))
            << '\n';
}

void TidyLabels(Photo& photo) {
  for (LabelledObject& object : photo.objects) {
    absl::StrReplaceAll({{"\u00A0", " "}}, &object.label);
    object.label = Composed(absl::StripAsciiWhitespace(object.label));
  }
}

absl::Status CheckLabels(const Photo& photo) {
  for (const LabelledObject& object : photo.objects) {
    if (object.label.empty()) return InvalidArgument("an object has no label");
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
  ASSIGN_OR_RETURN(Reading reading, ReadLayout(data, problems));
  std::vector<Photo>& photos = reading.photos;
  if (photos.empty()) {
    RETURN_IF_ERROR(problems.Failure());
    return InvalidArgument(data.string(), ": the data set has no photo");
  }
  for (Photo& photo : photos) {
    TidyLabels(photo);
    photo.fault.Update(About(photo.file.string(), CheckLabels(photo)));
  }
  UnifySpellings(photos);
  Announce(reading);
  return std::move(photos);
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
