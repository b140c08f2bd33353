// Tables of text, as people and spreadsheets save them.
#pragma once

#include <cstdint>
#include <map>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/lines.h"
#include "tools/datasets/problems.h"

namespace symbio {

// Accepts a decimal point or a decimal comma.
absl::StatusOr<double> ParseNumber(std::string_view text);

// The size of the picture that boxes were drawn on. Empty if a side holds no digit, as "NA" or
// "Unknown". Any other that is not a number is an error, since to ignore it could misplace them.
absl::StatusOr<cv::Size2d> ParseStatedSize(std::string_view width, std::string_view height);

// `field` without the space and the quotes round it.
std::string Unquote(std::string_view field);

// "FILE:LINE", for messages.
std::string PlaceOf(const Path& file, int line);

struct TableRow {
  std::string place;  // From PlaceOf.
  int64_t id = 0;
  std::vector<std::string> fields;
};

// Splits a line into a whole-number id and its other fields, without a place. Nothing if it does
// not start with an id. Fields are separated by space, tabs, commas, semicolons or bars. With
// `single`, a field may hold spaces, and any separator but the one after its id.
std::optional<TableRow> SplitRow(std::string_view line, bool single);

// Reads rows of an id and `fields` more fields. Titles and headers above the first row are passed
// over with a warning, and a row with blank cells is absent. Other rows are added to `problems`.
absl::StatusOr<std::vector<TableRow>> ReadRows(const Path& file, int fields, Problems& problems);

// The same, by id. A row that differs from an earlier one with its id is unreadable.
absl::StatusOr<std::map<int64_t, TableRow>> ReadTable(const Path& file, int fields,
                                                      Problems& problems);

// The fields of `row` as numbers.
absl::StatusOr<std::vector<double>> NumbersOf(const TableRow& row);

}  // namespace symbio
