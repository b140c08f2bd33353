#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

namespace symbio {

// A filter and its mirror image, or their responses.
using MapPair = std::array<cv::Mat1f, 2>;

// Entry (y, x) of a result is the dot product of its filter with the window of `map` whose top
// left is (y x step.height, x x step.width), for every window that fits. The filters have one
// size, no larger than the map's. Working on two at once halves the loads.
MapPair Correlate(const cv::Mat1f& map, const MapPair& filters, cv::Size step);

}  // namespace symbio
