// The readers behind ReadDataset. Each adds the rows that it cannot read to `problems`, and goes
// on.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "tools/datasets/dataset.h"

namespace symbio {

absl::StatusOr<std::vector<Photo>> ReadCub(const Path& root, Problems& problems);
absl::StatusOr<std::vector<Photo>> ReadDogs(const Path& root, Problems& problems);

bool HoldsVoc(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadVoc(const Path& root, Problems& problems);

bool HoldsYolo(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadYolo(const Path& root, Problems& problems);

// For these two, `data` is a folder or the file itself.
inline constexpr std::array<std::string_view, 1> kCocoExtensions = {".json"};
bool HoldsCoco(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadCoco(const Path& data, Problems& problems);

inline constexpr std::array<std::string_view, 2> kCsvExtensions = {".csv", ".tsv"};
bool HoldsCsv(const Path& root);
absl::StatusOr<std::vector<Photo>> ReadCsv(const Path& data, Problems& problems);

// Empty if `root` does not look like folders of classes.
absl::StatusOr<std::vector<Photo>> ReadClassFolders(const Path& root, Problems& problems);

}  // namespace symbio
