// The readers behind ReadDataset. Each adds the rows that it cannot read to `problems`, and goes
// on.
#pragma once

#include <vector>

#include "tools/datasets/annotation_files.h"

namespace symbio {

absl::StatusOr<std::vector<Photo>> ReadCub(const Path& root, Problems& problems);
absl::StatusOr<std::vector<Photo>> ReadDogs(const Path& root, Problems& problems);

bool HoldsVoc(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadVoc(const Path& root, Problems& problems);

bool HoldsYolo(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadYolo(const Path& root, Problems& problems);

extern const AnnotationFormat kCocoFormat;
extern const AnnotationFormat kCsvFormat;

// Empty if `root` does not look like folders of classes.
absl::StatusOr<std::vector<Photo>> ReadClassFolders(const Path& root, Problems& problems);

// Class folders in which YOLO files lie beside some or all of the photos. The folders give the
// labels, and the files the boxes. Empty, with nothing added to `problems`, unless there are
// several classes and the files agree with the folders.
std::vector<Photo> ReadBoxedClassFolders(const Path& root, Problems& problems);

}  // namespace symbio
