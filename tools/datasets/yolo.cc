// The layout of YOLO: a text file for each photo, with a row for each object, in labels/ where the
// photo is in images/, or else beside it.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "tools/datasets/file_finder.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/split_names.h"
#include "tools/datasets/text_table.h"
#include "tools/datasets/yolo_names.h"

namespace symbio {
namespace {

constexpr std::array<std::string_view, 1> kText = {".txt"};
constexpr int kMaxDepth = 2;  // labels/train, or train/labels.
constexpr int kMaxFilesSampled = 100;
constexpr double kMaxOverhang = 0.5;  // How far a fraction may lie outside [0, 1].

// Label files are too many to look into.
bool IsYoloPhoto(const Path& file) { return !HasExtension(file, kText) && IsPhoto(file); }

bool StartsLikeLabels(const Path& file) {
  const auto is_row = [](const Line& line) {
    const std::optional<TableRow> row = SplitRow(line.text, false);
    return row && row->fields.size() >= 4 && ParseNumber(row->fields.front()).ok();
  };
  return std::ranges::any_of(ReadLines(file).value_or(std::vector<Line>()), is_row);
}

// Whether there are label files in `folder`, or in the folders below it that belong to the layout.
bool HasLabels(const Path& folder, int depth, bool in_labels) {
  const std::vector<Path> entries = EntriesOf(folder);
  std::set<std::string> photos;
  for (const Path& entry : entries) {
    if (IsYoloPhoto(entry)) photos.insert(BareName(entry));
  }
  int sampled = 0;
  for (const Path& entry : entries) {
    if (!HasExtension(entry, kText) || !(in_labels || photos.contains(BareName(entry)))) continue;
    if (StartsLikeLabels(entry)) return true;
    std::error_code ignored;
    if (std::filesystem::file_size(entry, ignored) > 0 && ++sampled == kMaxFilesSampled) break;
  }
  if (depth == kMaxDepth) return false;
  const bool any_folder = in_labels || std::ranges::any_of(entries, IsYoloNamesFile);
  std::set<std::string> folders;
  for (const Path& entry : FoldersIn(folder)) folders.insert(entry.filename());
  const std::map<std::string, SplitName> splits = SplitFolders(folders);
  return std::ranges::any_of(entries, [&](const Path& entry) {
    const bool labels = IsNamed(entry, "labels");
    const bool belongs =
        any_folder || labels || IsNamed(entry, "images") || splits.contains(entry.filename());
    return belongs && IsFolder(entry) && HasLabels(entry, depth + 1, in_labels || labels);
  });
}

// What a photo and its label file have in common: the path without its extension, and with its
// last images/ or labels/ made alike. The second is whether it has such a folder.
std::pair<std::string, bool> KeyOf(const Path& relative) {
  std::vector<Path> folders(relative.begin(), std::prev(relative.end()));
  const auto twin = std::find_if(folders.rbegin(), folders.rend(), [](const Path& folder) {
    return IsNamed(folder, "images") || IsNamed(folder, "labels");
  });
  if (twin != folders.rend()) *twin = "images";
  std::string key;
  for (const Path& folder : folders)
    absl::StrAppend(&key, absl::AsciiStrToLower(Composed(folder.native())), "/");
  return {key + BareName(relative), twin != folders.rend()};
}

absl::StatusOr<Box> BoxOf(std::vector<double> numbers, bool has_key_points) {
  if (has_key_points && numbers.size() > 4) numbers.resize(4);
  if (numbers.size() < 4 || numbers.size() % 2 != 0) {
    return InvalidArgument("expected a class and 4 numbers, or a polygon's pairs, but there are ",
                           numbers.size(), " numbers");
  }
  for (const double number : numbers) {
    if (std::isnan(number) || std::abs(number - 0.5) > 0.5 + kMaxOverhang)
      return InvalidArgument(number, " is not a fraction of the photo's side");
  }
  if (numbers.size() == 4)
    return Box(numbers[0] - numbers[2] / 2, numbers[1] - numbers[3] / 2, numbers[2], numbers[3]);
  cv::Point2d least(numbers[0], numbers[1]);
  cv::Point2d most = least;
  for (int i = 2; i < numbers.size(); i += 2) {
    least = {std::min(least.x, numbers[i]), std::min(least.y, numbers[i + 1])};
    most = {std::max(most.x, numbers[i]), std::max(most.y, numbers[i + 1])};
  }
  return Box(least, most);
}

absl::Status AddObject(const Line& line, const std::string& place, const YoloNames& names,
                       Photo& photo) {
  std::optional<TableRow> row = SplitRow(line.text, false);
  if (!row || row->id < 0)
    return InvalidArgument(place, ": '", line.text.substr(0, 200),
                           "' does not start with a class number");
  row->place = place;
  ASSIGN_OR_RETURN(const std::vector<double> numbers, NumbersOf(*row));
  ASSIGN_OR_RETURN(const Box box, About(place, BoxOf(numbers, names.has_key_points)));
  if (!names.labels.empty() && !names.labels.contains(row->id))
    return InvalidArgument(place, ": ", names.file.string(), " has no name for class ", row->id);
  photo.objects.push_back(
      {names.labels.empty() ? absl::StrCat(row->id) : names.labels.at(row->id), box});
  return absl::OkStatus();
}

absl::Status ReadLabels(const Path& file, const YoloNames& names, Photo& photo,
                        Problems& problems) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  for (const Line& line : lines)
    problems.Add(Problem::kUnreadableRow,
                 AddObject(line, PlaceOf(file, line.number), names, photo));
  return absl::OkStatus();
}

// `root` may be one split's folder, with the names above it.
absl::StatusOr<YoloNames> FindNames(const Path& root, const std::vector<Path>& files) {
  ASSIGN_OR_RETURN(YoloNames names, ReadYoloNames(files));
  const Path above = root / ".." / "data.yaml";
  if (!names.labels.empty() || !IsFile(above)) return names;
  ASSIGN_OR_RETURN(names, ReadYoloNames({above}));
  names.sources.clear();
  return names;
}

// The longest end of `written` that exists in `folder`, since such paths often start on another
// machine. Empty if there is none.
Path Locate(const Path& folder, const std::string& written, FileFinder& finder) {
  const Path path = PortablePath(written).relative_path();
  for (auto start = path.begin(); start != path.end(); ++start) {
    if (start->empty() || *start == "..") continue;
    Path found = folder;
    for (auto part = start; part != path.end(); ++part) {
      if (!part->empty() && *part != ".") found /= *part;
    }
    found = finder.Find(found);
    if (IsFile(found) || IsFolder(found)) return found.lexically_normal();
  }
  return {};
}

// The split of each folder and photo that the YAML file names. One that it names for training and
// for another split is for training.
std::map<Path, SplitName> PlacesOf(const YoloNames& names) {
  std::map<Path, SplitName> places;
  FileFinder finder;
  for (const auto& [split, written] : names.sources) {
    const Path source = Locate(names.file.parent_path(), written, finder);
    if (!IsFile(source)) {
      places.emplace(source, split);
      continue;
    }
    for (const Line& line : ReadLines(source).value_or(std::vector<Line>())) {
      const Path photo = Locate(source.parent_path(), line.text, finder);
      places.emplace(photo.empty() ? Locate(names.file.parent_path(), line.text, finder) : photo,
                     split);
    }
  }
  places.erase(Path());
  return places;
}

// Where a photo's folders and the YAML file disagree, the split further from training wins.
void NameSplits(const Path& root, const YoloNames& names, std::vector<ListedPhoto>& listed) {
  const std::vector<SplitName> splits = SplitsOfPaths(listed, root);
  const std::map<Path, SplitName> places = PlacesOf(names);
  for (int i = 0; i < listed.size(); ++i) {
    Path place = listed[i].photo.file.lexically_normal();
    while (place.has_relative_path() && !places.contains(place)) place = place.parent_path();
    listed[i].split_name =
        places.contains(place) ? std::max(splits[i], places.at(place)) : splits[i];
  }
}

absl::StatusOr<std::vector<ListedPhoto>> ListPhotos(const Path& root, Problems& problems) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListDataBelow(root));
  ASSIGN_OR_RETURN(const YoloNames names, FindNames(root, files));
  std::map<std::string, Path> label_files;  // By key.
  for (const Path& file : files) {
    if (!HasExtension(file, kText) || IsYoloNamesFile(file)) continue;
    const Path relative = file.lexically_relative(root);
    const auto [entry, added] = label_files.emplace(KeyOf(relative).first, file);
    if (!added && std::ranges::count(relative, "labels") > 0) entry->second = file;
  }
  std::set<Path> labelled_folders;
  std::set<std::string> matched;
  std::vector<ListedPhoto> listed;
  for (const Path& file : files) {
    if (!IsYoloPhoto(file)) continue;
    const Path relative = file.lexically_relative(root);
    const auto [key, in_images] = KeyOf(relative);
    Photo& photo = listed.emplace_back(Photo{.file = file, .normalised = true}).photo;
    const auto labels = label_files.find(key);
    if (in_images || labels != label_files.end()) labelled_folders.insert(file.parent_path());
    if (labels == label_files.end()) continue;
    matched.insert(key);
    photo.fault = ReadLabels(labels->second, names, photo, problems);
  }
  // Pictures elsewhere, such as a training run's plots, are not the data set's.
  std::erase_if(listed, [&](const ListedPhoto& entry) {
    return !labelled_folders.contains(entry.photo.file.parent_path());
  });
  for (const auto& [key, file] : label_files) {
    if (!matched.contains(key) && StartsLikeLabels(file))
      problems.Add(Problem::kUnreadablePhoto,
                   InvalidArgument(file.string(), ": no photo has its name"));
  }
  NameSplits(root, names, listed);
  return listed;
}

