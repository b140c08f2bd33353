// The readers behind ReadDataset, and what they share.
#pragma once

#include <string_view>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

absl::StatusOr<std::vector<Photo>> ReadCub(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadDogs(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadVoc(const Path& root);

// `folder`/`name`, or if that does not exist, an entry that differs from it only in letter case.
Path EntryOf(const Path& folder, std::string_view name);

// Reads the objects of a PASCAL VOC annotation, whose boxes include their last pixel and count the
// first as `first_pixel`.
absl::Status ReadAnnotation(const Path& file, int first_pixel, Photo& photo);

}  // namespace symbio
