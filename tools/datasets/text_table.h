// Tables of text, as people and spreadsheets save them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/lines.h"

namespace symbio {

// Accepts a decimal point or a decimal comma.
absl::StatusOr<double> ParseNumber(std::string_view text);

// `field` without the space and the quotes round it.
std::string Unquote(std::string_view field);

struct TableRow {
  std::string place;  // "FILE:LINE", for messages.
  std::vector<std::string> fields;
};

// Reads rows of a whole-number id and `fields` more fields, by id. Fields are separated by space,
// tabs, commas, semicolons or bars. A single field may hold spaces, and any separator but the one
// after its id. Titles and headers above the first row are passed over with a warning, and a row
// with blank cells is absent. An id that has two different rows is an error.
absl::StatusOr<std::map<int64_t, TableRow>> ReadTable(const Path& file, int fields);

}  // namespace symbio