// Whether a label file's `label` is a bare number, or the name of `folder`.
bool Fits(const std::string& label, const std::string& folder) {
  return std::ranges::all_of(label, absl::ascii_isdigit) ||
         absl::EqualsIgnoreCase(Composed(label), Composed(absl::StripAsciiWhitespace(folder)));
}

}  // namespace

bool HoldsYolo(const Path& root) { return HasLabels(root, 0, false); }

absl::StatusOr<std::vector<Photo>> ReadYolo(const Path& root, Problems& problems) {
  ASSIGN_OR_RETURN(std::vector<ListedPhoto> listed, ListPhotos(root, problems));
  return AssignSplits(std::move(listed), problems);
}

std::vector<Photo> ReadBoxedClassFolders(const Path& root, Problems& problems) {
  Problems found = problems;
  std::vector<Photo> photos = ReadClassFolders(root, found).value_or(std::vector<Photo>());
  std::map<Path, Photo*> by_file;
  std::map<std::string, std::string> written;  // The label in each folder's files.
  for (Photo& photo : photos) {
    by_file[photo.file] = &photo;
    written.try_emplace(photo.objects.front().label);
  }
  if (written.size() < 2) return {};
  absl::StatusOr<std::vector<ListedPhoto>> listed = ListPhotos(root, found);
  if (!listed.ok()) return {};
  FileFinder finder;
  for (ListedPhoto& entry : *listed) {
    Photo& boxed = entry.photo;
    if (boxed.objects.empty() && boxed.fault.ok()) continue;
    if (!by_file.contains(boxed.file) ||
        !IsFile(finder.Find(boxed.file.parent_path() / (BareName(boxed.file) + ".txt"))))
      return {};
    Photo& photo = *by_file[boxed.file];
    const std::string folder = photo.objects.front().label;
    for (LabelledObject& object : boxed.objects) {
      if (written[folder].empty()) written[folder] = object.label;
      if (object.label != written[folder] || !Fits(object.label, folder)) return {};
      object.label = folder;
    }
    boxed.split = photo.split;
    photo = std::move(boxed);
  }
  problems = std::move(found);
  return photos;
}

}  // namespace symbio
