#pragma once

#include <optional>
#include <string_view>

#include "tools/datasets/dataset.h"

namespace symbio {

// The mean of those of the object's points that `names` lists, as in "beak+left eye". Nothing if
// none of them is visible. Letter case is ignored.
std::optional<cv::Point2d> MeanPoint(const LabelledObject& object, std::string_view names);

}  // namespace symbio
