#include "tools/datasets/stated_boxes.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using enum Column;

absl::StatusOr<cv::Point2d> PairIn(const NamedCells& row, Column x, Column y) {
  cv::Point2d pair;
  ASSIGN_OR_RETURN(pair.x, ParseNumber(row[x]));
  ASSIGN_OR_RETURN(pair.y, ParseNumber(row[y]));
  return pair;
}

// Whether `b` is `a` scaled equally both ways, to within a pixel of the smaller one, and not
// turned.
bool SameShape(cv::Size2d a, cv::Size2d b) {
  if ((a.width - a.height) * (b.width - b.height) < 0) return false;
  return std::abs(a.width * b.height - a.height * b.width) <=
         std::max({a.width, a.height, b.width, b.height});
}

}  // namespace

bool IsMissingValue(std::string_view cell) {
  static const std::set<std::string> kBlanks = {"",     "-",   "na",   "n/a",
                                                "#n/a", "nan", "none", "null"};
  return kBlanks.contains(absl::AsciiStrToLower(cell));
}

std::string NamedCells::operator[](Column column) const {
  const auto found = columns.find(column);
  return found != columns.end() && found->second < cells.size() ? cells[found->second] : "";
}

absl::StatusOr<StatedBox> ReadBox(const NamedCells& row) {
  const bool corners = row.columns.contains(kRight);
  const std::array sides = {kLeft, kTop, corners ? kRight : kWidth, corners ? kBottom : kHeight};
  const int blanks =
      std::ranges::count_if(sides, [&](Column side) { return IsMissingValue(row[side]); });
  if (!row.columns.contains(kLeft) || blanks == sides.size()) return StatedBox();
  if (blanks > 0) return InvalidArgument("a box needs all four of its numbers, or none");
  ASSIGN_OR_RETURN(const cv::Point2d corner, PairIn(row, kLeft, kTop));
  ASSIGN_OR_RETURN(const cv::Point2d second, PairIn(row, sides[2], sides[3]));
  const cv::Point2d extent = corners ? second - corner : second;
  StatedBox stated{.box = Box(corner, cv::Size2d(extent))};
  ASSIGN_OR_RETURN(stated.picture, ParseStatedSize(row[kPhotoWidth], row[kPhotoHeight]));
  if (!stated.picture.empty()) return stated;
  // Beside both corners, a width and height are the photo's, unless they repeat the box's.
  ASSIGN_OR_RETURN(const cv::Size2d size, ParseStatedSize(row[kWidth], row[kHeight]));
  const bool of_box =
      std::max(std::abs(size.width - extent.x), std::abs(size.height - extent.y)) <= 1;
  if (!of_box) stated.picture = size;
  return stated;
}

bool SeemsFractional(const Box& box) {
  return !box.empty() && std::max({box.x, box.y, box.width, box.height}) <= 1;
}

absl::Status CheckSameShape(cv::Size2d picture, cv::Size2d size) {
  if (SameShape(picture, size)) return absl::OkStatus();
  return InvalidArgument("its boxes are for a picture of ", picture.width, " x ", picture.height,
                         ", but it is displayed as ", size.width, " x ", size.height,
                         SameShape({picture.height, picture.width}, size)
                             ? "; it was turned, perhaps by its EXIF orientation"
                             : "; it was cropped or stretched");
}

void ThousandsCheck::See(const NamedCells& row, const std::string& place) {
  static const RE2 kGrouped(R"([1-9]\d{0,2}\.\d{3})");
  for (const Column column : {kLeft, kTop, kRight, kBottom, kWidth, kHeight}) {
    const std::string cell = row[column];
    commas_ |= absl::StrContains(cell, ',');
    if (!absl::StrContains(cell, '.')) continue;
    if (!RE2::FullMatch(cell, kGrouped)) {
      points_ = true;
    } else if (doubt_.ok()) {
      doubt_ = InvalidArgument(
          place, ": the point in '", cell,
          "' may mark decimals or thousands; write a fourth decimal, or leave the point out");
    }
  }
}

}  // namespace symbio
