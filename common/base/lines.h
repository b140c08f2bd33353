// Text files as people and spreadsheets save them: UTF-8, with or without a byte-order mark, and
// with any line ending.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/files.h"

namespace symbio {

absl::Status CheckUtf8(std::string_view text);

absl::StatusOr<std::string> ReadText(const Path& file);

struct Line {
  int number;
  std::string text;  // Without the space round it.
};

// Without empty rows, and comments that start with '#'.
absl::StatusOr<std::vector<Line>> ReadLines(const Path& file);

}  // namespace symbio
