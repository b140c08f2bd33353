#include "tools/datasets/part_points.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace symbio {

std::optional<cv::Point2d> MeanPoint(const LabelledObject& object, std::string_view names) {
  cv::Point2d sum;
  int count = 0;
  for (const std::string_view name : absl::StrSplit(names, '+')) {
    const auto found = object.points.find(absl::AsciiStrToLower(absl::StripAsciiWhitespace(name)));
    if (found == object.points.end()) continue;
    sum += found->second;
    ++count;
  }
  if (count == 0) return std::nullopt;
  return sum / count;
}

}  // namespace symbio
