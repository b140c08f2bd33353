// The layout of Stanford Dogs: Images/BREED/NAME.jpg, Annotation/BREED/NAME, and split lists in
// MATLAB files.
#include <matio.h>

#include <map>
#include <memory>
#include <span>

#include "tools/datasets/file_finder.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/voc_annotation.h"

namespace symbio {
namespace {

absl::StatusOr<std::string> TextOf(const matvar_t* cell) {
  if (cell == nullptr || cell->class_type != MAT_C_CHAR || cell->data == nullptr) {
    return InvalidArgument("file_list holds something that is not text");
  }
  // MATLAB saves characters in 16 bits, and SciPy as UTF-8.
  if (cell->data_size == 1) return std::string(static_cast<const char*>(cell->data), cell->nbytes);
  const auto* units = static_cast<const char16_t*>(cell->data);
  const std::span characters(units, cell->nbytes / sizeof(char16_t));
  try {
    return Path(characters.begin(), characters.end()).string();
  } catch (const std::filesystem::filesystem_error&) {
    return InvalidArgument("file_list holds a name that is not UTF-16");
  }
}

absl::StatusOr<std::vector<std::string>> ReadFileList(const Path& file) {
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> mat(Mat_Open(file.c_str(), MAT_ACC_RDONLY),
                                                         Mat_Close);
  if (mat == nullptr) return InvalidArgument("it is missing, or not a MATLAB file");
  const std::unique_ptr<matvar_t, decltype(&Mat_VarFree)> list(Mat_VarRead(mat.get(), "file_list"),
                                                               Mat_VarFree);
  if (list == nullptr || list->class_type != MAT_C_CELL || list->rank != 2 ||
      list->data == nullptr) {
    return InvalidArgument("it is damaged, or has no cell array named file_list");
  }
  std::vector<std::string> names;
  for (int i = 0; i < list->nbytes / sizeof(matvar_t*); ++i) {
    ASSIGN_OR_RETURN(names.emplace_back(), TextOf(Mat_VarGetCell(list.get(), i)));
  }
  return names;
}

// Each photo's split, by its path below Images/.
absl::StatusOr<std::map<Path, Split>> ListPhotos(const Path& root, const Path& images) {
  std::map<Path, Split> photos;
  for (const Path& folder : {root, EntryOf(root, "lists")}) {
    const Path train = EntryOf(folder, "train_list.mat");
    const Path test = EntryOf(folder, "test_list.mat");
    if (!IsFile(train) && !IsFile(test)) continue;
    for (const auto& [file, split] :
         {std::pair(train, Split::kTrain), std::pair(test, Split::kTest)}) {
      ASSIGN_OR_RETURN(const std::vector<std::string> names,
                       About(file.string(), ReadFileList(file)));
      for (const std::string& name : names) photos.emplace(PortablePath(name), split);
    }
    return photos;
  }
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListDataBelow(images));
  for (const Path& file : files) {
    if (IsPhoto(file)) photos.emplace(file.lexically_relative(images), Split::kNone);
  }
  return photos;
}

}  // namespace

absl::StatusOr<std::vector<Photo>> ReadDogs(const Path& root, Problems& /*problems*/) {
  const Path images = EntryOf(root, "Images");
  const Path annotations = EntryOf(root, "Annotation");
  ASSIGN_OR_RETURN(const auto listed, ListPhotos(root, images));
  std::vector<Photo> photos;
  FileFinder finder;
  for (const auto& [name, split] : listed) {
    Photo photo{finder.Find(images / name), split};
    Path annotation = finder.Find(annotations / name.parent_path() / BareName(name));
    const Path xml = IsFile(annotation) ? annotation : finder.Find(annotation.string() + ".xml");
    if (IsFile(xml)) annotation = xml;
    const std::string breed = name.parent_path();
    photo.fault = ReadAnnotation(annotation, 0, photo);
    if (!breed.empty()) {
      for (LabelledObject& object : photo.objects) object.label = breed;
    }
    photos.push_back(std::move(photo));
  }
  return photos;
}

}  // namespace symbio
