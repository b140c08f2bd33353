// Boxes as tables state them, for training and for batch scoring alike.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/image/geometry.h"
#include "tools/datasets/csv_columns.h"

namespace symbio {

// As spreadsheets, R, pandas and databases write one.
bool IsMissingValue(std::string_view cell);

// A table's row.
struct NamedCells {
  const std::vector<std::string>& cells;
  const std::map<Column, int>& columns;

  // Empty if the table or the row lacks the column.
  std::string operator[](Column column) const;
};

struct StatedBox {
  std::optional<Box> box;
  cv::Size2d picture;  // The size of the one that it was drawn on. May be empty.
};

absl::StatusOr<StatedBox> ReadBox(const NamedCells& row);

// Whether the box's numbers look like fractions of the photo's sides.
bool SeemsFractional(const Box& box);

// Fails unless a photo displayed at `size` is a scaled copy of the picture that has the boxes.
absl::Status CheckSameShape(cv::Size2d picture, cv::Size2d size);

// Watches a table's boxes for a number such as 1.325, whose point may mark thousands where the
// table has semicolons or decimal commas, and no other number has a decimal point.
class ThousandsCheck {
 public:
  explicit ThousandsCheck(bool semicolons) : commas_(semicolons) {}

  void See(const NamedCells& row, const std::string& place);
  absl::Status Verdict() const { return commas_ && !points_ ? doubt_ : absl::OkStatus(); }

 private:
  bool commas_;
  bool points_ = false;
  absl::Status doubt_;
};

}  // namespace symbio
