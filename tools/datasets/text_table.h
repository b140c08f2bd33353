// The text files of a data set, as people and spreadsheets save them: UTF-8, with or without a
// byte-order mark, with any line ending, empty rows, and comments that start with '#'.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/files.h"

namespace symbio {

absl::Status CheckUtf8(std::string_view text);

// Accepts a decimal point or a decimal comma.
absl::StatusOr<double> ParseNumber(std::string_view text);

struct Line {
  int number;
  std::string text;  // Without the space round it.
};

// The lines that hold something.
absl::StatusOr<std::vector<Line>> ReadLines(const Path& file);

// `field` without the space and the quotes round it.
std::string Unquote(std::string_view field);

struct TableRow {
  std::string place;  // "FILE:LINE", for messages.
  std::vector<std::string> fields;
};

// Reads rows of a whole-number id and `fields` more fields, by id. Fields are separated by space,
// tabs, commas, semicolons or bars. A single field may hold separators itself. Titles and headers
// above the first row are passed over. An id that has two different rows is an error.
absl::StatusOr<std::map<int64_t, TableRow>> ReadTable(const Path& file, int fields);

}  // namespace symbio
